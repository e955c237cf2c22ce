"""Paths with {date} in them."""

import datetime as dt
import os
import re
from dataclasses import dataclass

_DATE_PATTERN = re.compile(r"\{date(?::([^{}]*))?\}")


@dataclass(frozen=True)
class Window:
    """The days that {date} stands for in an input."""

    last: dt.date
    days: int = 1

    @property
    def first(self) -> dt.date:
        return self.last - dt.timedelta(min(self.days, self.last.toordinal()) - 1)

    def paths(self, pattern: str) -> dict[str, dt.date]:
        """Each with the first day that it stands for, which for a month may be earlier."""
        days = (self.first + dt.timedelta(n) for n in range((self.last - self.first).days + 1))
        paths: dict[str, dt.date] = {}
        for day in days:
            paths.setdefault(filled(pattern, day), day)
        path = filled(pattern, self.first)
        for _ in range(min(366, self.first.toordinal() - 1)):
            if filled(pattern, before := paths[path] - dt.timedelta(1)) == path:
                paths[path] = before
        return paths


def is_dated(path: str | os.PathLike[str]) -> bool:
    return bool(_DATE_PATTERN.search(os.fspath(path)))


def filled(path: str | os.PathLike[str], day: dt.date) -> str:
    return _DATE_PATTERN.sub(lambda found: day.strftime(found[1] or "%Y-%m-%d"), os.fspath(path))
