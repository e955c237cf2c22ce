"""Records from the sheets of an Excel workbook."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from chronoglot.model.text.words import length_in_words
from chronoglot.transforms.readers.archives import office_archive
from chronoglot.transforms.readers.faults import (
    BadRecordError,
    DamagedFileError,
    MissingFieldError,
    NotAnArticleError,
)
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.days import parse_day
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.tables.table_rows import (
    HEADER_SEARCH_ROWS,
    Cells,
    is_blank,
    size_of,
    table_rows,
)

_MAX_SHEET_ROWS = 1 << 20
_WORDS_OF_A_HEADLINE = 5

Row = tuple[str, Cells]


def xlsx_rows(file: Content, part: Part, fields: Fields) -> Rows:
    """The rows of every visible sheet. One that has no articles is listed, with the cause."""
    try:
        office_archive(file).close()  # openpyxl passes over a sheet that it cannot find.
        sheets = _sheets(file)
        rows = file.within_limits(
            lambda: ((sheet, row) for sheet in sheets for row in _cells(sheet)),
            lambda each: (size_of(each[1][1]), 0),
            lambda: part.size,
        )
        header: list[str] = []
        for sheet, own in itertools.groupby(rows, key=lambda each: each[0]):
            filled = (row for _, row in own if not all(map(is_blank, row[1])))
            top = list(itertools.islice(filled, HEADER_SEARCH_ROWS + 1))
            columns = next((list(r) for _, r in table_rows(top, fields) if isinstance(r, dict)), [])
            if sheet.sheet_state != "visible":
                yield from [(f"sheet {sheet.title}", NotAnArticleError("it is hidden"))] * bool(top)
            elif top and _continues(top[0][1], header, fields):
                yield from table_rows(itertools.chain([("", header)], top, filled), fields)
            elif fields.hold_an_article(columns) or len(sheets) == 1:
                header = columns
                yield from table_rows(itertools.chain(top, filled), fields)
            elif fault := _fault_of(top, columns, fields):
                yield f"sheet {sheet.title}", fault
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError, SyntaxError) as error:
        raise DamagedFileError(f"it is not a sound workbook ({error})") from error


def _sheets(file: Content) -> list[Any]:
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(file.raw, read_only=True, data_only=True, keep_links=False)
    reader.read_chartsheet = lambda *_: None  # They have no cells, and an empty one would fail.
    with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
        reader.read()
    return list(reader.wb.worksheets)


def _cells(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state them wrongly, which would hide rows.
    rows = itertools.islice(sheet.iter_rows(values_only=True), _MAX_SHEET_ROWS)
    for number, row in enumerate(rows, 1):
        if row:
            cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
            yield f"sheet {sheet.title}, row {number}", cells


def _continues(first: Cells, header: list[str], fields: Fields) -> bool:
    """Whether a sheet opens with an article, in the columns of the sheet before it."""
    record = dict(zip(header, first, strict=False))
    text = fields.first(record, "text") or fields.first(record, "title")
    if not all(map(is_blank, first[len(header) :])) or not isinstance(text, str):
        return False
    if "date" not in fields.among(header):
        return _is_prose(text) and len(first) == len(header)
    for order in ("day-first", "month-first"):
        with contextlib.suppress(BadRecordError):
            return bool(parse_day(fields.first(record, "date"), "en", lambda o=order: o))  # type: ignore[misc]
    return False


def _fault_of(top: list[Row], columns: list[str], fields: Fields) -> BadRecordError | None:
    """None for a sheet with no more than a note on it."""
    cells = [cell for _, row in top for cell in row if not is_blank(cell)]
    if any(map(_is_prose, cells)) and any(sum(map(bool, row)) > 1 for _, row in top):
        return MissingFieldError("text", columns or top[0][1], fields.mapped.get("text", ""))
    return NotAnArticleError("it has no column of articles") if len(cells) > 1 else None


def _is_prose(cell: object) -> bool:
    return isinstance(cell, str) and length_in_words(cell[:500]) >= _WORDS_OF_A_HEADLINE
