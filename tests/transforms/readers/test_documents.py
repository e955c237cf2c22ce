"""Word, RTF, pages, crawls, feeds and database exports. Each is written by its own library."""

import datetime as dt
import gzip
import http.server
import io
import threading
from pathlib import Path

import docx
import pytest
import trafilatura
from support.article_files import json_lines, read, read_clean, write
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

FACTIVA = (Path(__file__).parents[2] / "faults/files/factiva-a.txt").read_text()
BODY = [
    "The dam above the town of Orvela broke in the night and flooded a café and the valley.",
    "Rescuers took two hundred people to a school by boat, the mayor told reporters at the hall.",
    "Engineers had warned of cracks in the wall for three years, according to the town's records.",
]
MAY_2 = dt.date(2031, 5, 2)
PAGE = f"""<!doctype html><html><head><meta charset="utf-8"><title>Dam breaks | The Post</title>
<meta property="article:published_time" content="2031-05-02T23:30:00-08:00">
<meta property="og:site_name" content="The Post"><link rel="canonical" href="https://post.example/a">
</head><body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav><article><h1>Dam breaks</h1>
{"".join(f"<p>{text}</p>" for text in BODY)}</article><footer>Subscribe</footer></body></html>"""
NEXIS_UNI = [
    *("Dam breaks", "The Post", "May 2, 2031 Friday 7:12 PM GMT", "Copyright 2031 The Post"),
    *("Section: NEWS; Pg. 1", "Length: 54 words", "Byline: News Desk", "Body", *BODY),
    *("Classification", "Language: ENGLISH", "Load-Date: May 3, 2031", "End of Document"),
]


def word(paragraphs):
    document, file = docx.Document(), io.BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(file)
    return file.getvalue()


def rtf(paragraphs):
    text = "\\par\n".join(paragraphs).replace("é", "\\'e9")
    return f"{{\\rtf1\\ansi\\ansicpg1252{{\\fonttbl{{\\f0 Arial;}}}}\n{text}\\par}}"


def html(paragraphs):
    return f"<html><body>{''.join(f'<div>{text}</div>' for text in paragraphs)}</body></html>"


def crawl(*responses, zipped=True):
    writer = WARCWriter(file := io.BytesIO(), gzip=zipped)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
    for number, (status, kind, content) in enumerate(responses):
        headers = StatusAndHeaders(status, [("Content-Type", kind)], protocol="HTTP/1.1")
        url, payload = f"https://post.example/{number}", io.BytesIO(content.encode())
        writer.write_record(
            writer.create_warc_record(url, "response", payload, http_headers=headers)
        )
    return file.getvalue()


def atom(entries, head=""):
    entry = (
        "<entry><title>Dam breaks</title><id>tag:{0}</id>"
        "<updated>2031-05-02T23:30:00-08:00</updated>"
        '<link href="https://post.example/a"/><content type="html">{1}</content></entry>'
    )
    items = "".join(entry.format(*each) for each in enumerate(entries))
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>The Post</title>{items}</feed>'
    return f'<?xml version="1.0"?>\n{head}\n{feed}'


ONE_ARTICLE = {
    "a.html": PAGE,
    "a.docx": word(["Dam breaks", "2 May 2031", *BODY]),
    "a.rtf": rtf(["Dam breaks", "Published May 2, 2031", *BODY]),
    "a.warc": crawl(("200 OK", "text/html", PAGE), zipped=False),
    "a.warc.gz": crawl(("200 OK", "text/html", PAGE)),
    "a.atom": atom(["".join(f"&lt;p>{text}&lt;/p>" for text in BODY)]),
    "nexis.docx": word(["Results list", "1. Dam breaks", "May 9, 2031", *NEXIS_UNI]),
    "nexis.rtf": rtf(NEXIS_UNI),
    "trafilatura.csv": trafilatura.extract(
        PAGE,
        output_format="csv",
        with_metadata=True,
        date_extraction_params={"max_date": "2040-01-01"},
    ),
}


@pytest.mark.parametrize("name", ONE_ARTICLE)
def test_every_format_gives_the_same_article(tmp_path, name):
    [article] = read_clean(write(tmp_path / name, ONE_ARTICLE[name]), require_date=True)
    assert (article.title, article.date) == ("Dam breaks", MAY_2)
    assert article.text.removeprefix("Dam breaks\n").split("\n") == BODY


@pytest.mark.parametrize("save", [word, rtf, html])
def test_an_export_is_the_same_in_any_kind_of_file(tmp_path, save):
    name = {word: "a.docx", rtf: "a.rtf", html: "a.html"}[save]
    saved = read_clean(write(tmp_path / name, save([*FACTIVA.splitlines(), "Search Summary"])))
    plain = read_clean(write(tmp_path / "a.txt", FACTIVA))
    assert [(a.title, a.date, a.outlet, a.language, a.text) for a in saved] == [
        (a.title, a.date, "Orle Valley Courier", "en", a.text) for a in plain
    ]
    assert plain[0].title == "Levee breach floods three streets in Harwick"


