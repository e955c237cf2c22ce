"""Text that nobody wrote, or that was not meant to be read."""

import json

import pytest
from support.article_files import read_clean, write
from support.documents import mail, page, rtf, run, word_xml

from chronoglot.model.text.addresses import without_credentials
from chronoglot.transforms.readers.reading import read_records

SAID = "Rescuers said that 4 people were hurt."
STYLES = (
    '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Note"><w:basedOn w:val="Secret"/></w:style>'
)
FORMULA = r"EQ \* jc2 \o\ad(\s\up 9(four),4)"
RUBY = f"<w:r><w:fldChar/></w:r><w:r><w:instrText>{FORMULA}</w:instrText></w:r>"


@pytest.mark.parametrize(
    "four",
    [
        f"<w:del><w:r><w:delText>40</w:delText></w:r></w:del><w:ins>{run(4)}</w:ins>",
        f"<w:del>{run(40)}<w:r><w:tab/></w:r></w:del>{run(4)}",
        f"<w:moveFrom>{run(40)}</w:moveFrom><w:moveTo>{run(4)}</w:moveTo>",
        run(40, "<w:vanish/>") + run(4, '<w:vanish w:val="0"/>'),
        run(40, '<w:rStyle w:val="Note"/>') + run(4),
        run(40, "<w:strike/>") + run(4, "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
        f"<w:r><w:ruby><w:rt>{run('four')}</w:rt><w:rubyBase>{run(4)}</w:rubyBase></w:ruby></w:r>",
        f"{RUBY}<w:r><w:fldChar/></w:r>",
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>{run(4)}",
    ],
    ids=range(9),
)
def test_word(tmp_path, four):
    hidden = f'<w:p><w:pPr><w:pStyle w:val="Secret"/></w:pPr>{run("Source: the mayor.")}</w:p>'
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:p>{run('Gone.')}</w:p></w:tr></w:tbl>"
    body = f"{hidden}{row}<w:p>{run('Rescuers said that ')}{four}{run(' people were hurt.')}</w:p>"
    [article] = read_clean(write(tmp_path / "a.docx", word_xml(body, STYLES)))
    assert (article.title, article.text) == ("", SAID)


@pytest.mark.parametrize(
    "four",
    [
        r"{\deleted\revauthdel1 40}{\revised 4}",
        r"\deleted 40\deleted0 4",
        r"{\v {\b caf\'e9} \u233?\par 40\plain 4}",
        r"\v 40\v0 4",
        r"{\strike 40}4{\*\annotation ask her}",
        r'{\field{\*\fldinst{HYPERLINK "https://post.example/"}}{\fldrslt{\ul 4}}}',
        r"{\field{\*\fldinst {EQ \\* jc2 \\o\\ad(\\s\\up 9(four),4)}}{\fldrslt}}",
    ],
)
def test_rtf(tmp_path, four):
    [article] = read_clean(write(tmp_path / "a.rtf", rtf([SAID.replace("4", four)])))
    assert article.text == SAID


@pytest.mark.parametrize(
    "four",
    [
        "<del>40</del><ins>4</ins>",
        "<s>40</s>4",
        "<ruby>4<rp>(</rp><rt>four</rt><rp>)</rp></ruby>",
        "<ruby><rb>4</rb><rt>four</ruby>",
        "<span style='display: none'>40</span>4",
        "<span hidden>40</span>4",
        "<span style='text-decoration:line-through'>40</span>4",
    ],
)
@pytest.mark.parametrize("name", ["a.html", "a.json", "a.eml"])
def test_html(tmp_path, four, name):
    story = (
        "Dam breaks",
        2,
        ["The dam broke in the night and flooded the town.", SAID.replace("4", four)],
    )
    cell = json.dumps({"text": "<p>".join(story[2])})
    content = {"a.html": page(story), "a.json": cell, "a.eml": mail(story).as_bytes()}[name]
    assert read_clean(write(tmp_path / name, content))[0].text.split("\n")[-1] == SAID


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (
            "https://ana:hunter2@post.example/a?access_token=T0K&page=2",
            "https://post.example/a?page=2",
        ),
        ("HTTP://ana:p@ss#1@post.example:8080/a", "HTTP://post.example:8080/a"),
        (
            "https://post.example/a?id=7&API-Key=K&amp;sig=9f8e7d6c5b4a39#top",
            "https://post.example/a?id=7#top",
        ),
        (
            "https://post.example/a;jsessionid=AB12?p=1#id_token=T&x=1",
            "https://post.example/a?p=1#x=1",
        ),
        ("https://ana:a/b@post.example/a", "https://post.example/a"),
        ("https://s3.example/a?X-Amz-Credential=C&X-Amz-Signature=S", "https://s3.example/a"),
        ("https://post.example/a?t=eyJhbGci.eyJzdWIi.c2ln&pwd=x", "https://post.example/a"),
        (
            "https://proxy.example/?url=https%3A%2F%2Fana%3Ax%40post.example%2Fa%3Ftoken%3DT",
            "https://proxy.example/?url=https%3A%2F%2Fpost.example%2Fa",
        ),
    ],
)
def test_an_address_loses_its_credentials_in_every_field(given, kept):
    [article] = read_records([{"id": given, "url": given, "text": f"See {given}."}])
    assert (article.id, article.url, article.text) == (kept, kept, f"See {kept}.")


@pytest.mark.parametrize(
    "address",
    [
        "https://post.example/@ana/token-sale?key=dam-breaks-in-orvela&sid=1234567890123&author=a",
        "https://post.example:8080/@ana/a",
        "https://post.example?by=ana@post.example&keyword=password#passage",
    ],
)
def test_an_ordinary_address_stays(address):
    assert without_credentials(address) == address


def test_neither_a_bare_address_nor_a_pages_own_keeps_a_password(tmp_path):
    [bare] = read_records([{"url": "ana:hunter2@post.example/a?token=T", "text": SAID}])
    head = '<link rel="canonical" href="https://ana:hunter2@post.example/a?token=T">'
    [saved] = read_clean(write(tmp_path / "a.html", page(head=head)))
    assert (bare.url, saved.url) == ("post.example/a", "https://post.example/a")
    assert "hunter2" not in repr(saved)
