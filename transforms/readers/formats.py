"""The table of input formats."""

from collections.abc import Callable
from dataclasses import dataclass

from chronoglot.transforms.readers.documents.text_rows import docx_rows, rtf_rows, text_rows
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.tables.csv_rows import csv_rows
from chronoglot.transforms.readers.tables.json_rows import json_rows
from chronoglot.transforms.readers.tables.parquet_rows import parquet_rows
from chronoglot.transforms.readers.tables.xlsx_rows import xlsx_rows
from chronoglot.transforms.readers.web.html_rows import feed_rows, html_rows, warc_rows


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...]
    """The usual one first."""
    rows: Callable[[Content, Part, str, Fields], Rows]
    """Takes the open file, its part, the encoding and the field names."""
    has_columns: bool = True
    """Whether the user names its fields."""


FORMATS = {
    "text": Format((".txt",), text_rows, has_columns=False),
    "json": Format((".json", ".jsonl", ".ndjson", ".jl"), json_rows),
    "csv": Format((".csv", ".tsv"), csv_rows),
    "xlsx": Format((".xlsx", ".xlsm"), xlsx_rows),
    "parquet": Format((".parquet", ".pq"), parquet_rows),
    "docx": Format((".docx",), docx_rows, has_columns=False),
    "rtf": Format((".rtf",), rtf_rows, has_columns=False),
    "html": Format((".html", ".htm", ".xhtml"), html_rows, has_columns=False),
    "warc": Format((".warc",), warc_rows, has_columns=False),
    "feed": Format((".xml", ".rss", ".atom", ".rdf"), feed_rows, has_columns=False),
}
FORMAT_BY_ENDING = {ending: name for name, each in FORMATS.items() for ending in each.endings}
