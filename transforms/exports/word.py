"""A timeline as a Word report: entries, warnings, and numbered sources."""

import functools
import html
import io
from dataclasses import replace
from typing import Any

from chronoglot.schemas.timelines import Source, Timeline
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.escaping import one_line, site_name, web_link
from chronoglot.transforms.exports.localization import Wording, direction

_STYLES = (
    "Normal",
    "Title",
    "Subtitle",
    "Heading 1",
    "Heading 2",
    "Quote",
    "Caption",
    "Intense Quote",
)


def to_docx(timeline: Timeline) -> bytes:
    wording = Wording(timeline.language)
    report, numbers = _Report(wording), dict[Source, int]()
    report.document.core_properties.title = wording.title(timeline)[:250]
    report.add("Title", wording.title(timeline))
    report.add(
        "Subtitle", facts.overview(timeline, wording) if timeline.entries else wording.say("empty")
    )
    if facts.is_wholly_foreign(timeline):
        report.add("Caption", wording.say("wholly_foreign"))
    if warned := facts.warned_lines(timeline):
        report.add("IntenseQuote", f"⚠ {wording.say('warned', warned)}")
    for entry in timeline.entries:
        report.add("Heading2", " · ".join([wording.date(entry.date), *facts.marks(entry, wording)]))
        if not entry.sentences:
            report.add("Caption", wording.say("no_sentence"))
        for line in entry.sentences:
            cited = [numbers.setdefault(each, len(numbers) + 1) for each in facts.sources_of(line)]
            text = " ".join([line.text, *(f"[{number}]" for number in cited)])
            report.add("Normal", text, facts.text_language(line, timeline.language))
            if line.warning:
                report.add("IntenseQuote", facts.caution(line, wording))
            if not line.is_verbatim:
                report.add("Quote", line.original, line.language)
            missed = wording.say("unreported") * facts.is_missed(line, entry, timeline)
            report.add(
                "Caption", " · ".join(filter(None, [facts.provenance(line, wording), missed]))
            )
    if numbers:
        report.add("Heading1", wording.say("sources"))
    for source, number in numbers.items():
        day = wording.date(source.published) if source.published else ""
        name = facts.source_name(
            replace(source, url="", outlet=source.outlet or site_name(source.url))
        )
        report.add(
            "Normal", " · ".join(filter(None, [f"[{number}] {name}", day, web_link(source.url)]))
        )
    report.add("Caption", wording.say("footer"))
    report.document.save(file := io.BytesIO())
    return file.getvalue()


class _Report:
    def __init__(self, wording: Wording) -> None:
        import docx

        self.document, self._language = docx.Document(io.BytesIO(_template())), wording.language

    def add(self, style: str, text: str, language: str = "") -> None:
        from docx.oxml import parse_xml
        from docx.oxml.ns import nsdecls

        code = html.escape(one_line(language or self._language))
        is_mirrored = direction(language or self._language) == "rtl"
        # As XML, since the library has no way to set a language or a direction.
        paragraph = parse_xml(
            f'<w:p {nsdecls("w")}><w:pPr><w:pStyle w:val="{style}"/>{"<w:bidi/>" * is_mirrored}'
            f"</w:pPr><w:r><w:rPr>{'<w:rtl/>' * is_mirrored}"
            f'<w:lang w:val="{code}" w:bidi="{code}"/>'
            f"</w:rPr><w:t>{html.escape(one_line(text))}</w:t></w:r></w:p>"
        )
        self.document.element.body[-1].addprevious(paragraph)


@functools.cache
def _template() -> bytes:
    """The library's own, less the hundreds of styles that each report would have to pack."""
    import docx
    from docx.shared import Pt, RGBColor

    document: Any = docx.Document()
    styles = document.styles
    for style in [each for each in styles if each.name not in _STYLES]:
        style.delete()
    for unused in styles.element.xpath("w:latentStyles | .//w:link | .//w:pBdr"):
        unused.getparent().remove(unused)
    for part in (document.part, document.part.package):
        for key, link in list(part.rels.items()):
            if link.reltype.endswith(("stylesWithEffects", "thumbnail", "customXml", "numbering")):
                del part.rels[key]
    looks = {"Quote": (10, "555555"), "Caption": (9, "555555"), "Intense Quote": (10, "B3261E")}
    for name, (size, colour) in looks.items():
        font, layout = styles[name].font, styles[name].paragraph_format
        font.size, font.bold, font.color.rgb = (
            Pt(size),
            name == "Intense Quote",
            RGBColor.from_string(colour),
        )
        layout.left_indent, layout.space_before, layout.space_after = Pt(14), Pt(0), Pt(5)
    styles["Normal"].paragraph_format.space_after = Pt(4)
    document.core_properties.author, document.core_properties.comments = "Chronoglot", ""
    document.save(file := io.BytesIO())
    return file.getvalue()
