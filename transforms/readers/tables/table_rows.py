"""Records from the rows of a table, whose header may stand under a title."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from chronoglot.transforms.readers.faults import BadRecordError
from chronoglot.transforms.readers.pieces import Rows
from chronoglot.transforms.readers.records.fields import (
    TRAFILATURA_COLUMNS,
    TRAFILATURA_WIDTHS,
    Fields,
)

Cells = Sequence[object]

HEADER_SEARCH_ROWS = 30
_CELL_COST = 8
_ALSO_IN_A_TITLE = ("clock", "revised", "fetched")
_NOT_IN_A_NAME = re.compile(r"\d{4}|[.。]$")


def header_score(cells: Cells, fields: Fields) -> int:
    """How many fields of an article the row names."""
    if _is_trafilatura(cells):
        return len(cells)
    found = fields.among(cell for cell in cells if isinstance(cell, str) and len(cell) < 200)
    return len(found.keys() - _ALSO_IN_A_TITLE)


def table_rows(rows: Iterable[tuple[str, Cells | BadRecordError]], fields: Fields) -> Rows:
    filled: Iterator[tuple[str, Cells | BadRecordError]] = (
        (position, cells)
        for position, cells in rows
        if isinstance(cells, BadRecordError) or not all(map(is_blank, cells))
    )
    top: list[tuple[str, Cells | BadRecordError]] = []
    for row in filled:
        top.append(row)
        if len(top) == HEADER_SEARCH_ROWS or _rank(row[1], fields)[0] > 1:
            break
    if not top:
        return
    at = max(range(len(top)), key=lambda index: _rank(top[index][1], fields))
    first = top[at][1]
    if isinstance(first, BadRecordError):
        yield from top
        return
    headless = _is_trafilatura(first)
    header = list(TRAFILATURA_COLUMNS[: len(first)]) if headless else _column_names(first)
    yield from (row for row in top[:at] if isinstance(row[1], BadRecordError))
    for position, cells in itertools.chain(top[at if headless else at + 1 :], filled):
        if isinstance(cells, BadRecordError):
            yield position, cells
        elif not headless and _is_a_header(cells, fields):  # Of another file, joined to this one.
            header = _column_names(cells)
        elif not all(map(is_blank, cells[len(header) :])):
            cause = f"the row has {len(cells)} cells, but the header has {len(header)}"
            yield position, BadRecordError(cause)
        elif cells != first or headless:
            yield position, dict(itertools.zip_longest(header, cells[: len(header)]))


def size_of(value: object) -> int:
    """About how many bytes a row or a cell holds."""
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict | list | tuple):
        cells = value.values() if isinstance(value, dict) else value
        return _CELL_COST * len(value) + sum(map(size_of, filter(None, cells)))
    return 0


def _is_a_header(cells: Cells, fields: Fields) -> bool:
    if not all(cell is None or (isinstance(cell, str) and len(cell) < 40) for cell in cells):
        return False
    names = [str(cell) for cell in cells if cell]
    if any(map(_NOT_IN_A_NAME.search, names)):
        return False
    return "date" in fields.among(names) and fields.hold_an_article(names)


def _rank(cells: Cells | BadRecordError, fields: Fields) -> tuple[int, int]:
    if isinstance(cells, BadRecordError):
        return -1, 0
    score = header_score(cells, fields)
    return score, 0 if score else sum(not is_blank(cell) for cell in cells)


def _column_names(cells: Cells) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = f"column {number}" if is_blank(cell) else str(cell).strip()
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _is_trafilatura(cells: Cells) -> bool:
    return len(cells) in TRAFILATURA_WIDTHS and (
        cells[0] == "null" or str(cells[0]).startswith(("http://", "https://"))
    )
