"""Every spelling of the same articles reads the same."""

import argparse
import csv
import datetime as dt
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies as st
from support.article_files import RECORDS, as_records, json_lines, parted, read, read_clean, write

from chronoglot.pipelines.cli.input_flags import add_input_flags, read_options
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.reading import read_records

HEADER = list(RECORDS[0])
ROWS = [list(record.values()) for record in RECORDS]


def table(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(content):
    file = io.BytesIO()
    pq.write_table(content, file)
    return file.getvalue()


CELLS = [[dt.datetime.fromisoformat(row[0]), *row[1:]] for row in ROWS]
SPELLINGS = {
    "plain.jsonl": json_lines(RECORDS),
    "windows.jsonl": "\ufeff" + json_lines(RECORDS).replace("\n", "\r\n\r\n"),
    "zipped.jsonl.gz": gzip.compress(json_lines(RECORDS).encode()),
    "spark.json": json_lines(RECORDS),
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "joined.json": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"title": "Export", "response": {"docs": RECORDS}}),
    "pandas.json": json.dumps({k: dict(enumerate(r[k] for r in RECORDS)) for k in HEADER}),
    "plain.csv": table([HEADER, *ROWS]),
    "UPPER.CSV": table([[" Date", "LANGUAGE ", "Title", "Article Text"], *ROWS]),
    "excel.csv": "\ufeffsep=;\r\n" + table([HEADER, [""] * 4, *ROWS, []], delimiter=";"),
    "titled.csv": table([["Flood news, May"], ["Date", "today"], [], HEADER, *ROWS]),
    "joined.csv": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "tabs.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "zipped.csv.gz": gzip.compress(table([HEADER, *ROWS]).encode()),
    "book.xlsx": workbook(Notes=[["By the desk"]], A=[["Flood"], [], HEADER, *CELLS]),
    "sheets.xlsx": workbook(A=[HEADER, CELLS[0]], B=[HEADER, *CELLS[1:]]),
    "plain.parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "old.parquet": parquet(pa.Table.from_pylist(RECORDS, pa.schema((k, "binary") for k in HEADER))),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_give_the_same_articles_and_ids(tmp_path, name):
    articles = read_clean(write(tmp_path / name, SPELLINGS[name]))
    assert as_records(articles) == RECORDS
    assert [a.id for a in articles] == [a.id for a in read_records(RECORDS)]
    assert {a.topic for a in articles} == {"all"}


URL = "https://example.org/1"
TITLED = {"title": "Dam breaks", "url": URL}
SOURCES = {
    "news-please.json": (
        TITLED | {"maintext": "It broke.", "text": None, "description": "Teaser"},
        {"date_download": "2032-01-01 10:00:00", "date_publish": "2031-05-02 23:10:00"},
        "It broke.",
    ),
    "trafilatura.json": (
        {"title": "Dam breaks", "raw_text": "Itbroke.", "text": "It broke."},
        {"date": "2031-05-02", "source": URL},
        "It broke.",
    ),
    "fundus.json": (
        {"title": "Dam breaks", "publishing_date": "2031-05-02 00:30:00+02:00"},
        {
            "body": {
                "summary": ["Sum."],
                "sections": [{"headline": ["H"], "paragraphs": ["A.", "B."]}],
            }
        },
        "Sum.\nH\nA.\nB.",
    ),
    "gdelt.json": (TITLED, {"seendate": "20310502T140000Z", "language": "English"}, "Dam breaks"),
    "newsapi.json": (
        TITLED | {"source": {"name": "Post"}, "publishedAt": "2031-05-02T08:00:00Z"},
        {"description": "A flood.", "content": "It broke. Then the wa… [+2101 chars]"},
        "A flood.\nIt broke.",
    ),
    "cc-news.parquet": (TITLED, {"text": "It broke.", "date": "2031-05-02 00:00:00"}, "It broke."),
    "media-cloud.csv": (TITLED, {"media_name": "Post", "publish_date": "2031-05-02"}, "Dam breaks"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_exports_of_known_tools_need_no_flags(tmp_path, name):
    first, second, text = SOURCES[name]
    record = first | second
    wrapper = {"fundus.json": "ThePost", "gdelt.json": "articles", "newsapi.json": "articles"}
    if name.endswith(".json"):
        content = json.dumps({wrapper[name]: [record]} if name in wrapper else record)
    elif name.endswith(".csv"):
        content = table([record, record.values()])
    else:
        content = parquet(pa.Table.from_pylist([record]))
    [article] = read_clean(write(tmp_path / name, content), require_date=True)
    assert (article.title, article.text, article.url) == (
        "Dam breaks",
        text,
        "" if "fundus" in name else URL,
    )
    assert article.date == dt.date(2031, 5, 2)


def test_trafilatura_table_has_no_header(tmp_path):
    row = (
        f"{URL}\tnull\tf0\texample.org\tDam\tnull\t2031-05-02\tIt broke, and so on.\t\tnull\tnull\n"
    )
    first, second = read_clean(write(tmp_path / "a.csv", row + row.replace("Dam", "null")))
    assert (first.url, first.title, first.text) == (URL, "Dam", "It broke, and so on.")
    assert second.title == ""


def test_unquoted_tabs_keep_their_quotation_marks(tmp_path):
    path = write(tmp_path / "a.tsv", 'date\ttext\n2031-05-02\t"Run," she said.\n2031-05-03\tB.\n')
    assert [a.text for a in read_clean(path)] == ['"Run," she said.', "B."]


def test_parquet_times_keep_their_own_zone(tmp_path):
    # 23:30 UTC on 1 May, and a nanosecond.
    times = pa.array([1935444600 * 10**9 + 1], pa.timestamp("ns", "+09:00"))
    path = write(tmp_path / "a.parquet", parquet(pa.table({"date": times, "text": ["A."]})))
    assert read_clean(path)[0].date == dt.date(2031, 5, 2)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            "<p>One\n<b>two</b> &amp; three.</p><script>x()</script><p>Four.",
            "One two & three.\nFour.",
        ),
        ("One.\nTwo <a href='x'>links</a>.<br>Three.", "One.\nTwo links.\nThree."),
        ("AT&T said 1 < 2 &amp; a<b and c>d &copy=1", "AT&T said 1 < 2 & a<b and c>d &copy=1"),
        ("<div>" * 500 + "Deep." + "</div>" * 500 + "After.", "Deep.\nAfter."),
        ("Cut \ud83d\x00 \r\n\x1b[32mgreen\x1b[0m", "Cut\ngreen"),
    ],
    ids=range(5),
)
def test_markup_becomes_text(cell, text):
    assert next(read_records([{"text": cell}])).text == text


