"""Small files that unpack to a great deal are refused before any of their rows is used."""

import gzip
import io
import tracemalloc
import zipfile

import brotli
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from support.article_files import read, write
from support.documents import crawl, pdf_of, run, word_xml, zipped

MIB = 1 << 20
ROWS = b"date,text\n" + b"2031-05-02,The dam broke.\n" * 400_000


def sheet_of(rows, strings=""):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet, shared = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    members[sheet] = members[sheet].replace("</sheetData>", f"{rows}</sheetData>")
    members[shared] = f'<sst xmlns="{SHEET_MAIN_NS}">{strings}</sst>'
    listed = f'<Override PartName="/{shared}" ContentType="{SHARED_STRINGS}"/></Types>'
    members["[Content_Types].xml"] = members["[Content_Types].xml"].replace("</Types>", listed)
    return zipped(members)


def parquet_of(column, **options):
    pq.write_table(pa.table({"text": column}), file := io.BytesIO(), compression="zstd", **options)
    return file.getvalue()


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(pa.array([0] * times, pa.int32()), [text])


BOMBS = {
    "wide.xlsx": lambda: sheet_of(f"<row>{'<c/>' * 900_000}</row>"),
    "sparse.xlsx": lambda: sheet_of('<row><c r="XFD1"><v>1</v></c></row>' * 3000),
    "shared.xlsx": lambda: sheet_of(
        '<row><c t="s"><v>0</v></c></row>' * 2000, f"<si><t>{'a' * MIB}</t></si>"
    ),
    "dictionary.parquet": lambda: parquet_of(repeated("a" * MIB, 20_000)),
    "plain.parquet": lambda: parquet_of(repeated("a" * MIB, 20_000), store_schema=False),
    "list.parquet": lambda: parquet_of(
        pa.ListArray.from_arrays([0, 9000], repeated("a" * 2 * MIB, 9000)), store_schema=False
    ),
    "rows.parquet": lambda: parquet_of(repeated("It broke.", 400_000)),
    "rows.csv.gz": lambda: gzip.compress(ROWS),
    "one line.json.gz": lambda: gzip.compress(b"[" + b'{"text":"A."},' * 400_000 + b"{}]"),
    "rows.zip": lambda: zipped({"a.csv": ROWS}),
    "nested.zip": lambda: zipped(
        {"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.txt": "A."})})})}
    ),
    "empty.docx": lambda: word_xml("<w:p/>" * 2_000_000),
    "long.docx": lambda: word_xml(f"<w:p>{run('It broke. ' * 1000)}</w:p>" * 2000),
    "page.pdf": lambda: pdf_of(["q Q " * 5 * MIB]),
    "page.warc": lambda: crawl(
        (
            "200 OK",
            "text/html",
            brotli.compress(b" " * 90 * MIB, quality=2),
            ("Content-Encoding", "br"),
        )
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_whole(tmp_path, name):
    articles, [refused] = read(write(tmp_path / name, BOMBS[name]()))
    assert (articles, "limit" in refused.reason) == ([], True)


def test_the_files_in_an_archive_share_its_limits(tmp_path):
    member = gzip.compress(b"\n" * 40_000 + b'{"text": "A."}\n')
    content = zipped({f"{number}.jsonl.gz": member for number in range(5)})
    articles, left_out = read(write(tmp_path / "a.zip", content))
    assert (len(articles), "limit" in left_out[0].reason) == (2, True)


def test_word_is_read_in_less_memory_than_its_xml(tmp_path):
    markup = f'<w:p w:rsidR="{"0" * 4000}">{run("It broke.")}</w:p>' * 8000
    path = write(tmp_path / "a.docx", word_xml(markup))
    read(write(tmp_path / "warm.docx", word_xml("")))
    tracemalloc.start()
    [article], _ = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (article.text.count("It broke."), peak < len(markup) / 3) == (8000, True)
