"""Bad records, damaged files and the limits."""

import gzip
import io
import json
import tracemalloc

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies as st
from support.article_files import RECORDS, json_lines, read, read_clean, write

from chronoglot.schemas.errors import InputError

MIB = 1 << 20
GOOD = '{"text": "Good."}'


def test_bad_lines_are_named_and_reading_goes_on(tmp_path):
    lines = [b"{oops}", b"[1]", b'{"text": "\xff"}', b'{"text": "A.", "date": "soon"}', b'{"te']
    content = b"\n".join(line for bad in lines for line in (GOOD.encode(), bad))
    articles, left_out = read(write(tmp_path / "a.jsonl", content), encoding="utf-8")
    assert len(articles) == 5
    assert {record.file for record in left_out} == {str(tmp_path / "a.jsonl")}
    assert [(record.position, record.reason[:36]) for record in left_out] == [
        ("line 2", "not valid JSON: expecting property n"),
        ("line 4", "the record is a list, not an object"),
        ("line 6", "the bytes are not valid utf-8 text. "),
        ("line 8", "the date 'soon' cannot be read"),
        ("line 10", "not valid JSON: unterminated string;"),
    ]


def test_a_stray_quotation_mark_costs_one_row(tmp_path):
    content = 'id,text\n1,"Never closed\n2,Two.\n3,"Three,\nthree."\n4,Four,4\n5,Five.\n6'
    articles, left_out = read(write(tmp_path / "a.csv", content))
    assert [(a.id, a.position) for a in articles] == [
        ("2", "line 3"),
        ("3", "line 4"),
        ("5", "line 7"),
    ]
    assert [(record.position, record.reason) for record in left_out] == [
        ("line 2", "a quotation mark is stray or never closed"),
        ("line 6", "the row has 3 cells, but the header has 2"),
        ("line 8", "the last row has 1 of 2 cells; the file may be truncated"),
    ]


def whole_files():
    parquet, workbook, book = io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
    pq.write_table(pa.Table.from_pylist(RECORDS), parquet)
    for row in (RECORDS[0], *(record.values() for record in RECORDS)):
        book.active.append(list(row))
    book.save(workbook)
    return {
        "a.jsonl.gz": gzip.compress(json_lines(RECORDS).encode(), mtime=0),
        "a.csv.gz": gzip.compress(b"text\nOne.\nTwo.\nThree.\n", mtime=0),
        "a.json": json.dumps(RECORDS).encode(),
        "a.parquet": parquet.getvalue(),
        "a.xlsx": workbook.getvalue(),
    }


FILES = whole_files()


def complaints(path):
    try:
        return [record.file for record in read(path)[1]]
    except InputError as error:
        return [str(error)]


@pytest.mark.parametrize("name", FILES)
@given(share=st.floats(0, 1, exclude_max=True))
def test_a_truncated_file_is_always_named(tmp_path_factory, name, share):
    path = write(
        tmp_path_factory.getbasetemp() / name, FILES[name][: int(share * len(FILES[name]))]
    )
    assert str(path) in complaints(path)[0]


@pytest.mark.parametrize("name", FILES)
@given(share=st.floats(0, 1, exclude_max=True), junk=st.binary(min_size=1, max_size=4))
def test_a_corrupt_file_is_named_or_read_in_full(tmp_path_factory, name, share, junk):
    at = int(share * len(FILES[name]))
    content = FILES[name][:at] + junk + FILES[name][at + len(junk) :]
    path = write(tmp_path_factory.getbasetemp() / name, content)
    if found := complaints(path):
        assert [each for each in found if str(path) not in each] == []
    else:
        assert len(read_clean(path)) == 3


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_a_long_article_passes_and_one_past_the_limit_does_not(tmp_path, name):
    texts = ["a" * 3 * MIB, "b" * 40 * MIB, "After."]
    records = [{"text": text, "note": ["]\\"]} for text in texts]
    content = {
        "a.jsonl": lambda: json_lines(records),
        "a.json": lambda: json.dumps(records),
        "a.csv": lambda: "\n".join(["text", *texts]),
    }[name]()
    articles, [refused] = read(write(tmp_path / name, content))
    assert [len(article.text) for article in articles] == [3 * MIB, 6]
    assert refused.reason == "the record is larger than the limit of 16 MiB"


def test_a_wrapper_may_be_larger_than_a_record(tmp_path):
    content = json.dumps({"status": "ok", "articles": [{"text": "a" * MIB}] * 34, "total": 34})
    assert len(read_clean(write(tmp_path / "a.json", content))) == 34


@pytest.mark.parametrize("depth", [70, 200_000])
@pytest.mark.parametrize(("name", "layout"), [("a.jsonl", "{}\n{}"), ("a.json", "[{},{}]")])
def test_deep_nesting_is_refused(tmp_path, depth, name, layout):
    deep = '{"text": "A.", "x": ' + "[" * depth + "]" * depth + "}"
    [article], [refused] = read(write(tmp_path / name, layout.format(deep, GOOD)))
    assert article.text == "Good."
    assert refused.reason == "the record is nested deeper than the limit of 64 levels"


def test_a_row_with_too_many_columns_is_refused(tmp_path):
    [article], [refused] = read(write(tmp_path / "a.csv", "text\n" + "a," * 20_000 + "\nGood.\n"))
    assert article.text == "Good."
    assert refused.reason == "the record has more than the limit of 16,384 columns"


@pytest.mark.parametrize(
    ("depth", "limit"), [(50_000, "deeper than the limit of 1,000"), (200_000, "200,000 tags")]
)
def test_html_has_limits_too(tmp_path, depth, limit):
    records = [{"text": "<div>" * depth + "</b>" * depth}, {"text": "<p>Good."}]
    [article], [refused] = read(write(tmp_path / "a.jsonl", json_lines(records)))
    assert article.text == "Good."
    assert limit in refused.reason


def test_a_gzip_bomb_is_refused_in_bounded_memory(tmp_path):
    bomb = gzip.compress(f"{GOOD}\n".encode()) + gzip.compress(b"a" * 16 * MIB) * 640
    path = write(tmp_path / "a.jsonl.gz", bomb)
    tracemalloc.start()
    articles, left_out = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert articles == []
    assert "unpacks to more than the limit" in left_out[-1].reason
    assert peak < 100 * MIB


def test_a_bomb_of_line_ends_is_refused(tmp_path):
    _, [refused] = read(write(tmp_path / "a.jsonl.gz", gzip.compress(b"\n" * 16 * MIB)))
    assert "unpacks to more than the limit" in refused.reason
