"""What the command line says on stderr: a live status line on a terminal, plain lines elsewhere."""

import contextlib
import logging
import re
import sys
import time
import warnings
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

_PLAIN_STATUS_SECONDS = 30
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """File names and values from the input must not reach the terminal as escapes."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


class _Reporter(logging.Handler):
    def __init__(self, verbose: bool) -> None:
        super().__init__()
        self._verbose = verbose
        self._console = Console(stderr=True, soft_wrap=True, force_terminal=sys.stderr.isatty())
        self._status = self._console.status("")
        self._last_line = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        message = printable(self.format(record))
        if getattr(record, "status", False):
            self._show_status(message)
        elif record.levelno >= logging.WARNING:
            self._say(f"Warning: {message}", "yellow")
        elif record.levelno >= logging.INFO or self._verbose:
            self._say(message, "dim")

    def close(self) -> None:
        self._show_status("")
        super().close()

    def _say(self, message: str, style: str) -> None:
        self._console.print(Text(message, style))
        self._last_line = time.monotonic()

    def _show_status(self, message: str) -> None:
        if not self._console.is_terminal:
            if message and time.monotonic() - self._last_line > _PLAIN_STATUS_SECONDS:
                self._say(message, "")
        elif message:
            self._status.update(Text(message))
            self._status.start()
        else:
            self._status.stop()


@contextlib.contextmanager
def reporting(verbose: bool) -> Iterator[None]:
    """Show Chronoglot's own log. Libraries are heard only when `verbose`."""
    ours, reporter = logging.getLogger("chronoglot"), _Reporter(verbose)
    others = logging.StreamHandler() if verbose else logging.NullHandler()
    level = ours.level
    ours.setLevel(logging.DEBUG)
    ours.propagate = False
    ours.addHandler(reporter)
    logging.root.addHandler(others)
    try:
        with warnings.catch_warnings(action="default" if verbose else "ignore"):
            yield
    finally:
        logging.root.removeHandler(others)
        ours.removeHandler(reporter)
        ours.propagate = True
        ours.setLevel(level)
        reporter.close()
