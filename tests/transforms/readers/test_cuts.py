"""A file of any format that is cut off loses nothing in silence."""

import csv
import gzip
import io
import json
import random
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import documents, exports
from support.article_files import json_lines, read, write
from support.documents import STORIES, WHOLE, told

from chronoglot.schemas.errors import InputError
from chronoglot.transforms.readers.formats import FORMAT_BY_ENDING, FORMATS

RECORDS = [{"title": t, "date": f"2031-05-{d:02}", "text": text} for t, d, text in WHOLE]
ROWS = [list(RECORDS[0]), *(list(each.values()) for each in RECORDS)]
PAGES = [("200 OK", "text/html", documents.page(story)) for story in STORIES]
ONE = [STORIES[0][0], "2 May 2031", *STORIES[0][2]]


def table(**dialect):
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL, **dialect).writerows(ROWS)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet():
    pq.write_table(pa.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


FEED = {"version": "https://jsonfeed.org/version/1.1", "items": RECORDS}
FILES = {
    "a.jsonl": json_lines(RECORDS).encode(),
    "a.csv": table().encode(),
    "excel.txt": table(delimiter="\t").encode("utf-16"),
    "a.jsonl.gz": gzip.compress(json_lines(RECORDS).encode(), mtime=0),
    "a.json": json.dumps(RECORDS).encode(),
    "feed.json": json.dumps(FEED).encode(),
    "a.xlsx": workbook(),
    "a.parquet": parquet(),
    "one.docx": documents.word(ONE),
    "one.rtf": documents.rtf(ONE),
    "one.pdf": documents.pdf(ONE),
    "one.eml": documents.mail().as_bytes(),
    "one.html": PAGES[0][2].encode(),
    "one.mhtml": documents.mhtml(PAGES[0][2]),
    "a.warc": documents.crawl(*PAGES, zipped=False),
    "a.warc.gz": documents.crawl(*PAGES),
    "a.wacz": documents.zipped({"archive/a.warc.gz": documents.crawl(*PAGES)}),
    "a.rss": exports.rss().encode(),
    "factiva.xml": exports.factiva_xml().encode(),
    "europresse.html": exports.europresse_html().encode(),
    "factiva.html": documents.html(exports.factiva()),
    "nexis.html": documents.html(exports.nexis()),
    "nexis.rtf": documents.rtf(list(exports.nexis_uni())),
    "nexis.txt": documents.text(exports.nexis()),
    "uni.txt": documents.text(exports.nexis_uni()),
    "factiva.txt": documents.text(exports.factiva()),
    "proquest.txt": documents.text(exports.proquest()),
}
# How a file ends after a cut that no reader could see: it is a valid file of fewer records.
UNSEEN = {
    "a.jsonl": rb"}\n?",
    "a.csv": rb'\."\s*',
    "excel.txt": rb'\.\0"\0[\s\0]*',
    "a.warc": rb"</html>\s*",
    "uni.txt": rb"End of Document\s*",
    "factiva.txt": rb"Document POST\w{13,}\s*",
    "proquest.txt": rb" ID: [^_]*(?:_{50,}\s*)?",
}
# Until then, a text file is just a short text.
KNOWN_BY = {
    "excel.txt": "text".encode("utf-16-le"),
    "nexis.txt": b"DOCUMENTS",
    "uni.txt": b"Body",
    "factiva.txt": b"Copyright",
    "proquest.txt": b"Full text:",
}


def test_every_format_is_cut():
    endings = {"." + name.removesuffix(".gz").rpartition(".")[2] for name in FILES}
    assert set(map(FORMAT_BY_ENDING.get, endings)) == set(FORMATS)


@pytest.mark.parametrize("name", FILES)
def test_each_record_of_a_cut_file_is_used_whole_or_rejected(tmp_path, name):
    content = FILES[name]
    whole = WHOLE[:1] if name.startswith("one") else WHOLE
    assert told(read(write(tmp_path / name, content))[0]) == whole
    first = content.index(KNOWN_BY[name]) + len(KNOWN_BY[name]) if name in KNOWN_BY else 0
    for at in random.Random(name).sample(range(first, len(content)), 40):
        try:
            articles, left_out = read(write(tmp_path / name, content[:at]), require_date=True)
        except InputError as error:
            assert name in str(error)  # noqa: PT017
            continue
        assert told(articles) == whole[: len(articles)], at
        is_named = any(each.kind == "rejected" for each in left_out)
        is_unseen = name in UNSEEN and re.search(UNSEEN[name] + rb"\Z", content[:at])
        assert is_named or len(articles) == len(whole) or is_unseen, at
