"""PDF, mail, archives, crawls, sheets and encodings, as people hold them."""

import gzip
import io
import json
import textwrap
import zlib

import brotli
import openpyxl
import pytest
from support import exports
from support.article_files import json_lines, read, read_clean, write
from support.documents import (
    STORIES,
    WHOLE,
    crawl,
    mail,
    mhtml,
    page,
    pdf,
    pdf_of,
    shown,
    told,
    word,
    zipped,
)

TITLE, _, BODY = STORIES[0]
ONE = [TITLE, "2 May 2031", *BODY]
PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def column(paragraphs, x, top, width):
    lines = [line for each in paragraphs for line in textwrap.wrap(each, width)]
    return "".join(shown(line, x, top - 13 * row) for row, line in enumerate(lines))


def test_a_printed_page_takes_nothing_from_its_margins(tmp_path):
    margins = shown(f"1/9/32, 10:02 AM {TITLE}", 25, 820, 8) + shown(
        "https://post.example/a 1/1", 25, 15, 8
    )
    margins += shown("The Post", 72, 800, 16) + shown("9 January 2032", 72, 785)
    head = shown("Dam breaks above", 72, 760, 24) + shown("Orvela", 72, 732, 24)
    head += shown("By Ana Ruiz | May 2, 2031", 72, 705)
    columns = column(BODY[:1], 72, 680, 40) + column(BODY[1:], 320, 680, 40)
    [article] = read_clean(write(tmp_path / "a.pdf", pdf_of([margins + head + columns])))
    assert (told([article]), article.url) == (WHOLE[:1], "https://post.example/a")


def test_words_and_sentences_run_on_over_lines_and_pages(tmp_path):
    first = shown("The dam above the town broke in the night, and the engi-", 72, 700)
    first += shown("neers who had come to mend it were rescued by the Franco-", 72, 687)
    first += shown("German brigade, which had been sent to the valley from", 72, 674)
    pages = [first, shown("Orvela by the mayor.", 72, 700)]
    content = pdf_of([shown("The Post, print edition", 72, 790) + each for each in pages])
    assert read_clean(write(tmp_path / "a.pdf", content))[0].text == (
        "The dam above the town broke in the night, and the engineers who had come to mend it were "
        "rescued by the Franco-German brigade, which had been sent to the valley from Orvela by "
        "the mayor."
    )


@pytest.mark.parametrize("stamp", ["", shown("Scanned at the town library", 72, 400)])
def test_a_scan_is_named_as_one(tmp_path, stamp):
    articles, [refused] = read(write(tmp_path / "a.pdf", pdf_of([PICTURE + stamp])))
    assert (articles, "a scan with no text layer" in refused.reason) == ([], True)
    [_], [lost] = read(write(tmp_path / "b.pdf", pdf_of([column(BODY, 72, 700, 70), PICTURE])))
    assert lost.position == "page 2"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "date", ["Fri, 02 May 2031 23:30:00 -0800", "2 may 2031 23:30 -0800 (PST)"]
)
@pytest.mark.parametrize("markup", [True, False])
def test_a_mail(tmp_path, markup, date, ending):
    story = (TITLE, 2, ["View this mail in your browser", *BODY, "Unsubscribe | Preferences"])
    content = mail(story, date, markup).as_bytes().replace(b"Subject:", b"SUBJECT:  ")
    [article] = read_clean(write(tmp_path / "A.EML", content.replace(b"\n", ending.encode())))
    assert (told([article]), article.text.split("\n")) == (WHOLE[:1], BODY)
    assert (article.outlet, str(article.time)) == ("The Post", "2031-05-03 07:30:00+00:00")


def test_a_mail_that_was_passed_on_gives_only_the_original(tmp_path):
    head = (
        "From: The Post <news@post.example>\nDate: Fri, May 2, 2031 at 9:15 AM\nSubject: " + TITLE
    )
    note = "Our source is the mayor's brother.\n\n---------- Forwarded message ---------"
    message = mail(("Fwd: look", 9, []), "Fri, 09 May 2031 10:00:00 +0000", markup=False)
    message.set_content(
        f"{note}\n{head}\nTo: <me@inbox.example>\n\n{BODY[0]}\n\n{BODY[1]}\n-- \nAna"
    )
    assert told(read_clean(write(tmp_path / "a.eml", message.as_bytes()))) == WHOLE[:1]


def test_attachments_are_read(tmp_path):
    message = mail(("Clippings", 9, ["Here they are."]))
    message.add_attachment(pdf(ONE), "application", "pdf", filename="dam.pdf")
    message.add_attachment(b"x", "image", "png", filename="logo.png")
    message.add_attachment(mail(STORIES[1], "14 May 2031 10:00 +0000"))
    articles, [note] = read(write(tmp_path / "a.eml", message.as_bytes()))
    assert (told(articles), note.kind, articles[0].position) == (WHOLE[:2], "filtered", "dam.pdf")


