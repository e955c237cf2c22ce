"""How a local worker's log records reach the launcher: as lines on the worker's stderr."""

import json
import logging
from collections.abc import Iterable

_MARK = "\x1echronoglot-log "
_FIELDS = ("name", "levelno", "levelname", "created", "code", "topic")
_stray = logging.getLogger("apache_beam.worker")


class _AsLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        return _MARK + json.dumps(fields | {"msg": super().format(record)}, default=str)


def send_records() -> None:
    """Beam's own channel drops the logger's name, so ours could not be told from a library's."""
    handler = logging.StreamHandler()
    handler.setFormatter(_AsLine())
    logging.root.addHandler(handler)


def relay_records(lines: Iterable[str]) -> None:
    """Log what a worker sent as if it had happened here. All else counts as Beam's."""
    for line in lines:
        text, _, sent = line.rstrip("\n").partition(_MARK)
        if text.strip():
            _stray.warning("%s", text)
        try:
            record = logging.makeLogRecord(json.loads(sent))
        except ValueError:  # There is none, or a kill cut it short.
            continue
        if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
            logger.handle(record)


if __name__ == "__main__":
    # Beam logs while it is imported.
    send_records()
    from apache_beam.runners.worker import sdk_worker_main

    sdk_worker_main.main([])
