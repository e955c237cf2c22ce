"""Records from a crawl."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from chronoglot.model.text.addresses import without_credentials
from chronoglot.transforms.readers.decoding import decode_markup
from chronoglot.transforms.readers.faults import (
    MAX_RECORD_SIZE,
    MIB,
    TOO_LARGE,
    BadRecordError,
    DamagedFileError,
    NotAnArticleError,
    quoted,
)
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.records.markup import html_to_text
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.web.html_rows import page_record

_CHARSET = re.compile(r"(?i)charset\s*=\s*[\"']?([\w:.-]+)")
# Some crawlers unpack a page, and keep the header that says it is packed.
_UNPACKED = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!|\?xml|html|head)")


def warc_rows(file: Content, part: Part, fields: Fields) -> Rows:
    """A record for each response. Requests and the crawler's own notes are not records."""
    from warcio.exceptions import ArchiveLoadFailed

    numbers = itertools.count(1)
    try:
        for record in _records(file.binary()):
            if record.rec_type not in ("response", "resource"):
                continue
            url = without_credentials(record.rec_headers.get_header("WARC-Target-URI", ""))
            position = f"response {next(numbers)} ({url[:200]})"
            try:
                page = _page(record, file)
                html_to_text(page)  # For its limits.
                fetched = record.rec_headers.get_header("WARC-Date", "")
                yield position, Extracted(page_record(page, part, url), fetched=fetched)
            except BadRecordError as error:
                yield position, error
    except (ArchiveLoadFailed, AttributeError, ValueError) as error:
        raise DamagedFileError(f"it is truncated or not sound WARC ({quoted(error)})") from error


def _records(stream: BinaryIO) -> Iterator[Any]:
    """warcio ends without a word where the file breaks off in a record's headers."""
    from warcio.archiveiterator import ArchiveIterator

    records = ArchiveIterator(counted := _Counted(stream))
    for record in records:
        if not record.rec_headers.get_header("Content-Length", "").isdigit():
            raise DamagedFileError("it is truncated")
        yield record
        _read_to_its_end(record)
    if counted.size > records.offset:
        raise DamagedFileError("it is truncated")


class _Counted:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.size = stream, 0

    def read(self, size: int = -1) -> bytes:
        self.size += len(chunk := self._stream.read(size))
        return chunk

    def tell(self) -> int:
        return self.size


def _read_to_its_end(record: Any) -> None:
    while record.raw_stream.read(MIB):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise DamagedFileError("it is truncated")


def _page(record: Any, file: Content) -> str:
    from warcio.bufferedreaders import ChunkedDataReader

    http = record.http_headers
    headers = http or record.rec_headers
    is_chunked = "chunked" in headers.get_header("Transfer-Encoding", "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    content: bytes = stream.read(MAX_RECORD_SIZE + 1)
    _read_to_its_end(record)
    kind = headers.get_header("Content-Type", "text/html")
    if http and http.get_statuscode() != "200":
        raise NotAnArticleError(f"the server answered {quoted(http.statusline)}")
    if "html" not in kind.lower():
        raise NotAnArticleError(f"it is {quoted(kind)}, not a page")
    if record.rec_headers.get_header("WARC-Truncated"):
        raise BadRecordError("the crawler stored only the start of the page")
    if (packing := headers.get_header("Content-Encoding")) and not _UNPACKED.match(content):
        content = _unpacked(content, packing)
        file.allowance.spend(len(content))
    if len(content) > MAX_RECORD_SIZE:
        raise BadRecordError(TOO_LARGE)
    return decode_markup(content, declared="".join(_CHARSET.findall(kind)[:1]))


def _unpacked(content: bytes, packing: str) -> bytes:
    import urllib3

    headers = {"Content-Encoding": packing}
    response = urllib3.HTTPResponse(io.BytesIO(content), headers, preload_content=False)
    try:
        return response.read(MAX_RECORD_SIZE + 1, decode_content=True)
    except urllib3.exceptions.HTTPError as error:
        raise BadRecordError(f"the page is not sound {quoted(packing)}") from error
