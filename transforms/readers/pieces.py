"""Units of reading work, small enough to send to a worker."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from chronoglot.schemas.read_options import DateOrder
from chronoglot.transforms.readers.allowance import Allowance

WHOLE_FILE = "whole file"

Rows = Iterator[tuple[str, object]]
"""What a format's reader gives: a position, and a record, a `Member` or a `BadRecordError`."""


@dataclass(frozen=True, slots=True)
class Member:
    """A file in an archive or a mail. Its position is its name."""

    file: BinaryIO
    allowance: Allowance
    beside: frozenset[str] = frozenset()
    """The names of all the archive's files."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """A file or a stretch of one, with what was learnt about it at launch."""

    path: str
    format: str
    """Empty for a file whose ending is unknown."""
    size: int
    span: tuple[int, int] | None = None
    """Row groups of a Parquet file, or bytes of a JSON Lines file; None for the whole file."""
    language: str = ""
    topic: str = ""
    id: str = ""
    date: str = ""
    date_order: DateOrder | None = None
    encoding: str = ""
    """Set for the stretches of a split file, which must agree."""
    fault: str = ""
    """Why the whole file is left out."""
    ends_its_file: bool = True
    given: str = ""
    """The input that led to it, if that one's files are kept apart."""
    delivered: dt.date | None = None
    """The day that this input stands for."""


@dataclass(frozen=True, slots=True)
class Piece:
    """What one worker reads in one go."""

    parts: tuple[Part, ...]

    @property
    def size(self) -> int:
        """Bytes as stored."""
        return sum(part.size for part in self.parts)


def group_parts(parts: Iterable[Part], piece_size: int) -> Iterator[Piece]:
    """Consecutive parts, up to `piece_size` bytes a piece."""
    group: list[Part] = []
    size = 0
    for part in parts:
        # Opening a file costs about as much as reading a few kilobytes.
        cost = max(part.size, 4096)
        if group and (size + cost > piece_size or part.given != group[0].given):
            yield Piece(tuple(group))
            group, size = [], 0
        group.append(part)
        size += cost
    if group:
        yield Piece(tuple(group))
