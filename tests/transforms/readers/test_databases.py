"""The exports of news databases, in each language and kind of file."""

import re

import pytest
from support import documents, exports
from support.article_files import read, read_clean, write
from support.documents import STORIES, WHOLE, told

SAVED_AS = {
    "a.txt": documents.text,
    "a.docx": documents.word,
    "a.rtf": documents.rtf,
    "a.html": documents.html,
    "a.pdf": documents.pdf,
}


@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.parametrize("layout", exports.LAYOUTS)
def test_every_layout_gives_the_same_articles_in_any_file(tmp_path, layout, name):
    assert told(read_clean(write(tmp_path / name, SAVED_AS[name](list(layout()))))) == WHOLE


def _labels(change):
    return lambda text: re.sub(r"(?m)^[^\d\n:]{3,25}:", lambda found: change(found[0]), text)


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "padded": lambda text: text.replace("\n", " \t\n  "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "double spaces": lambda text: text.replace(" ", "  "),
    "upper-case labels": _labels(str.upper),
    "lower-case labels": _labels(str.lower),
    "day first": lambda text: re.sub(r"May (\d+), 2031", r"\1 MAY 2031", text),
    "iso": lambda text: re.sub(r"May (\d+), 2031", r"2031-05-\1", text),
    "figures": lambda text: re.sub(r"May (\d+), 2031", r"5/\1/2031", text),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("layout", exports.LAYOUTS)
def test_spelling_changes_nothing(tmp_path, layout, variant):
    # Only its capitals tell a label that is not known.
    known = (line for line in layout() if not line.startswith(("DOOR:", "KERN:")))
    text = VARIANTS[variant](documents.text(known).decode())
    assert told(read_clean(write(tmp_path / "a.txt", text.encode("utf-16")))) == WHOLE


@pytest.mark.parametrize("change", [str, *map(VARIANTS.get, ("crlf", "padded", "day first"))])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", exports.europresse_html()),
        ("a.html", exports.europresse_html("<table><tr><td>", "</td></tr></table>")),
        ("a.xml", exports.factiva_xml()),
    ],
    ids=["europresse", "older europresse", "factiva"],
)
def test_markup_exports(tmp_path, name, content, change):
    assert told(read_clean(write(tmp_path / name, change(content)))) == WHOLE


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "line",
    [
        *("UPDATE: The road has opened again.", "Graphic", "Notes", "Correction", "Classification"),
        *("SUBJECT: Why the wall must go, the memo began.", "MAYOR: We were not told."),
        *("CORRECTION: Four people were hurt, and not forty.", "Language: it matters, she said."),
    ],
)
@pytest.mark.parametrize("layout", [exports.nexis, exports.nexis_german, exports.nexis_uni])
def test_a_line_like_a_label_does_not_end_the_text(tmp_path, layout, line, place):
    stories = [
        (t, day, [*body[:place], line, *body[place:], "It is calm."]) for t, day, body in STORIES
    ]
    articles = read_clean(write(tmp_path / "a.txt", documents.text(layout(stories))))
    assert [each.text.split("\n") for each in articles] == [body for _, _, body in stories]


@pytest.mark.parametrize("title", ["UPDATE: Dam breaks", "Inquiry into 14 April 2030 flood opens"])
@pytest.mark.parametrize(
    "layout", [exports.nexis, exports.nexis_uni, exports.factiva, exports.proquest]
)
def test_a_headline_may_look_like_a_label_or_a_date(tmp_path, layout, title):
    content = documents.text(layout([(title, *STORIES[0][1:])]))
    assert told(read_clean(write(tmp_path / "a.txt", content))) == [(title, *WHOLE[0][1:])]


def test_nexis_numbers_show_that_articles_are_missing(tmp_path):
    content = documents.text(exports.nexis()).replace(b" of 3 ", b" of 5 ")
    articles, [lost] = read(write(tmp_path / "a.txt", content))
    assert (told(articles), lost.reason[:28]) == (WHOLE, "it ends with document 3 of 5")


UNKNOWN = {
    "labels": lambda t, d, body: [f"Headline: {t}", f"Date: 2031-05-{d:02}", *body],
    "ruled": lambda t, d, body: [t, f"The Post | {d} May 2031 | page 3", *body, "=" * 30],
    "bare": lambda t, d, body: [t, f"May {d}, 2031", *body],
    "date first": lambda t, d, body: [f"{d:02}.05.2031", t, *body],
    "newsbank": lambda t, d, body: [t, f"Post, The (Orvela) - May {d}, 2031", "Page: 3", *body],
}


@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.parametrize("layout", UNKNOWN)
def test_many_articles_in_an_unknown_layout_are_named_as_that(tmp_path, layout, name):
    lines = [line for story in STORIES for line in UNKNOWN[layout](*story)]
    articles, [refused] = read(write(tmp_path / "2031-06-01" / name, SAVED_AS[name](lines)))
    assert (articles, refused.reason[:48]) == (
        [],
        "the file seems to hold 3 articles, in a layout t",
    )


def test_a_chronology_is_one_article(tmp_path):
    days = [line for _, day, body in STORIES for line in (f"{day} May 2031", *body)]
    content = documents.word(["How the flood came", "Published 1 June 2031", *days])
    assert [str(each.date) for each in read_clean(write(tmp_path / "a.docx", content))] == [
        "2031-06-01"
    ]
