"""How far this process's slowest work has come, for a status line."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_WIDTH = 20
_running: dict[object, str] = {}


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    key = object()
    try:
        _running[key] = _bar(0, total, unit)
        for done, item in enumerate(items, 1):
            _running[key] = _bar(done, total, unit)
            yield item
    finally:
        del _running[key]


def progress_bars() -> list[str]:
    return list(_running.values())


def _bar(done: int, total: int, unit: str) -> str:
    filled = "#" * (_WIDTH * done // max(total, 1))
    return f"[{filled:-<{_WIDTH}}] {done:,} of {total:,} {unit}"
