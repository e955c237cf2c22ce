"""The table of input formats."""

from collections.abc import Callable
from dataclasses import dataclass

from chronoglot.transforms.readers.archives import zip_rows
from chronoglot.transforms.readers.documents.mail_rows import mail_rows
from chronoglot.transforms.readers.documents.pdf_rows import pdf_rows
from chronoglot.transforms.readers.documents.rtf_rows import rtf_rows
from chronoglot.transforms.readers.documents.text_rows import text_rows
from chronoglot.transforms.readers.documents.word_rows import word_rows
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.tables.csv_rows import csv_rows
from chronoglot.transforms.readers.tables.json_rows import json_rows
from chronoglot.transforms.readers.tables.parquet_rows import parquet_rows
from chronoglot.transforms.readers.tables.xlsx_rows import xlsx_rows
from chronoglot.transforms.readers.web.feed_rows import feed_rows
from chronoglot.transforms.readers.web.html_rows import html_rows, mhtml_rows
from chronoglot.transforms.readers.web.warc_rows import warc_rows


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...]
    """The usual one first."""
    rows: Callable[[Content, Part, Fields], Rows]
    """Takes the open file, its part and the field names."""
    has_columns: bool = False
    """Whether it is always a table, whose columns are checked at launch."""
    is_document: bool = False
    """Whether a file may be one article, or hold such files. Its folders then date and name it."""


FORMATS = {
    "text": Format((".txt",), text_rows, is_document=True),
    "json": Format((".json", ".jsonl", ".ndjson", ".jl"), json_rows, has_columns=True),
    "csv": Format((".csv", ".tsv"), csv_rows, has_columns=True),
    "xlsx": Format((".xlsx", ".xlsm"), xlsx_rows, has_columns=True),
    "parquet": Format((".parquet", ".pq"), parquet_rows, has_columns=True),
    "docx": Format((".docx",), word_rows, is_document=True),
    "rtf": Format((".rtf",), rtf_rows, is_document=True),
    "pdf": Format((".pdf",), pdf_rows, is_document=True),
    "mail": Format((".eml",), mail_rows, is_document=True),
    "html": Format((".html", ".htm", ".xhtml"), html_rows, is_document=True),
    "mhtml": Format((".mhtml", ".mht"), mhtml_rows, is_document=True),
    "warc": Format((".warc",), warc_rows),
    "feed": Format((".xml", ".rss", ".atom", ".rdf"), feed_rows),
    "zip": Format((".zip", ".wacz"), zip_rows, is_document=True),
}
FORMAT_BY_ENDING = {ending: name for name, each in FORMATS.items() for ending in each.endings}
