"""Records from saved pages."""

import re
from typing import Any

from chronoglot.transforms.readers.databases import europresse
from chronoglot.transforms.readers.databases.exports import CUT_OFF, export_rows, layout_of
from chronoglot.transforms.readers.databases.layouts import CutOffError
from chronoglot.transforms.readers.databases.unknown import refuse_many_articles
from chronoglot.transforms.readers.decoding import decode_markup
from chronoglot.transforms.readers.documents.mime import cut_part, header, parse_message, text_of
from chronoglot.transforms.readers.faults import (
    MAX_RECORD_SIZE,
    TOO_LARGE,
    BadRecordError,
    DamagedFileError,
    UndecodableError,
)
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.records.markup import (
    html_to_text,
    is_cut_off,
    is_hidden,
    unwritten_tags,
)
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.web.page_dates import page_dates
from chronoglot.transforms.readers.web.page_outline import outline_of

_MOST_BAD_BYTES = 2


def html_rows(file: Content, part: Part, fields: Fields) -> Rows:
    return _page_rows(decode_markup(file.whole(), file.given_encoding), part)


def mhtml_rows(file: Content, part: Part, fields: Fields) -> Rows:
    """The first page in it. The other parts are its pictures, styles and frames."""
    message = parse_message(file)
    root = next((each for each in message.walk() if "html" in each.get_content_subtype()), None)
    if root is None or root is cut_part(message):
        raise DamagedFileError("it is truncated, or holds no page")
    address = header(root, "Content-Location") or header(message, "Snapshot-Content-Location")
    address = address.replace(" ", "") if address.lower().startswith("http") else ""
    return _page_rows(text_of(root, file.given_encoding), part, address, header(message, "Date"))


def _page_rows(page: str, part: Part, address: str = "", fetched: str = "") -> Rows:
    if europresse.is_europresse(page):
        rows = _europresse_rows(page)
    elif layout := layout_of(lines := html_to_text(page).splitlines()):
        rows = export_rows(layout, lines)
    else:
        yield WHOLE_FILE, Extracted(page_record(page, part, address), id=part.id, fetched=fetched)
        return
    row: tuple[str, object] = ("", None)
    for row in rows:
        yield row
    if not isinstance(row[1], BadRecordError) and is_cut_off(page):
        raise DamagedFileError("it is truncated")


def _europresse_rows(page: str) -> Rows:
    articles = europresse.html_articles(page)
    for number, markup in enumerate(articles, 1):
        record: object
        try:
            html_to_text(markup)  # For its limits.
            may_be_cut = number == len(articles) and is_cut_off(page)
            record = Extracted(europresse.from_html(markup, may_be_cut))
        except CutOffError:
            record = BadRecordError(CUT_OFF)
        except BadRecordError as error:
            record = error
        yield f"article {number}", record


def page_record(page: str, part: Part, address: str = "") -> Extracted:
    """The article of a page that is known to be within the limits on HTML."""
    import trafilatura
    from lxml import etree

    if len(page) > MAX_RECORD_SIZE:
        raise BadRecordError(TOO_LARGE)
    if is_cut_off(page) and not _has_ended_its_article(page.lower()):
        raise BadRecordError("the page has no end; it may be truncated")
    if (tree := trafilatura.load_html(page)) is None:
        raise BadRecordError("the page has no article")
    # Hidden blocks are left to trafilatura: a script may reveal the rest of an article.
    for element in tree.iter("span", "font", "b", "i", "em", "strong"):
        if is_hidden(element.tag, element.attrib) and not element.get("itemprop"):
            element.tag = "rt"
    etree.strip_elements(tree, *unwritten_tags(page), with_tail=False)
    etree.strip_tags(tree, "ruby", "rb", "ins")
    outline = outline_of(tree)
    if not outline.is_one_article:
        refuse_many_articles([block.text for block in outline.blocks if not block.is_foreign])
    dates = page_dates(tree, outline, address, part.date_order)
    found: Any = trafilatura.bare_extraction(
        tree,
        address or None,
        with_metadata=True,
        include_comments=False,
        # Its date is not used, and this saves most of the search for one.
        date_extraction_params={"extensive_search": False},
    )
    if not found or not found.text:
        raise BadRecordError("the page has no article")
    if found.text.count("\ufffd") > _MOST_BAD_BYTES + page.count("&#65533;"):
        raise UndecodableError("")
    # With no name to go by, trafilatura gives all that stands before the address's path.
    outlet = re.sub(r"^\S+@(?=\S+$)", "", found.sitename or "")
    fields = {"title": found.title, "url": address or found.url, "outlet": outlet}
    return Extracted(
        {name: value for name, value in fields.items() if value} | dates, text=found.text
    )


def _has_ended_its_article(page: str) -> bool:
    rest = page.rpartition("<h1")[2]
    is_closed = page.count("<article") == page.count("</article")
    return is_closed and any(mark in rest for mark in ("</article", "</main", "</footer"))