def test_values_from_data_frames():
    records = [
        {"id": 7.0, "date": dt.datetime(2031, 5, 2, 23), "text": "A.", "title": float("nan")},
        {"id": 0, "date": float("nan"), "text": "B.", "language": "und", "source": "The Post"},
        {"date": "None", "text": None},
    ]
    (first, second), [empty] = parted(read_records(records, ReadOptions(language="French")))
    assert (first.id, first.date, first.title) == ("7", dt.date(2031, 5, 2), "")
    assert (second.id, second.date, second.language, second.url) == ("0", None, "fr", "")
    assert (empty.position, empty.reason) == ("record 3", "the text is empty")


def options_of(*flags):
    parser = argparse.ArgumentParser()
    add_input_flags(parser)
    return read_options(parser.parse_args(["input", *flags]))


def test_flags_map_unusual_columns():
    options = options_of("--columns", "text=Story Copy,date=meta.filed", "--topic", "flood")
    record = {
        "story copy": "A.",
        "text": "Not this.",
        "meta": {"filed": "2031-05-02"},
        "topic": "x",
    }
    [article] = read_records([record], options)
    assert (article.text, article.date, article.topic) == ("A.", dt.date(2031, 5, 2), "flood")


def test_mapped_columns_leave_ordinary_files_readable(tmp_path):
    write(tmp_path / "a.csv", "Filed,Copy\n2031-05-02,Unusual.\n")
    write(tmp_path / "b.csv", "date,text\n2031-05-03,Usual.\n")
    articles = read_clean(tmp_path, columns={"text": "Copy", "date": "Filed"})
    assert [(a.date.day, a.text) for a in articles] == [(2, "Unusual."), (3, "Usual.")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--columns", "Story"], "write FIELD=NAME"),
        (["--columns", "body=Story"], "no field 'body'"),
        (["--encoding", "hex"], "--encoding hex: unknown"),
        (["--language", "Elvish"], "--language Elvish: unknown"),
    ],
)
def test_wrong_flags_are_named(flags, message):
    with pytest.raises(InputError, match=message):
        options_of(*flags)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "Filed;Copy\n2031-05-02;A.\n",
            {},
            "no text column; the columns found are 'Filed', 'Copy'",
        ),
        (f"title,copy\nA,{'word ' * 20}\n", {}, "--columns text=NAME"),
        ("Filed,text\n2031-05-02,A.\n", {"require_date": True}, "no date column.*'Filed', 'text'"),
        ("id,text\n1,A.\n2,B.\n", {"columns": {"url": "href"}}, "no column 'href'.*'id', 'text'"),
    ],
)
def test_a_missing_column_lists_those_found(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "a.csv", content), **options)


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["plain.csv", "plain.jsonl"])
def test_an_encoding_is_detected_unless_it_is_given(tmp_path, name, encoding):
    path = write(tmp_path / name, SPELLINGS[name].encode(encoding))
    assert as_records(read_clean(path)) == RECORDS
    assert as_records(read_clean(path, encoding=encoding)) == RECORDS


def test_a_wrong_encoding_is_named(tmp_path):
    path = write(tmp_path / "a.csv", SPELLINGS["plain.csv"].encode("gb18030"))
    with pytest.raises(InputError, match=r"a.csv, line \d: .*not valid utf-8.*--encoding"):
        read(path, encoding="utf-8")


PROSE = st.text("ab ,;\t|\"'\né中", max_size=30).map(lambda text: f"A{text}z.")


@given(texts=st.lists(PROSE, min_size=1, max_size=4), delimiter=st.sampled_from(",;\t|"))
def test_any_prose_survives_any_delimiter(tmp_path_factory, texts, delimiter):
    rows = [["date", "text"], *(["2031-05-02", text] for text in texts)]
    path = write(tmp_path_factory.getbasetemp() / "prose.csv", table(rows, delimiter=delimiter))
    assert [a.text.split() for a in read_clean(path)] == [text.split() for text in texts]


@pytest.mark.parametrize(
    ("fields", "outlet"),
    [
        ({"source": {"id": "faro", "name": "El Faro"}}, "El Faro"),
        ({"media_name": "faro.example"}, "faro.example"),
        ({"source": "https://faro.example/1"}, ""),
    ],
)
def test_the_outlet_is_read_where_a_record_names_it(fields, outlet):
    [article] = read_records([{"text": "The dam broke.", **fields}])
    assert article.outlet == outlet
