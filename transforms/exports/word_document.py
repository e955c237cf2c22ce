"""A Word file's styles, links, page numbers and properties."""

import datetime as dt
import functools
import html
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar

from chronoglot.transforms.exports.escaping import one_line
from chronoglot.transforms.exports.localization import direction

_INK, _SOFT, _BLUE, _RED = "1F2328", "5C636B", "1D5C96", "B3261E"
# Size, colour, whether it is bold, and the points before it, after it and to its side.
_PARAGRAPHS = {
    "Normal": (11, _INK, False, 4, 2, 0),
    "Title": (22, _INK, True, 0, 2, 0),
    "Subtitle": (13, _SOFT, False, 0, 4, 0),
    "Heading 1": (14, _INK, True, 14, 4, 0),
    "Heading 2": (12, _BLUE, True, 14, 0, 0),
    "Brief": (10, _INK, False, 0, 3, 74),
    "Phase": (10, _INK, False, 0, 2, 0),
    "Label": (8, _SOFT, False, 3, 0, 0),
    "Picture": (1, _INK, False, 0, 0, 0),
    "Quote": (9.5, _SOFT, False, 0, 2, 14),
    "Note": (9, _SOFT, False, 0, 3, 0),
    "Warning": (9.5, _RED, True, 0, 2, 0),
    "Source": (9, _INK, False, 0, 3, 26),
    "Colophon": (9, _SOFT, False, 18, 0, 0),
    "Footer": (8.5, _SOFT, False, 0, 0, 0),
}
_CHARACTERS = {"Mark": (9, _SOFT), "Hyperlink": (9, _BLUE), "Caution": (9, _RED)}
_PAGE_CM, _MARGIN_CM, _TWIPS_IN_A_CM = 21, 2.4, 567
_TEXT_CM = _PAGE_CM - 2 * _MARGIN_CM
_UNUSED_PARTS = ("stylesWithEffects", "thumbnail", "customXml", "numbering", "extended-properties")
_PAGE_NUMBERS = (
    '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    '<w:r><w:t xml:space="preserve"> / </w:t></w:r>'
    '<w:fldSimple w:instr="NUMPAGES"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
)


@dataclass(frozen=True)
class Run:
    TAB: ClassVar["Run"]

    text: str
    language: str = ""
    style: str = ""
    link: str = ""
    """A web address, or "#" and a bookmark."""
    bookmark: str = ""


Run.TAB = Run("\t")


class WordDocument:
    """Paragraphs are written as XML, since the library cannot set a language or a direction."""

    def __init__(self, title: str, language: str, time: dt.datetime) -> None:
        import docx

        self._document: Any = docx.Document(io.BytesIO(_template()))
        self._language, self._bookmarks = language, 0
        properties = self._document.core_properties
        properties.title, properties.language = title[:250], language
        properties.created = properties.modified = time
        footer = self._document.sections[0].footer.paragraphs[0]._p
        runs = self._run(Run(f"{title[:100]} · "), language) + _PAGE_NUMBERS
        footer.getparent().replace(footer, self._paragraph("Footer", runs, language, keep=False))

    def add(
        self,
        style: str,
        *runs: str | Run,
        language: str = "",
        keep: bool = False,
        tabs: Sequence[float] = (),
    ) -> None:
        """With `keep`, it stays on one page with the next. `tabs` centre, by shares of a line."""
        language = language or self._language
        content = "".join(self._run(Run(r) if isinstance(r, str) else r, language) for r in runs)
        paragraph = self._paragraph(style, content, language, keep, tabs)
        self._document.element.body[-1].addprevious(paragraph)

    def add_picture(self, png: bytes, description: str) -> None:
        """As wide as the text, and on one page with what follows."""
        from docx.shared import Cm

        paragraph = self._document.add_paragraph(style="Picture")
        paragraph.paragraph_format.keep_with_next = True
        picture = paragraph.add_run().add_picture(io.BytesIO(png), Cm(_TEXT_CM))
        picture._inline.docPr.set("descr", one_line(description))

    def save(self, file: BinaryIO) -> None:
        self._document.save(file)

    def _paragraph(
        self, style: str, runs: str, language: str, keep: bool, tabs: Sequence[float] = ()
    ) -> Any:
        from docx.oxml import parse_xml
        from docx.oxml.ns import nsdecls

        places = (round(share * _TEXT_CM * _TWIPS_IN_A_CM) for share in tabs)
        stops = "".join(f'<w:tab w:val="center" w:pos="{place}"/>' for place in places)
        layout = "<w:keepNext/>" * keep + f"<w:tabs>{stops}</w:tabs>" * bool(stops)
        layout += "<w:bidi/>" * (direction(language) == "rtl")
        properties = f'<w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>'
        return parse_xml(f"<w:p {nsdecls('w', 'r')}>{properties}{runs}</w:p>")

    def _run(self, run: Run, language: str) -> str:
        from docx.opc.constants import RELATIONSHIP_TYPE

        if run is Run.TAB:
            return "<w:r><w:tab/></w:r>"
        language, style = run.language or language, "Hyperlink" if run.link else run.style
        code = html.escape(one_line(language))
        looks = f'<w:rStyle w:val="{style}"/>' * bool(style)
        looks += "<w:rtl/>" * (direction(language) == "rtl")
        looks += f'<w:lang w:val="{code}" w:eastAsia="{code}" w:bidi="{code}"/>'
        text = html.escape(_padded(run.text))
        xml = f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
        if run.bookmark:
            self._bookmarks += 1
            place = f'w:id="{self._bookmarks}"'
            return (
                f'<w:bookmarkStart {place} w:name="{run.bookmark}"/>{xml}<w:bookmarkEnd {place}/>'
            )
        if run.link.startswith("#"):
            return f'<w:hyperlink w:anchor="{run.link[1:]}">{xml}</w:hyperlink>'
        if run.link:
            name = self._document.part.relate_to(run.link, RELATIONSHIP_TYPE.HYPERLINK, True)
            return f'<w:hyperlink r:id="{name}">{xml}</w:hyperlink>'
        return xml


