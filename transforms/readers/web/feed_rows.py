"""Records from XML: RSS and Atom, or Factiva's export."""

import io
import itertools
import re
from typing import Any

from chronoglot.transforms.readers.databases import factiva
from chronoglot.transforms.readers.decoding import decode_markup
from chronoglot.transforms.readers.faults import MAX_FILE_SIZE, BadRecordError, DamagedFileError
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.records.markup import check_xml_nesting
from chronoglot.transforms.readers.streams import Content

_ENTITY = re.compile(r"<!ENTITY[^>]*>")
_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")
_ITEM = re.compile(r"(?i)<(?:atom:|rss:)?(?:item|entry)(?=[\s>])")
_END_OF_ITEM = re.compile(r"(?i)</(?:atom:|rss:)?(?:item|entry)\s*>")
_END_OF_FEED = re.compile(r"(?i)</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_UNPARSED = re.compile(r"<!\[CDATA\[|<!--")
# A section that opens inside another shows that the first was cut off.
_NEXT_SECTION = re.compile(r"</\w[\w:]*>\s*<[\w:]+>\s*<!\[CDATA\[")


def feed_rows(file: Content, part: Part, fields: Fields) -> Rows:
    text = _DECLARATION.sub("", decode_markup(file.whole(), file.given_encoding))
    if max(map(len, _ENTITY.findall(text)), default=0) * text.count("&") > MAX_FILE_SIZE:
        raise DamagedFileError("its entities may unpack to more than the limit on its size")
    if factiva.is_factiva_xml(text):
        return factiva.xml_rows(text)
    return _items(text)


def _items(text: str) -> Rows:
    """An item that is never closed would swallow those after it, so it is taken out first."""
    import feedparser

    starts = [found.start() for found in _ITEM.finditer(text)]
    items = [text[start:end] for start, end in itertools.pairwise([*starts, len(text)])]
    is_whole = bool(_END_OF_FEED.search(text, starts[-1] if starts else 0))
    items = items if is_whole or not items or _END_OF_ITEM.search(items[-1]) else items[:-1]
    sound = list(map(_if_sound, items))
    content = "".join([text[: starts[0]] if starts else text, *sound, _closing(text)]).encode()
    check_xml_nesting(content)
    # As a stream: feedparser would take text for an address, or the name of a file.
    feed = feedparser.parse(
        io.BytesIO(content),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    if not feed.get("version"):
        raise DamagedFileError("it is not an RSS or Atom feed, nor Factiva's XML")
    entries = iter(feed.entries)
    for number, item in enumerate(sound, 1):
        entry = next(entries, None) if item else None
        fault = BadRecordError("a tag, a comment or a CDATA section in it is never closed")
        yield f"item {number}", fault if entry is None else _record(entry, feed.feed)
    for number, entry in enumerate(entries, len(sound) + 1):  # Under a prefix of their own.
        yield f"item {number}", _record(entry, feed.feed)
    if not is_whole:
        raise DamagedFileError("it is truncated")


def _if_sound(item: str) -> str:
    """The item up to its end tag, or nothing."""
    at = 0
    while opening := _UNPARSED.search(item, at):
        if end := _END_OF_ITEM.search(item, at, opening.start()):
            return item[: end.end()]
        at = item.find("-->" if opening[0] == "<!--" else "]]>", opening.end())
        if at < 0 or _NEXT_SECTION.search(item, opening.end(), at):
            return ""
    end = _END_OF_ITEM.search(item, at)
    return item[: end.end()] if end else ""


def _closing(text: str) -> str:
    """The end tags of what is open at the first item."""
    head = _ITEM.split(text, 1)[0] if _ITEM.search(text) else ""
    opened = re.findall(r"<((?:\w+:)?(?:rss|feed|RDF|channel))[\s>]", head)
    return "".join(f"</{name}>" for name in reversed(opened) if f"</{name}" not in head)


def _record(item: Any, feed: Any) -> Extracted:
    return Extracted(
        id=item.get("id", ""),
        title=item.get("title", ""),
        date=item.get("published") or dict(item).get("updated", ""),
        revised=dict(item).get("updated", ""),
        url=item.get("link", ""),
        text=max((each.get("value", "") for each in item.get("content") or [{}]), key=len),
        summary=item.get("summary", ""),
        outlet=item.get("source", {}).get("title") or feed.get("title", ""),
    )
