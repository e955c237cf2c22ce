"""Records from delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from chronoglot.transforms.readers.decoding import has_bad_bytes
from chronoglot.transforms.readers.faults import (
    MAX_COLUMNS,
    MAX_RECORD_SIZE,
    TOO_LARGE,
    TOO_WIDE,
    BadRecordError,
    UndecodableError,
)
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content, bounded_lines
from chronoglot.transforms.readers.tables.table_rows import (
    HEADER_SEARCH_ROWS,
    header_score,
    table_rows,
)

_DELIMITERS = ",\t;|"
_SAMPLE = 1 << 20
_DATE = re.compile(r"(?=.{6,45}$)\D{0,20}(?:\d{4}|\d\d?\D{1,14}\d{1,4}).*")


def csv_rows(file: Content, part: Part, fields: Fields) -> Rows:
    # The module's own limit, which is global, would refuse a long article.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_SIZE))
    shape = _Shape(_delimiter(_sample(file.text()), part.path, fields))
    return table_rows(_cells(file.text(), shape, file.encoding, fields), fields)


def opens_with_a_header(lines: list[str], fields: Fields) -> bool:
    """Whether a text file is a table, as Excel's "Unicode text" is."""

    def is_a_header(cells: list[str]) -> bool:
        names = [cell.strip('" ') for cell in cells]
        is_named = len(names) > 1 and max(map(len, names)) < 60 and header_score(names, fields) > 1
        return is_named and fields.hold_an_article(names)

    rows = [line.split("\t") for line in lines[:HEADER_SEARCH_ROWS] if "\t" in line]
    rows += [line.split(mark) for line in lines[:1] for mark in ",;|" if mark in line]
    # With names that we do not know, the reader lists them.
    names, cells = [*(line.split("\t") for line in lines[:2]), [], []][:2]
    is_even = 1 < len(names) == len(cells) and all(0 < len(name) < 30 for name in names)
    return any(map(is_a_header, rows)) or (is_even and max(map(len, cells)) > 60)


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

    def repeat_from(self, place: int) -> None:
        """Gives the row's lines from this one on once more."""
        self._again += reversed(self.row[place:])
        self.number -= len(self.row[place:])


@dataclass
class _Shape:
    """What the rows so far look like."""

    delimiter: str
    width: int = 0
    date_column: int | None = None
    text_column: int | None = None

    def opens_a_row(self, line: str) -> bool:
        [cells] = csv.reader([line.rstrip("\r\n")], delimiter=self.delimiter)
        if self.delimiter == "\t" and line.count("\t") == self.width - 1:
            cells = line.rstrip("\r\n").split("\t")
        if self.date_column is not None and self.date_column < len(cells):
            return len(cells) > 1 and bool(_DATE.fullmatch(cells[self.date_column]))
        return (len(cells) == self.width > 1 and all(cells)) or (
            len(cells) < self.width and f'{self.delimiter}"' in line
        )

    def swallowed_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether a quotation mark that opens a text was closed by another row's."""
        if len(lines) == 1 or lines[0].count(self.delimiter) < self.width - 1:
            return False
        if self.date_column is None:
            return self.delimiter == "\t" and any(map(self.opens_a_row, lines[1:]))
        # The last line of a sound text has the date too, if that column comes later.
        is_later = any("\n" in cell for cell in cells[: self.date_column])
        inner = lines[1 : -1 if is_later else None]
        return any(
            each.count(self.delimiter) >= self.width - 1 and self.opens_a_row(each)
            for each in inner
        )


def _cells(
    text: TextIO, shape: _Shape, encoding: str, fields: Fields
) -> Iterator[tuple[str, list[str] | BadRecordError]]:
    feed = _Feed(text)
    reader = csv.reader(feed, delimiter=shape.delimiter, strict=True, skipinitialspace=True)
    while True:
        feed.start_row()
        position = f"line {feed.number + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except (BadRecordError, csv.Error) as error:
            yield position, _misquoted(feed, shape, encoding, error)
            continue
        if shape.swallowed_rows(feed.row, cells):
            yield position, _misquoted(feed, shape, encoding, None)
        elif any(map(has_bad_bytes, feed.row)):
            yield position, UndecodableError(encoding)
        elif len(cells) > MAX_COLUMNS:
            yield position, BadRecordError(TOO_WIDE)
        elif len(cells) < shape.width and not feed.row[-1].endswith("\n") and any(cells):
            cause = f"the last row has {len(cells)} of {shape.width} cells"
            yield position, BadRecordError(f"{cause}; the file may be truncated")
        elif len(cells) - 1 == shape.text_column and feed.row[-1].endswith(shape.delimiter):
            yield position, BadRecordError("the last row has no text; the file may be truncated")
        else:
            if feed.number <= HEADER_SEARCH_ROWS and shape.date_column is None:
                shape.width = len(cells) if any(cells) else shape.width
                found = fields.among(cell for cell in cells if len(cell) < 200)
                shape.date_column, shape.text_column = (
                    cells.index(found[name][0]) if name in found else None
                    for name in ("date", "text")
                )
            yield position, cells


def _misquoted(
    feed: _Feed, shape: _Shape, encoding: str, error: Exception | None
) -> list[str] | BadRecordError:
    """A row with a stray quotation mark. The rows that it swallowed are read again."""
    first, lines = feed.row[0], len(feed.row)
    following = (n for n in range(1, lines) if shape.opens_a_row(feed.row[n]))
    feed.repeat_from(own := next(following, lines))
    if isinstance(error, BadRecordError) and own == lines:
        return error
    literal = first.rstrip("\n").split(shape.delimiter)
    is_cut = own == lines and "end of data" in str(error)
    is_whole = first.endswith("\n") and not "".join(feed.row[1:own]).strip()
    if shape.delimiter == "\t" and len(literal) == shape.width and is_whole:
        # Most tab-separated files use no quoting.
        return UndecodableError(encoding) if has_bad_bytes(first) else literal
    cut = "; the file may be truncated" * is_cut
    return BadRecordError(f"a quotation mark is stray or never closed{cut}")
