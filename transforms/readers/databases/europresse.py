"""Europresse and Eureka: their HTML, and the same articles as Word, RTF or PDF."""

import itertools
import re
from typing import Any

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.databases.layouts import (
    COPYRIGHT,
    WORD_COUNT,
    Block,
    CutOffError,
    Layout,
    Record,
    lines,
)
from chronoglot.transforms.readers.records.date_lines import first_date_in
from chronoglot.transforms.readers.records.markup import html_to_text

_ID = r"[a-z_]{3,12}·(\d{8})·\S+"
_OPENING = re.compile(r"(?i)<\w+[^<>]{0,200}class=[\"']?(?:[^\"'<>]{0,200} )?DocPublicationName")
_CERTIFICATE = re.compile(r"(?i)certificat|this document is|ce document est|cet article est paru")


def is_europresse(page: str) -> bool:
    return "docpublicationname" in page.lower() and bool(_OPENING.search(page))


def html_articles(page: str) -> list[str]:
    """Each one's markup. The older layout has a row of a table where the newer has <article>."""
    starts = [found.start() for found in _OPENING.finditer(page)]
    return [page[start:end] for start, end in itertools.pairwise([*starts, len(page)])]


def from_html(markup: str, may_be_cut: bool) -> Record:
    from lxml import html

    article = html.fromstring(f"<div>{markup}".encode(), parser=html.HTMLParser(encoding="utf-8"))
    classes: dict[str, Any] = {}
    for element in article.iterfind(".//*[@class]"):
        for name in element.get("class").lower().split():
            classes.setdefault(name, element)

    def text_of(*names: str) -> str:
        found = next((classes[name] for name in names if name in classes), None)
        if found is None:
            return ""
        return html_to_text(html.tostring(found, encoding="unicode", with_tail=False))

    if may_be_cut and not re.search(r"(?i)</article|Doc-LegalInfo|lblNodoc", markup):
        raise CutOffError
    identifier = re.search(_ID, " ".join(article.itertext()))
    outlet, header = text_of("docpublicationname"), text_of("docheader")
    title = text_of("titrearticlevisu", "rdp__articletitle", "titrearticle")
    text = text_of("dococurrcontainer", "doctext")
    if not text and title:
        rest = html_to_text(markup).split("\n")
        text = _body(rest[rest.index(title) + 1 :] if title in rest else [])
    return _record(identifier, outlet, header, title, text)


def _read(block: Block) -> Record | None:
    """Outlet, section with date and length, headline, byline, text, copyright."""
    paragraphs = block.paragraphs
    if not block.divider:
        if not all(_CERTIFICATE.search(text) or COPYRIGHT.match(text) for text in paragraphs):
            raise CutOffError
        return None
    dated = [n for n, text in enumerate(paragraphs) if len(text) < 200 and first_date_in(text)]
    counted = (n for n in dated if re.search(WORD_COUNT, paragraphs[n], re.IGNORECASE))
    at = next(counted, next((n for n in dated if not _CERTIFICATE.search(paragraphs[n])), 0))
    outlet, header, title = ["", *paragraphs, ""][at : at + 3]
    rest = paragraphs[at + 2 :]
    has_byline = len(rest) > 1 and len(rest[0]) < 60 and not ends_a_sentence(rest[0])
    identifier = re.match(_ID, block.divider, re.IGNORECASE)
    return _record(identifier, outlet, header, title, _body(rest[has_byline:]))


def _body(paragraphs: list[str]) -> str:
    def is_text(paragraph: str) -> bool:
        return not (
            COPYRIGHT.match(paragraph) or re.match(f"{_ID}|Cet article est paru", paragraph)
        )

    return "\n".join(itertools.takewhile(is_text, paragraphs))


def _record(
    identifier: re.Match[str] | None, outlet: str, header: str, title: str, text: str
) -> Record:
    return {
        "id": identifier[0] if identifier else "",
        "date": first_date_in(header)
        or first_date_in(outlet)
        or (identifier[1] if identifier else ""),
        # An issue's number may follow the name.
        "outlet": re.split(r", no\b|\n", outlet)[0],
        "title": str(title),
        "text": text,
    }


LAYOUT = Layout(lines(_ID), lines(_ID), _read)
