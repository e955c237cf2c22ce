"""Records from saved pages, crawls and feeds. Nothing here fetches anything."""

import io
import itertools
import re
from typing import Any

from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.databases.exports import export_of, export_rows
from chronoglot.transforms.readers.faults import (
    MAX_FILE_SIZE,
    MAX_RECORD_SIZE,
    MIB,
    TOO_LARGE,
    BadRecordError,
    DamagedFileError,
    NotAnArticleError,
    quoted,
)
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.records.markup import check_xml_nesting, html_to_text
from chronoglot.transforms.readers.streams import Content

_DATES = {
    "original_date": True,
    # An extensive search would settle for any year or day in the text.
    "extensive_search": False,
    "min_date": "1900-01-01",
    "max_date": "2200-12-31",
}
_ENTITY = re.compile(rb"<!ENTITY[^>]*>")
_WHOLE_FEED = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def html_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    from trafilatura.utils import decode_file

    page = (
        decode_file(file.whole())
        if encoding == ReadOptions.encoding
        else file.whole().decode(encoding)
    )
    try:
        lines = html_to_text(page).splitlines()
        if export := export_of("\n".join(lines)):
            yield from export_rows(export, lines, is_wrapped=False)
        else:
            yield WHOLE_FILE, _article(page) | {"id": part.id}
    except BadRecordError as error:
        yield WHOLE_FILE, error


def warc_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    """A record for each response. Requests and the crawler's own notes are not records."""
    from trafilatura.utils import decode_file
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    numbers = itertools.count(1)
    try:
        for record in ArchiveIterator(file.binary()):
            if record.rec_type not in ("response", "resource"):
                continue
            url = record.rec_headers.get_header("WARC-Target-URI", "")
            position = f"response {next(numbers)} ({url[:200]})"
            try:
                page = decode_file(_page(record))
                html_to_text(page)  # For its limits.
                yield position, _article(page, url) | {"url": url}
            except BadRecordError as error:
                yield position, error
    except (ArchiveLoadFailed, AttributeError, ValueError) as error:
        raise DamagedFileError(f"it is not sound WARC ({quoted(error)})") from error


def _page(record: Any) -> bytes:
    http = record.http_headers
    kind = (http or record.rec_headers).get_header("Content-Type", "text/html")
    if http and http.get_statuscode() != "200":
        raise NotAnArticleError(f"the server answered {quoted(http.statusline)}")
    if "html" not in kind.lower():
        raise NotAnArticleError(f"it is {quoted(kind)}, not a page")
    content: bytes = record.content_stream().read(MAX_RECORD_SIZE + 1)
    if len(content) > MAX_RECORD_SIZE:
        raise BadRecordError(TOO_LARGE)
    record.raw_stream.read(MIB)
    if getattr(record.raw_stream, "limit", 0):
        raise DamagedFileError("it is truncated")
    return content


def _article(page: str, url: str | None = None) -> dict[str, str]:
    import trafilatura

    if len(page) > MAX_RECORD_SIZE:
        raise BadRecordError(TOO_LARGE)
    found: Any = trafilatura.bare_extraction(
        page, url, with_metadata=True, include_comments=False, date_extraction_params=_DATES
    )
    if not found or not found.text:
        raise BadRecordError("the page has no article")
    fields = {"title": found.title, "date": found.date, "url": found.url, "outlet": found.sitename}
    return {name: value for name, value in fields.items() if value} | {"text": found.text}


def feed_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    import feedparser

    content = file.whole()
    plain = content.replace(b"\0", b"")
    if max(map(len, _ENTITY.findall(plain)), default=0) * plain.count(b"&") > MAX_FILE_SIZE:
        raise DamagedFileError("its entities may unpack to more than the limit on its size")
    check_xml_nesting(content)
    # As a stream: feedparser would take text for an address, or the name of a file.
    feed = feedparser.parse(io.BytesIO(content), resolve_relative_uris=False, sanitize_html=False)
    if not feed.get("version"):
        raise DamagedFileError("it is not an RSS or Atom feed")
    is_whole = bool(_WHOLE_FEED.search(plain))
    whole_items = len(re.findall(rb"</(?:\w+:)?(?:item|entry)\s*>", plain))
    for number, item in enumerate(feed.entries[: None if is_whole else whole_items], 1):
        content_of_item = item.get("content") or [{}]
        yield (
            f"item {number}",
            {
                "id": item.get("id", ""),
                "title": item.get("title", ""),
                "date": item.get("published") or dict(item).get("updated", ""),
                "url": item.get("link", ""),
                "text": max((each.get("value", "") for each in content_of_item), key=len),
                "summary": item.get("summary", ""),
                "outlet": item.get("source", {}).get("title") or feed.feed.get("title", ""),
            },
        )
    if not is_whole:
        raise DamagedFileError("it is truncated")