def test_a_page_saved_whole_is_not_dated_by_its_saving(tmp_path):
    assert told(read_clean(write(tmp_path / "a.mht", mhtml(page())))) == WHOLE[:1]
    assert read_clean(write(tmp_path / "b.mhtml", mhtml(page(credit=""))))[0].date is None


def test_a_zip_is_read_like_a_folder(tmp_path):
    members = {
        "clippings/A.DOCX": word(ONE),
        "../../es/2031-05-14/b.txt": "La presa se rompió durante la noche.".encode("cp1252"),
        "inner.zip": zipped(
            {"c.csv": "date,text\n05/06/2031,One.\n23/05/2031,Two.\nsoon,Three.\n"}
        ),
        "__MACOSX/._A.DOCX": "x",
        "notes.odt": "x",
        "broken.docx": "x",
    }
    articles, left_out = read(path := write(tmp_path / "a.zip", zipped(members)))
    assert [(each.position, str(each.date), each.language) for each in articles] == [
        ("clippings/A.DOCX", "2031-05-02", ""),
        ("es/2031-05-14/b.txt", "2031-05-14", "es"),
        ("inner.zip, c.csv, line 2", "2031-06-05", ""),
        ("inner.zip, c.csv, line 3", "2031-05-23", ""),
    ]
    assert [(each.position, each.kind) for each in left_out] == [
        ("inner.zip, c.csv, line 4", "rejected"),
        ("notes.odt", "filtered"),
        ("broken.docx", "rejected"),
    ]
    assert {each.file for each in (*articles, *left_out)} == {str(path)}


def test_a_corrupt_member_costs_only_itself(tmp_path):
    content = zipped({"a.txt": "First text.", "b.txt": "Second text."}, 0).replace(
        b"First", b"Worst"
    )
    [article], [lost] = read(write(tmp_path / "a.zip", content))
    assert (article.text, lost.position) == ("Second text.", "a.txt")


def zstd(content):
    import zstandard

    return zstandard.compress(content)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("br", brotli.compress),
        ("ZSTD", zstd),
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", bytes),
    ],
)
def test_a_packed_response(tmp_path, name, pack):
    packed = pack(page().encode("cp1252"))
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    head = ("200 OK", 'text/html; Charset="ISO-8859-1"')
    responses = [
        (*head, packed, ("Content-Encoding", name)),
        (*head, chunked, ("content-encoding", name), ("Transfer-Encoding", "chunked")),
    ]
    assert (
        told(read_clean(write(tmp_path / "a.warc", crawl(*responses, zipped=False))))
        == WHOLE[:1] * 2
    )


@pytest.mark.parametrize("story", range(3))
def test_an_unclosed_cdata_costs_only_its_item(tmp_path, story):
    content = exports.rss().replace(f"{STORIES[story][2][1]}</p>]]>", "")
    articles, [lost] = read(write(tmp_path / "a.xml", content))
    assert (told(articles), lost.position) == (
        WHOLE[:story] + WHOLE[story + 1 :],
        f"item {story + 1}",
    )


def test_no_sheet_vanishes(tmp_path):
    book, rows = (
        openpyxl.Workbook(),
        [[f"2031-05-{day}", title, text] for title, day, text in WHOLE],
    )
    sheets = {
        "First": [["Date", "Headline", "Text"], rows[0]],
        "Goes on": [rows[1]],
        "Reordered": [["Body", "Title", "Published"], rows[2][::-1]],
        "Unknown": [["Filed", "Slug", "Copy"], *rows],
        "Totals": [["May", 3], ["June", 0]],
        "Hidden": [["Date", "Text"], ["2031-05-30", "A draft."]],
    }
    for name, some in sheets.items():
        sheet = book.create_sheet(name)
        list(map(sheet.append, some))
    sheet.sheet_state = "hidden"
    book.save(file := io.BytesIO())
    articles, left_out = read(write(tmp_path / "a.xlsx", file.getvalue()))
    assert told(articles) == WHOLE
    assert [(each.position, each.kind, each.is_damage) for each in left_out] == [
        ("sheet Unknown", "rejected", False),
        ("sheet Totals", "filtered", False),
        ("sheet Hidden", "filtered", False),
    ]
    assert "'Filed', 'Slug', 'Copy'" in left_out[0].reason


def test_joined_tables_may_differ_in_their_columns(tmp_path):
    content = "date,title,text\n2031-05-02,A,One.\ntext,date,headline\nTwo.,2031-05-14,B\n"
    assert told(read_clean(write(tmp_path / "a.csv", content))) == [
        ("A", 2, "One."),
        ("B", 14, "Two."),
    ]


