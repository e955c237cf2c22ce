"""What the command line says on stderr: a live status on a terminal, dated lines elsewhere."""

import contextlib
import datetime as dt
import io
import itertools
import json
import logging
import re
import sys
import time
import traceback
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.status import Status

LOG_FORMATS = ("text", "json")

_PLAIN_STATUS_SECONDS = 30
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ours = logging.getLogger("chronoglot")


def printable(text: str) -> str:
    """File names and values from the input must not reach the terminal as escapes."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Show Chronoglot's own log, as text until `set_style` says otherwise."""
    reporter, level = _Reporter(sys.stderr), _ours.level
    _ours.setLevel(logging.DEBUG)
    _ours.propagate = False
    _ours.addHandler(reporter)
    logging.root.addHandler(reporter)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        reporter.close()
        logging.root.removeHandler(reporter)
        _ours.removeHandler(reporter)
        _ours.propagate = True
        _ours.setLevel(level)


def set_style(log_format: object, verbose: bool = False) -> None:
    """For the rest of `reporting`. Libraries are heard only once it is `verbose`."""
    for reporter in _ours.handlers:
        if isinstance(reporter, _Reporter):
            reporter.set_style(log_format == "json", verbose)


def log_format_among(words: Sequence[str]) -> str | None:
    """The flag's value, for a call that may not parse."""
    pairs = (f"{flag}={value}" for flag, value in itertools.pairwise([*words, ""]))
    given = (re.match("--log-format=([^=]+)", pair) for pair in pairs)
    return [None, *(each[1] for each in given if each)][-1]


class _Reporter(logging.Handler):
    def __init__(self, stream: TextIO | None) -> None:
        super().__init__()
        self._stderr, self._stream = stream, stream or io.StringIO()
        self._strays = _Strays(self._stream)
        self._verbose = self._as_json = self._is_live = False
        self._last_line = time.monotonic()

    def set_style(self, as_json: bool, verbose: bool) -> None:
        self._as_json, self._is_live = as_json, self._stream.isatty() and not as_json
        sys.stderr = self._stream if self._is_live else self._strays
        if verbose:
            self._verbose = True
            warnings.simplefilter("default")

    def emit(self, record: logging.LogRecord) -> None:
        # Neither a full disk under the log nor a library's faulty call may stop the run.
        with contextlib.suppress(OSError, TypeError, ValueError):
            if getattr(record, "status", False):
                self._show_status(record)
            elif self._verbose or (_is_ours(record) and record.levelno >= logging.INFO):
                self._say(record)

    def close(self) -> None:
        if "_status" in vars(self):
            self._status.stop()
        if not self._strays.is_released:
            self._strays.release()
            sys.stderr = self._stderr
        super().close()

    @cached_property
    def _status(self) -> "Status":
        from rich.console import Console

        return Console(file=self._stream, soft_wrap=True, force_terminal=True).status("")

    def _say(self, record: logging.LogRecord) -> None:
        if self._is_live:
            from rich.text import Text

            style = {logging.WARNING: "yellow", logging.ERROR: ""}.get(record.levelno, "dim")
            self._status.console.print(Text(_text(record), style))
        else:
            self._stream.write(_json_line(record) if self._as_json else _dated_lines(record))
            self._stream.flush()
        self._last_line = time.monotonic()

    def _show_status(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if not self._is_live:
            if message and time.monotonic() - self._last_line > _PLAIN_STATUS_SECONDS:
                self._say(logging.makeLogRecord(vars(record) | {"levelname": "INFO"}))
        elif message:
            from rich.text import Text

            self._status.update(Text(message))
            self._status.start()
        else:
            self._status.stop()


class _Strays(io.TextIOBase):
    """Stands in for stderr, and turns what libraries print there into log records."""

    encoding = "utf-8"

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._unfinished, self.is_released = stream, "", False

    def write(self, text: str) -> int:
        if self.is_released:
            return self._stream.write(text)
        *lines, self._unfinished = re.split("[\r\n]", self._unfinished + text)
        for line in filter(str.strip, lines):
            logging.getLogger("stderr").warning("%s", line)
        return len(text)

    def fileno(self) -> int:
        return self._stream.fileno()

    def release(self) -> None:
        """A library's own handler may keep this object, and write to it later."""
        self.write("\n")
        self.is_released = True


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] == _ours.name


def _time(record: logging.LogRecord) -> str:
    return dt.datetime.fromtimestamp(record.created, dt.UTC).astimezone().isoformat("T", "seconds")


def _traceback(record: logging.LogRecord) -> str:
    error = record.exc_info[1] if record.exc_info else None
    return "".join(traceback.format_exception(error)) if error else ""


def _text(record: logging.LogRecord) -> str:
    if not _is_ours(record):
        label = f"{record.name}: "
    elif record.levelno >= logging.ERROR:
        label = "chronoglot: error: "
    else:
        label = "Warning: " if record.levelno >= logging.WARNING else ""
    return printable(f"{label}{record.getMessage()}\n{_traceback(record)}".rstrip("\n"))


def _dated_lines(record: logging.LogRecord) -> str:
    """Further lines are indented, so that text from a file cannot pass for a message."""
    stamp = _time(record)
    return f"{stamp} " + _text(record).replace("\n", f"\n{stamp}   ") + "\n"


def _json_line(record: logging.LogRecord) -> str:
    fields = {
        "time": _time(record),
        "level": record.levelname.lower(),
        "message": record.getMessage(),
        "code": getattr(record, "code", None),
        "topic": getattr(record, "topic", None),
        "logger": None if _is_ours(record) else record.name,
        "traceback": _traceback(record) or None,
    }
    given = {name: printable(str(value)) for name, value in fields.items() if value is not None}
    return json.dumps(given) + "\n"
