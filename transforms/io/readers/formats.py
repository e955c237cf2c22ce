"""The table of input formats."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from chronoglot.transforms.io.readers.csv_rows import csv_rows
from chronoglot.transforms.io.readers.faults import MAX_RECORD_SIZE, UndecodableError
from chronoglot.transforms.io.readers.fields import Fields
from chronoglot.transforms.io.readers.json_rows import json_rows
from chronoglot.transforms.io.readers.parquet_rows import parquet_rows
from chronoglot.transforms.io.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.io.readers.streams import is_undecodable, open_text
from chronoglot.transforms.io.readers.xlsx_rows import xlsx_rows


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...]
    """The usual one first."""
    rows: Callable[[BinaryIO, Part, str, Fields], Rows]
    """Takes the open file, its part, the encoding and the field names."""


def _text_rows(raw: BinaryIO, part: Part, encoding: str, fields: Fields) -> Rows:
    text = open_text(raw, encoding).read(MAX_RECORD_SIZE + 1)
    record = {"id": part.id, "text": text}
    yield WHOLE_FILE, UndecodableError(encoding) if is_undecodable(text) else record


FORMATS = {
    "text": Format((".txt",), _text_rows),
    "json": Format((".json", ".jsonl", ".ndjson", ".jl"), json_rows),
    "csv": Format((".csv", ".tsv"), csv_rows),
    "xlsx": Format((".xlsx", ".xlsm"), xlsx_rows),
    "parquet": Format((".parquet", ".pq"), parquet_rows),
}
FORMAT_BY_ENDING = {ending: name for name, each in FORMATS.items() for ending in each.endings}