def _padded(text: str) -> str:
    """As one line, but with the space that parts it from its neighbours."""
    return " " * text.startswith(" ") + one_line(text) + " " * text.endswith(" ")


@functools.cache
def _template() -> bytes:
    """The library's own, less the hundreds of styles that each report would have to pack."""
    import docx
    from docx.shared import Cm

    document: Any = docx.Document()
    _set_styles(document.styles)
    for part in (document.part, document.part.package):
        for key, link in list(part.rels.items()):
            if link.reltype.endswith(_UNUSED_PARTS):
                del part.rels[key]
    # With the library's value, Word opens the file in its compatibility mode.
    for mode in document.settings.element.xpath('.//*[@w:name="compatibilityMode"]'):
        mode.set(docx.oxml.ns.qn("w:val"), "15")
    page = document.sections[0]
    page.page_width, page.page_height = Cm(_PAGE_CM), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN_CM)
    page.footer.is_linked_to_previous = False
    properties = document.core_properties
    properties.author, properties.last_modified_by, properties.comments = *["Chronoglot"] * 2, ""
    document.save(file := io.BytesIO())
    return file.getvalue()


def _set_styles(styles: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    for unused in [each for each in styles if each.name not in _PARAGRAPHS]:
        unused.delete()
    for unused in styles.element.xpath("w:latentStyles | .//w:link | .//w:pBdr | w:style/w:rPr"):
        unused.getparent().remove(unused)

    def styled(name: str, kind: object, size: float, colour: str, is_bold: bool) -> Any:
        style = styles[name] if name in styles else styles.add_style(name, kind)
        font = style.font
        font.name, font.size, font.color.rgb = "Calibri", Pt(size), RGBColor.from_string(colour)
        font.bold = font.cs_bold = is_bold
        # Arabic and Hebrew have a size of their own.
        own = font.element.rPr.sz
        own.addnext(own.makeelement(f"{own.tag}Cs", own.attrib))
        return style

    for name, (size, colour, is_bold, before, after, indent) in _PARAGRAPHS.items():
        layout = styled(name, WD_STYLE_TYPE.PARAGRAPH, size, colour, is_bold).paragraph_format
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.left_indent, layout.line_spacing, layout.keep_together = Pt(indent), 1.08, True
    for name in ("Source", "Brief"):
        styles[name].paragraph_format.first_line_indent = -Pt(_PARAGRAPHS[name][-1])
    for name, (size, colour) in _CHARACTERS.items():
        styled(name, WD_STYLE_TYPE.CHARACTER, size, colour, is_bold=False)
