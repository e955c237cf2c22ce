"""Records from text, Word and RTF files: one article, or a database's export of many."""

import itertools
import re
from typing import Any

from chronoglot.transforms.readers.databases.exports import export_of, export_rows
from chronoglot.transforms.readers.faults import (
    MAX_HTML_NESTING,
    MAX_RECORD_SIZE,
    MIB,
    DamagedFileError,
    UndecodableError,
)
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.readers.records.days import is_a_date_line
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import (
    Content,
    bounded_lines,
    check_archive,
    is_undecodable,
)

_HEAD_LINES, _LONGEST_TITLE = 6, 200
_RTF_GROUP = re.compile(r"\\[\\{}]|[{}]")
_RTF_PICTURE = re.compile(r"[0-9a-fA-F\r\n]{2000,}")


def text_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    stream = file.text(encoding)
    text = stream.read(MAX_RECORD_SIZE + 1)
    if export := export_of(text):
        rest = (line or "" for line in bounded_lines(stream))
        lines = itertools.chain((text + stream.readline(MIB)).splitlines(), rest)
        for position, record in export_rows(export, lines):
            is_garbled = isinstance(record, dict) and any(map(is_undecodable, record.values()))
            yield position, UndecodableError(encoding) if is_garbled else record
    else:
        record = {"id": part.id, "text": text}
        yield WHOLE_FILE, UndecodableError(encoding) if is_undecodable(text) else record


def docx_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    import docx
    from docx.oxml.ns import qn

    check_archive(file.raw, part.size)
    try:
        body = docx.Document(file.raw).element.body
    except (LookupError, ValueError, SyntaxError, AttributeError) as error:
        raise DamagedFileError(f"it is not a sound Word file ({error})") from error
    # By runs, to take in tables and tracked insertions. A text box comes twice, and is left out.
    paragraphs = body.xpath(".//w:p[not(ancestor::w:txbxContent)]")
    texts = (
        "".join(run.text for run in each.iter(qn("w:r")) if _is_own(run, each))
        for each in paragraphs
    )
    return paragraph_rows(list(texts), part)


def _is_own(run: Any, paragraph: Any) -> bool:
    return next(run.iterancestors(paragraph.tag)) is paragraph


def rtf_rows(file: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    from striprtf.striprtf import rtf_to_text

    # RTF names its own code page, and writes all else in ASCII.
    source = _RTF_PICTURE.sub("", file.whole().decode("cp1252", "replace"))
    if "{\\rtf" not in source[:20]:
        raise DamagedFileError("it is not RTF")
    steps = ({"{": 1, "}": -1}.get(mark, 0) for mark in _RTF_GROUP.findall(source))
    depths = list(itertools.accumulate(steps))
    if max(depths) > MAX_HTML_NESTING:
        raise DamagedFileError(f"it is nested deeper than the limit of {MAX_HTML_NESTING:,}")
    try:
        text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    except (LookupError, ValueError) as error:
        raise DamagedFileError(f"it is not sound RTF ({error})") from error
    # A character beyond 16 bits is written as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    rows = list(paragraph_rows([line.strip("|") for line in text.splitlines()], part))
    yield from rows[:-1] if depths[-1] > 0 else rows
    if depths[-1] > 0:
        raise DamagedFileError("it is truncated")


def paragraph_rows(paragraphs: list[str], part: Part) -> Rows:
    """A document of one article may open with its headline, and have its date on a line."""
    if export := export_of("\n".join(paragraphs)):
        return export_rows(export, (f"{each}\n" for each in paragraphs), is_wrapped=False)
    lines = list(filter(None, map(str.strip, paragraphs)))
    record = {"id": part.id}
    if dated := next(filter(is_a_date_line, lines[:_HEAD_LINES]), None):
        record["date"] = dated
        lines.remove(dated)
    if len(lines) > 1 and len(lines[0]) < _LONGEST_TITLE and not lines[0].endswith((".", "。")):
        record["title"] = lines.pop(0)
    return iter([(WHOLE_FILE, record | {"text": "\n".join(lines)})])
