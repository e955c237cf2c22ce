"""Records from delimited text."""

import csv
import io
import itertools
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from chronoglot.transforms.io.readers.faults import (
    MAX_COLUMNS,
    MAX_RECORD_SIZE,
    TOO_LARGE,
    TOO_WIDE,
    BadRecordError,
    UndecodableError,
)
from chronoglot.transforms.io.readers.fields import Fields
from chronoglot.transforms.io.readers.pieces import Part, Rows
from chronoglot.transforms.io.readers.streams import bounded_lines, is_undecodable, open_text
from chronoglot.transforms.io.readers.table_rows import HEADER_SEARCH_ROWS, header_score, table_rows

_DELIMITERS = ",\t;|"
_SAMPLE = 1 << 20


def csv_rows(raw: BinaryIO, part: Part, encoding: str, fields: Fields) -> Rows:
    # The module's own limit, which is global, would refuse a long article.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_SIZE))
    delimiter = _delimiter(_sample(open_text(raw, encoding)), part.path, fields)
    return table_rows(_cells(open_text(raw, encoding), delimiter, encoding), fields)


def _sample(text: TextIO) -> str:
    sample = ""
    for _ in range(2 * HEADER_SEARCH_ROWS):
        sample += text.readline(_SAMPLE - len(sample))
    return sample


def _delimiter(sample: str, path: str, fields: Fields) -> str:
    """The delimiter that reveals a header. Prose is too full of commas for csv.Sniffer."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = list(csv.reader(io.StringIO(sample), delimiter=delimiter)) or [[]]
        score, width = max((header_score(row, fields), len(row)) for row in rows)
        return score, width if score else len(rows[0])

    return max("\t" + _DELIMITERS if ".tsv" in path.lower() else _DELIMITERS, key=fit)


class _Feed:
    """Lines for the csv module, remembering those of the current row."""

    def __init__(self, text: TextIO) -> None:
        self._lines = bounded_lines(text)
        self._again: list[str] = []
        self._size = 0
        self.row: list[str] = []
        self.number = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._again.pop() if self._again else next(self._lines)
        self.number += 1
        self.row.append(line or "")
        self._size += len(line or "")
        if line is None or self._size > MAX_RECORD_SIZE:
            raise BadRecordError(TOO_LARGE)
        return line

    def start_row(self) -> None:
        self.row, self._size = [], 0

    def repeat_last_line(self) -> None:
        self._again.append(self.row.pop())
        self.number -= 1


def _cells(
    text: TextIO, delimiter: str, encoding: str
) -> Iterator[tuple[str, list[str] | BadRecordError]]:
    feed = _Feed(text)
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=True)
    width = 0
    while True:
        feed.start_row()
        start = feed.number + 1
        position = f"line {start}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except BadRecordError as error:
            yield position, error
        except csv.Error as error:
            yield from _misquoted(feed, start, delimiter, width, "end of data" in str(error))
        else:
            if any(map(is_undecodable, feed.row)):
                yield position, UndecodableError(encoding)
            elif len(cells) > MAX_COLUMNS:
                yield position, BadRecordError(TOO_WIDE)
            elif len(cells) < width and not feed.row[-1].endswith("\n") and any(cells):
                cause = f"the last row has {len(cells)} of {width} cells; the file may be truncated"
                yield position, BadRecordError(cause)
            else:
                width = len(cells) if any(cells) else width
                yield position, cells


def _misquoted(
    feed: _Feed, start: int, delimiter: str, width: int, at_end: bool
) -> Iterator[tuple[str, list[str] | BadRecordError]]:
    """Rejects a row with a stray quotation mark, and saves the whole rows that it swallowed."""
    if len(feed.row) > 1 and not at_end:
        feed.repeat_last_line()
    first, *swallowed = feed.row
    literal = first.rstrip("\n").split(delimiter)
    if delimiter == "\t" and len(literal) == width and first.endswith("\n") and not at_end:
        yield f"line {start}", literal  # Most tab-separated files use no quoting.
    else:
        cut = "; the file may be truncated" if at_end else ""
        yield f"line {start}", BadRecordError(f"a quotation mark is stray or never closed{cut}")
    for number, line in zip(itertools.count(start + 1), swallowed):
        cells = next(csv.reader([line], delimiter=delimiter), [])
        if len(cells) == width > 1 and not is_undecodable(line):
            yield f"line {number}", cells
