"""Paths with {date} in them."""

import argparse
import datetime as dt
import re
from collections.abc import Sequence

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, absolute

_DATE_PATTERN = re.compile(r"\{date(?::([^{}]*))?\}")


def input_paths(args: argparse.Namespace) -> tuple[list[str], dict[str, list[str]]]:
    """The shared inputs and each topic's own, with their date patterns filled in."""
    own = {name: each["inputs"] for name, each in args.topics.items() if "inputs" in each}
    last = _today(args)
    days = [last - dt.timedelta(back) for back in range(min(args.days, last.toordinal()))]
    shared = _dated(args.inputs or [], days)
    return shared, {name: _dated(paths, days) for name, paths in own.items()}


def output_path(args: argparse.Namespace) -> str:
    return _filled(args.output, _today(args))


def _today(args: argparse.Namespace) -> dt.date:
    today: dt.date = args.today or dt.date.today()
    return today


def _dated(paths: Sequence[str], days: Sequence[dt.date]) -> list[str]:
    """A day with no files is passed over, but a pattern must match on some day."""
    found = []
    for path in paths:
        if not _DATE_PATTERN.search(path):
            found.append(path)
            continue
        filled = dict.fromkeys(_filled(path, each) for each in days)
        if not (present := list(filter(_matches_anything, filled))):
            raise InputError(f"{path}: matches nothing from {days[-1]} to {days[0]}")
        found += present
    return found


def _matches_anything(pattern: str) -> bool:
    place = Folder(absolute(pattern))
    return bool(place.find() or place.matches())


def _filled(path: str, when: dt.date) -> str:
    return _DATE_PATTERN.sub(lambda pattern: when.strftime(pattern[1] or "%Y-%m-%d"), path)
