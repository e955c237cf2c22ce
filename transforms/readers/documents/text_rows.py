"""Records from a text file: one article, a database's export, or a table with tabs."""

import itertools

from chronoglot.transforms.readers.databases.exports import export_rows, layout_of
from chronoglot.transforms.readers.databases.unknown import refuse_many_articles
from chronoglot.transforms.readers.decoding import has_bad_bytes
from chronoglot.transforms.readers.faults import MAX_RECORD_SIZE, MIB, UndecodableError
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.streams import Content, bounded_lines
from chronoglot.transforms.readers.tables.csv_rows import csv_rows, opens_with_a_header


def text_rows(file: Content, part: Part, fields: Fields) -> Rows:
    stream = file.text()
    text = stream.read(MAX_RECORD_SIZE + 1).removeprefix("\ufeff")
    lines = (text + stream.readline(MIB)).splitlines()
    if opens_with_a_header(lines, fields):
        yield from csv_rows(file, part, fields)
    elif layout := layout_of(lines):
        every = itertools.chain(lines, (line or "" for line in bounded_lines(stream)))
        for position, record in export_rows(layout, every, is_wrapped=True):
            is_garbled = isinstance(record, dict) and any(map(has_bad_bytes, record.values()))
            yield position, UndecodableError(file.encoding) if is_garbled else record
    elif has_bad_bytes(text):
        raise UndecodableError(file.encoding)
    else:
        refuse_many_articles(list(filter(None, map(str.strip, lines))))
        yield WHOLE_FILE, Extracted(id=part.id, text=text)