def test_factiva_with_its_field_codes(tmp_path):
    head = ["HD Dam breaks", "WC 54 words", "PD 2 May 2031", "SN The Post", "LA English", "LP"]
    tail = ["NS gdis : Disasters", "AN Document POST000020310502er5200001"]
    text = "\n".join([*head, BODY[0], "TD", *BODY[1:], *tail])
    [article] = read_clean(write(tmp_path / "a.txt", text))
    assert (article.title, article.date, article.text) == ("Dam breaks", MAY_2, "\n".join(BODY))


@pytest.mark.parametrize(
    ("name", "content", "whole"),
    [
        ("a.txt", FACTIVA[:-60], 3),
        ("a.rtf", rtf(NEXIS_UNI * 3)[:-200], 2),
        ("a.xml", atom(BODY)[:-60], 2),
        ("a.warc", crawl(*[("200 OK", "text/html", PAGE)] * 3, zipped=False)[:-200], 2),
        ("a.warc.gz", crawl(*[("200 OK", "text/html", PAGE)] * 3)[:-200], 2),
        ("a.docx", word(BODY)[:-200], 0),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_cut_file_gives_its_whole_articles_and_one_rejection(tmp_path, name, content, whole):
    articles, [lost] = read(write(tmp_path / name, content))
    assert len(articles) == whole
    assert "truncated" in lost.reason


def test_a_crawls_other_responses_are_filtered(tmp_path):
    others = [("404 Not Found", "text/html", PAGE), ("200 OK", "image/png", "x")]
    [article], left = read(
        write(tmp_path / "a.warc.gz", crawl(*others, ("200 OK", "text/html", PAGE)))
    )
    assert article.url == "https://post.example/2"
    assert [each.kind for each in left] == ["filtered", "filtered"]


def test_nothing_is_fetched_or_read_from_elsewhere(tmp_path):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, secret = f"http://127.0.0.1:{server.server_port}/", write(tmp_path / "s.bin", "SECRET")
        head = (
            f'<!DOCTYPE feed SYSTEM "{url}" [\n<!ENTITY a SYSTEM "{url}">\n'
            f'<!ENTITY b SYSTEM "{secret.as_uri()}">\n]>'
        )
        [article] = read_clean(write(tmp_path / "a.xml", atom(["It broke. &a; &b;"], head)))
        for address in (url, str(secret)):
            assert "not an RSS" in read(write(tmp_path / "b.xml", address))[1][0].reason
            read(write(tmp_path / "b.html", address))
        server.shutdown()
    assert (asked, "SECRET" in article.text) == ([], False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("deep.xml", atom(["<b>" * 100 + "</b>" * 100])),
        ("bomb.xml", atom(["&a;" * 9000], f'<!DOCTYPE feed [\n<!ENTITY a "{"x" * 9000}">\n]>')),
        ("deep.html", "<div>" * 5000),
        ("deep.rtf", rtf(["{" * 5000 + "}" * 5000])),
        ("large.html.gz", gzip.compress(b" " * (65 << 20), 1)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "",
)
def test_the_limits_hold(tmp_path, name, content):
    articles, [refused] = read(write(tmp_path / name, content))
    assert (articles, "limit" in refused.reason) == ([], True)


def test_files_with_unknown_endings_are_named(tmp_path):
    for name in ("a.html", "a_files/frame.html", "a_files/logo.png", "notes.odt", ".DS_Store"):
        write(tmp_path / name, PAGE)
    [_], [unknown] = read(tmp_path)
    assert (Path(unknown.file).name, unknown.kind) == ("notes.odt", "filtered")


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json.gz", "a.csv.gz"])
def test_a_small_zipped_file_that_is_cut_keeps_its_whole_records(tmp_path, name):
    rows = [{"date": "2031-05-02", "text": f"Report {n**7} came in."} for n in range(40)]
    text = {
        "a.jsonl.gz": json_lines(rows),
        "a.json.gz": f"[{json_lines(rows).strip().replace(chr(10), ',')}]",
        "a.csv.gz": "date,text\n" + "".join(f"{row['date']},{row['text']}\n" for row in rows),
    }[name]
    # Stored as it is, so that the cut falls at a known place: inside the 21st record.
    packed = gzip.compress(text.encode(), 0)
    articles, [lost] = read(write(tmp_path / name, packed[: packed.index(b"%d" % 20**7) + 4]))
    assert [each.text for each in articles] == [row["text"] for row in rows[:20]]
    assert "truncated" in lost.reason


@pytest.mark.parametrize(
    "later", ["Plain.", '"Quoted, with a comma."', '"Two\nlines."', 'He said "no"']
)
@pytest.mark.parametrize(("name", "mark"), [("a.csv", ","), ("a.tsv", "\t")])
def test_rows_after_an_unclosed_quote_are_all_read(tmp_path, name, mark, later):
    texts = ["One.", '"Two is never closed', "Three.", "Four.", later, "Six.", "Seven."]
    rows = [("date", "text"), *((f"2031-05-0{n}", text) for n, text in enumerate(texts, 1))]
    articles, left = read(write(tmp_path / name, "".join(f"{mark.join(row)}\n" for row in rows)))
    assert [each.date.day for each in articles] == [
        n for n in range(1, 8) if n != 2 or mark == "\t"
    ]
    assert [each.position for each in left] == ["line 3"] * (mark == ",")
