"""Records from the sheets of an Excel workbook."""

import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from chronoglot.transforms.readers.faults import DamagedFileError
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content, check_archive
from chronoglot.transforms.readers.tables.table_rows import Cells, table_rows

_MAX_SHEET_ROWS = 1 << 20


def xlsx_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    """The rows of every visible sheet that has articles, or else of the first."""
    import openpyxl

    try:
        check_archive(file.raw, part.size)  # openpyxl passes over a sheet that it cannot find.
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(
                file.raw, read_only=True, data_only=True, keep_links=False
            )
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in [sheet for sheet in sheets if _has_articles(sheet, fields)] or sheets[:1]:
            yield from table_rows(_cells(sheet), fields)
    except (LookupError, RuntimeError, TypeError, ValueError, SyntaxError) as error:
        raise DamagedFileError(f"it is not a sound workbook ({error})") from error


def _has_articles(sheet: Any, fields: Fields) -> bool:
    top = itertools.islice(table_rows(_cells(sheet), fields), 10)
    return any(isinstance(record, dict) and fields.hold_an_article(record) for _, record in top)


def _cells(sheet: Any) -> Iterator[tuple[str, Cells]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state them wrongly, which would hide rows.
    rows = itertools.islice(sheet.iter_rows(values_only=True), _MAX_SHEET_ROWS)
    for number, row in enumerate(rows, 1):
        cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
        yield f"sheet {sheet.title}, row {number}", cells
