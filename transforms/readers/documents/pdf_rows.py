"""Records from the text layer of a PDF."""

import contextlib
import re
import threading
import zlib
from collections.abc import Iterator
from typing import Any

from chronoglot.transforms.readers.allowance import Allowance
from chronoglot.transforms.readers.documents.paragraphs import paragraph_rows
from chronoglot.transforms.readers.documents.pdf_layout import Line, Page, paragraphs_of
from chronoglot.transforms.readers.faults import (
    MAX_PDF_PAGES,
    MAX_RECORD_SIZE,
    MIB,
    BadRecordError,
    DamagedFileError,
)
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.streams import Content

_SCANNED = "a scan with no text layer. Run it through OCR first"
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
# Fewer characters than this are a stamp or a caption on a picture.
_FEWEST_CHARACTERS = 100
_BYTES_OF_A_ROW = 200
# PDFium may be in only one thread at a time.
_LOCK = threading.Lock()


def pdf_rows(file: Content, part: Part, fields: Fields) -> Rows:
    content = file.whole()
    if b"%PDF-" not in content[:1024]:
        raise DamagedFileError("it is not a PDF")
    # PDFium would mend the file, and give whichever pages are left.
    if b"%%EOF" not in content[-2048:]:
        raise DamagedFileError("it is truncated")
    _check_streams(content, file.allowance)
    with _LOCK:
        pages = _pages(content, file.allowance)
    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    if scanned and not any(page.lines for page in pages if not page.is_scanned):
        raise BadRecordError(f"the PDF is {_SCANNED}")
    yield from ((f"page {number}", BadRecordError(f"the page is {_SCANNED}")) for number in scanned)
    paragraphs, address = paragraphs_of(pages)
    if not paragraphs:
        raise BadRecordError("the PDF has no text layer. If it is a scan, run it through OCR first")
    yield from paragraph_rows(paragraphs, Extracted(id=part.id, url=address))


def _check_streams(content: bytes, allowance: Allowance) -> None:
    """PDFium unpacks a stream whole, and makes an object for every few bytes of a page."""
    view = memoryview(content)
    for found in _STREAM.finditer(content):
        head = content[max(0, found.start() - 1000) : found.start()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image", head):  # Never unpacked.
            continue
        unpacker, size, at = zlib.decompressobj(), 0, found.end()
        with contextlib.suppress(zlib.error):
            while not unpacker.eof and at < len(content):
                allowance.spend(more := len(unpacker.decompress(view[at : (at := at + 4096)])) + 1)
                if (size := size + more) > MAX_RECORD_SIZE and b"/Length1" not in head:
                    limit = f"the limit of {MAX_RECORD_SIZE // MIB} MiB"
                    raise DamagedFileError(f"a page unpacks to more than {limit}")
        allowance.spend(0, size // _BYTES_OF_A_ROW)


def _pages(content: bytes, allowance: Allowance) -> list[Page]:
    import pypdfium2 as pdfium

    try:
        with contextlib.closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PDF_PAGES:
                raise DamagedFileError(f"it has more than the limit of {MAX_PDF_PAGES:,} pages")
            return [_page(document[number], allowance) for number in range(len(document))]
    except pdfium.PdfiumError as error:
        is_locked = "password" in str(error).lower()
        cause = "it is protected by a password" if is_locked else f"it is not a sound PDF ({error})"
        raise DamagedFileError(cause) from error


def _page(page: Any, allowance: Allowance) -> Page:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with contextlib.closing(page), contextlib.closing(page.get_textpage()) as text:
        lines = list(_lines(text))
        allowance.spend(0, len(lines))  # Pages may share one stream.
        left, bottom, right, top = page.get_bbox()
        is_bare = sum(len(line.text) for line in lines) < _FEWEST_CHARACTERS
        boxes = (
            [each.get_bounds() for each in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
            if is_bare
            else []
        )
        covered = sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes)
        is_scanned = covered > (right - left) * (top - bottom) / 2 or bool(boxes and not lines)
        return Page(lines, bottom, top, is_scanned)


def _lines(text: Any) -> Iterator[Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex as index_of

    whole, shift = text.get_text_range(errors="replace"), 0
    # PDFium puts U+FFFE for a hyphen that ends a line, and runs on into the next.
    for found in re.finditer(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?(\ufffe?)", whole):
        start = found.start() + shift
        shift += len(found[0].encode("utf-16-le")) // 2 - len(found[0])
        places = [index_of(text, each) for each in (start, found.end() + shift - 1)]
        first, last = (text.get_charbox(max(0, each), loose=True) for each in places)
        left, right = min(first[0], last[0]), max(first[2], last[2])
        height = max(first[3] - first[1], last[3] - last[1])
        yield Line(found[0].rstrip("\ufffe"), left, right, first[1], height, bool(found[1]))
