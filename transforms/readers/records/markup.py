"""Plain text from what stands in a text or title cell."""

import html
import re
from collections.abc import Collection, Mapping

from chronoglot.model.text.addresses import without_credentials
from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.faults import (
    MAX_HTML_NESTING,
    MAX_HTML_TAGS,
    MAX_NESTING,
    TOO_DEEP,
    BadRecordError,
    DamagedFileError,
)

BLOCKS = frozenset(
    {
        *("address", "article", "blockquote", "br", "caption", "dd", "div", "dl", "dt", "figure"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p", "pre"),
        *("section", "table", "td", "th", "tr", "ul"),
    }
)
_UNSEEN = frozenset(
    {
        *("aside", "figcaption", "footer", "head", "iframe", "nav", "noscript", "script", "select"),
        *("style", "svg", "template"),
    }
)
_END_OF_A_DELETION = re.compile(r"</(del|s|strike)\s*>", re.IGNORECASE)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|line-through", re.IGNORECASE
)
_INLINE = frozenset(
    {
        *("a", "b", "body", "em", "font", "html", "i", "img", "small", "span", "strong", "sub"),
        *("sup", "time", "u", "del", "ins", "mark", "ruby"),
    }
)
# Only real tags count, so that "x < y" and "<name@example.org>" stay as they are.
_TAG = re.compile(
    rf"</?(?:{'|'.join(BLOCKS | _UNSEEN | _INLINE)})(?:\s[^<>=]{{1,40}}=[^<>]{{0,2000}})?\s?/?>",
    re.IGNORECASE,
)
_END_OF_A_PAGE = re.compile(r"</(?:body|html)", re.IGNORECASE)
_CHUNK = 1 << 16
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")


def storable(text: str) -> str:
    """Without credentials, half emoji, nulls, byte-order marks and terminal colours."""
    whole = text.encode(errors="ignore").decode().replace("\x00", "").replace("\ufeff", "")
    return without_credentials(_COLOUR.sub("", whole) if "\x1b" in whole else whole).strip()


def plain_text(text: str) -> str:
    """The text with no HTML, and with one kind of line end."""
    text = storable(text).replace("\r\n", "\n").replace("\r", "\n")
    if _TAG.search(text):
        return html_to_text(text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return "\n".join(map(str.strip, text.split("\n"))).strip()


def html_to_text(markup: str) -> str:
    from lxml import etree

    if markup.count("<") > MAX_HTML_TAGS:
        raise BadRecordError(f"the HTML has more than the limit of {MAX_HTML_TAGS:,} tags")
    parser = etree.HTMLParser(
        target=_TextCollector(unwritten_tags(markup)), huge_tree=True, encoding="utf-8"
    )
    parser.feed(markup.encode())
    lines = (" ".join(line.split()) for line in str(parser.close()).split("\n"))
    return "\n".join(filter(None, lines))


def is_cut_off(page: str) -> bool:
    """Whether a page lacks its end. A writer who omits the end of the head may omit that too."""
    if _END_OF_A_PAGE.search(page):
        return False
    small = page.lower().rstrip()
    is_open = any(small.count(f"<{tag}") > small.count(f"</{tag}") for tag in ("div", "article"))
    return "</head>" in small or is_open or not (small.endswith(">") or ends_a_sentence(small))


def unwritten_tags(markup: str) -> list[str]:
    """Those of rubies, and of deleted words. One that never closes is only being talked about."""
    return ["rp", "rt", "rtc", *{each.lower() for each in _END_OF_A_DELETION.findall(markup)}]


def is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    # Scripts hide a whole page until they have run.
    if not attributes or tag in ("html", "body"):
        return False
    return "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style", "")))


def check_xml_nesting(content: bytes) -> None:
    from lxml import etree

    parser = etree.XMLPullParser(
        ("start", "end"), recover=True, resolve_entities=False, huge_tree=True
    )
    depth = 0
    for start in range(0, len(content), _CHUNK):
        parser.feed(content[start : start + _CHUNK])
        for event, element in parser.read_events():
            if event == "end":
                element.clear()
            if (depth := depth + (1 if event == "start" else -1)) > MAX_NESTING:
                raise DamagedFileError(TOO_DEEP)


class _TextCollector:
    """A target for lxml's parser that keeps what a reader would see, a block to a line."""

    def __init__(self, unwritten: Collection[str]) -> None:
        self._unseen = _UNSEEN.union(unwritten)
        self._parts: list[str] = []
        self._depth = 0
        self._unseen_from = 0
        self._paragraphs = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._cross(tag, 1)
        if not self._unseen_from and (tag in self._unseen or is_hidden(tag, attributes)):
            self._unseen_from = self._depth

    def end(self, tag: str) -> None:
        self._cross(tag, -1)
        if self._depth < self._unseen_from:
            self._unseen_from = 0

    def data(self, text: str) -> None:
        if not self._unseen_from:
            self._parts.append(text.replace("\n", " ") if self._paragraphs else text)

    def close(self) -> str:
        return "".join(self._parts)

    def _cross(self, tag: str, step: int) -> None:
        self._depth += step
        if self._depth > MAX_HTML_NESTING:
            raise BadRecordError(
                f"the HTML is nested deeper than the limit of {MAX_HTML_NESTING:,}"
            )
        if tag in BLOCKS:
            self._parts.append("\n")
            self._paragraphs += step * (tag in ("p", "li"))
