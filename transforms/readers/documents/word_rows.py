"""Records from Word, as it reads with all changes accepted and hidden text hidden.

The XML is streamed: as a tree it takes fifteen times its size.
"""

import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from chronoglot.transforms.readers.allowance import member_chunks
from chronoglot.transforms.readers.archives import office_archive
from chronoglot.transforms.readers.databases.layouts import Bold
from chronoglot.transforms.readers.documents.paragraphs import RUBY_FORMULA, paragraph_rows
from chronoglot.transforms.readers.faults import MAX_RECORD_SIZE, TOO_LARGE, DamagedFileError
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.streams import Content

# A text box comes twice, and holds a caption or a quotation from the text.
_UNREAD = frozenset(
    {"del", "moveFrom", "rt", "txbxContent", "Fallback", "rPrChange", "pPrChange", "tabs"}
)
_HIDING = ("vanish", "strike", "dstrike")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")

Switches = dict[str, bool]


def word_rows(file: Content, part: Part, fields: Fields) -> Rows:
    from lxml import etree

    with office_archive(file) as archive:
        try:
            yield from paragraph_rows(_paragraphs(archive), Extracted(id=part.id))
        except (KeyError, etree.XMLSyntaxError) as error:
            raise DamagedFileError(f"it is not a sound Word file ({error})") from error


def _paragraphs(archive: zipfile.ZipFile) -> Iterator[str]:
    from lxml import etree

    links = _tree(archive, "_rels/.rels")
    main = (e.get("Target", "") for e in links if e.get("Type", "").endswith("/officeDocument"))
    name = next(main, "word/document.xml").lstrip("/")
    reader = _Reader(_styles(archive))
    parser = etree.XMLParser(target=reader, resolve_entities=False)
    for chunk in member_chunks(archive, archive.getinfo(name)):
        parser.feed(chunk)
        yield from reader.paragraphs
        reader.paragraphs.clear()
    parser.close()
    yield from reader.paragraphs


def _tree(archive: zipfile.ZipFile, name: str) -> Any:
    from lxml import etree

    if archive.getinfo(name).file_size > MAX_RECORD_SIZE:
        raise DamagedFileError(TOO_LARGE)
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _styles(archive: zipfile.ZipFile) -> dict[str, Switches]:
    """Whether each style, with those that it is based on, hides its text or makes it bold."""
    if "word/styles.xml" not in archive.namelist():
        return {}
    own, bases = {}, {}
    for style in _tree(archive, "word/styles.xml").iterfind("{*}style"):
        name = _value(style.attrib, "styleId")
        own[name] = {
            tag: _value(each.attrib) not in _OFF
            for tag in (*_HIDING, "b")
            for each in style.iterfind(f"{{*}}rPr/{{*}}{tag}")
        }
        bases[name] = "".join(_value(each.attrib) for each in style.iterfind("{*}basedOn"))

    def inherited(name: str, depth: int = 10) -> Switches:
        return inherited(bases[name], depth - 1) | own[name] if depth and name in own else {}

    return {name: inherited(name) for name in own}


def _value(attributes: Mapping[str, str], name: str = "val") -> str:
    return next((value for key, value in attributes.items() if key.endswith(name)), "")


@dataclass
class _Reader:
    """A target for lxml's parser."""

    styles: Mapping[str, Switches]
    paragraphs: list[str] = field(default_factory=list)
    _open: list[str] = field(default_factory=lambda: ["", "", ""])
    _unread_from: int = 0
    _of_paragraph: Switches = field(default_factory=dict)
    _of_run: Switches = field(default_factory=dict)
    _parts: list[str] = field(default_factory=list)
    _formula: list[str] = field(default_factory=list)
    _is_bold: bool = True
    _runs_on: bool = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append(name := tag[tag.find("}") + 1 :])
        if self._unread_from:
            return
        parent, grandparent = self._open[-2], self._open[-3]
        if name == "r":
            self._of_run = dict(self._of_paragraph)
        elif parent == "rPr" and grandparent == "r":
            if name == "rStyle":
                self._of_run |= self.styles.get(_value(attributes), {})
            elif name == "b" or name in _HIDING:
                self._of_run[name] = _value(attributes) not in _OFF
        elif parent == "rPr" and grandparent == "pPr":  # Of the mark that ends the paragraph.
            self._runs_on |= name in ("del", "moveFrom")
        elif name == "del" and parent == "trPr":
            self._unread_from = len(self._open) - 2
        elif name in _UNREAD:
            self._unread_from = len(self._open)
        elif name == "pStyle":
            self._of_paragraph = self.styles.get(_value(attributes), {})
        elif name in _MARKS:
            self._add(_MARKS[name])
        elif name == "fldChar":
            self._add("".join(RUBY_FORMULA.findall("".join(self._formula)[:1000])))
            self._formula = []

    def data(self, text: str) -> None:
        if not self._unread_from and self._open[-1] == "t":
            self._add(text)
        elif not self._unread_from and self._open[-1] == "instrText":
            self._formula.append(text)

    def end(self, tag: str) -> None:
        name = self._open.pop()
        if self._unread_from:
            self._unread_from *= len(self._open) >= self._unread_from
        elif name == "p":
            if not self._runs_on:
                self.close()
            self._of_paragraph, self._runs_on = {}, False

    def close(self) -> None:
        self.paragraphs += map(Bold if self._is_bold else str, "".join(self._parts).splitlines())
        self._parts, self._is_bold = [], True

    def _add(self, text: str) -> None:
        if not any(map(self._of_run.get, _HIDING)):
            self._parts.append(text)
            self._is_bold &= self._of_run.get("b", False) or not text.strip()