@pytest.mark.parametrize(
    "content",
    [
        {
            "version": "https://jsonfeed.org/version/1",
            "title": "The Post",
            "items": [
                {
                    "id": 1,
                    "title": TITLE,
                    "content_text": WHOLE[0][2],
                    "summary": "No.",
                    "date_published": "2031-05-02",
                }
            ],
        },
        [
            {
                "title": TITLE,
                "container-title": "The Post",
                "abstract": WHOLE[0][2],
                "issued": {"date-parts": [["2031", 5, 2]]},
            }
        ],
        [
            {
                "Date": "02-May-2031",
                "Time": "1:15 PM",
                "Title": TITLE,
                "Source Name": "The Post",
                "Opening Text": f"{BODY[0]} Rescuers to...",
                "Hit Sentence": BODY[1],
            }
        ],
    ],
    ids=["JSON Feed", "Zotero's CSL", "Meltwater"],
)
def test_more_tools_need_no_flags(tmp_path, content):
    articles = read_clean(write(tmp_path / "a.json", json.dumps(content)))
    assert (told(articles), articles[0].outlet) == (WHOLE[:1], "The Post")


TEXTS = {
    "cp1252": "Le barrage a cédé pendant la nuit, et l’eau a envahi le cœur de la vallée.",
    "cp1250": "Zapora pękła w nocy, a woda zalała łąki i część ulic w mieście.",
    "cp1251": "Плотина рухнула ночью, и вода затопила всю долину.",
    "cp932": "ダムは夜のうちに決壊し、谷の町は水につかりました。",
    "gb18030": "大坝在夜间垮塌，洪水淹没了整个山谷和附近的村庄。",
    "mac-roman": "Die Brücke über den Fluß ist für größere Fahrzeuge gesperrt, sagte Frau Müller.",
    "utf-16": "Φράγμα έσπασε τη νύχτα.",
    "utf-8": "La presa se rompió.",
}


def test_a_folder_may_mix_encodings(tmp_path):
    plain = "2031-05-02\tIt broke.\r\n" * 20_000
    for encoding, text in TEXTS.items():
        late = plain * (encoding in ("cp1252", "utf-8"))
        write(
            tmp_path / f"{encoding}.csv",
            f"date\ttext\r\n{late}2031-05-02\t{text}\r\n".encode(encoding),
        )
        write(tmp_path / f"{encoding}.txt", text.encode(encoding))
    texts = [each.text for each in read_clean(tmp_path) if each.text != "It broke."]
    assert sorted(texts) == sorted([*TEXTS.values()] * 2)


@pytest.mark.parametrize("text", TEXTS.values())
def test_a_stray_byte_costs_only_its_record(tmp_path, text):
    content = b'{"text": "\xa9 The Post"}\n' + json_lines([{"text": f"{text} {text}"}] * 2).encode()
    articles, [lost] = read(write(tmp_path / "a.jsonl", content))
    assert ([each.text for each in articles], lost.position) == ([f"{text} {text}"] * 2, "line 1")


def test_a_stray_byte_in_the_richest_line_does_not_change_the_encoding(tmp_path):
    text = TEXTS["cp1251"]
    spoiled = json_lines([{"text": f"{text} # {text}"}]).encode().replace(b"#", b"\x96")
    content = spoiled + json_lines([{"text": text}]).encode()
    [article], [lost] = read(write(tmp_path / "a.jsonl", content))
    assert (article.text, lost.position) == (text, "line 1")


@pytest.mark.parametrize(
    ("declared", "true"), [("cp1251", "cp1251"), ("cp1251", "utf-8"), ("utf-8", "utf-16")]
)
def test_a_pages_own_charset_yields_to_unicode(tmp_path, declared, true):
    markup = page(("Плотина", 2, [TEXTS["cp1251"]]), head=f'<meta charset="{declared}">')
    assert TEXTS["cp1251"] in read_clean(write(tmp_path / "a.html", markup.encode(true)))[0].text


@pytest.mark.parametrize(
    ("folder", "text", "language"),
    [
        ("uk", WHOLE[0][2], "en"),
        ("uk", "Mayor resigns over the flood", "en"),
        ("ar", "La presa se rompió durante la noche y el agua inundó el valle.", "es"),
        ("lang=ca", WHOLE[1][2], "en"),
        ("uk", "Гребля зруйнувалася вночі, і вода затопила долину.", "uk"),
        ("hr", "Brana je pukla tijekom noći i voda je poplavila dolinu.", "hr"),
        ("es", "Orvela, 2031.", "es"),
        (
            "es",
            "La presa se rompió de noche. " * 30 + WHOLE[0][2] * 3 + " Se inundó el valle." * 40,
            "es",
        ),
    ],
    ids=range(8),
)
def test_a_folder_never_overrules_what_a_text_clearly_is(tmp_path, folder, text, language):
    name, content = ("a.json", json.dumps({"text": text})) if "=" in folder else ("a.txt", text)
    write(tmp_path / folder / "2031-05-02" / name, content)
    assert read_clean(tmp_path)[0].language == language
