"""A timeline as a Word report: the brief, the chart, each day, and numbered sources."""

import datetime as dt
import io

from chronoglot.schemas.site import Stamp
from chronoglot.schemas.timelines import Entry, Source, Timeline, TimelineSentence
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.brief import Brief, Line
from chronoglot.transforms.exports.escaping import one_line, site_name, web_link
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.word_chart import add_chart
from chronoglot.transforms.exports.word_document import Run, WordDocument


def to_docx(timeline: Timeline, built: Stamp | None = None) -> bytes:
    wording = Wording(timeline.language)
    time = built.time if built else dt.datetime.now(dt.UTC)
    report, numbers = (
        WordDocument(wording.title(timeline), wording.language, time),
        dict[Source, int](),
    )
    brief = Brief.of(timeline, wording)
    _add_opening(report, timeline, brief, wording, built.night if built else time.date())
    _add_brief(report, timeline, brief, wording)
    add_chart(report, timeline, wording)
    if timeline.entries and not brief.phases:
        report.add("Heading1", wording.say("day_by_day"))
    for entry in timeline.entries:
        if phase := brief.phases.get(entry.date):
            report.add("Heading1", phase.name, language=timeline.language)
            report.add("Note", wording.span(phase.start, phase.end), keep=True)
        _add_day(report, entry, timeline, wording, numbers)
    if numbers:
        report.add("Heading1", wording.say("sources"))
    for source, number in numbers.items():
        label = Run(f"[{number}]", bookmark=f"source{number}")
        report.add("Source", label, Run.TAB, *_citation(source, wording))
    report.add("Colophon", wording.say("footer"))
    report.save(file := io.BytesIO())
    return file.getvalue()


def _add_opening(
    report: WordDocument, timeline: Timeline, brief: Brief, wording: Wording, day: dt.date
) -> None:
    report.add("Title", wording.title(timeline))
    if entries := timeline.entries:
        report.add("Subtitle", wording.span(entries[0].date, entries[-1].date))
    report.add("Note", f"{brief.basis} · {wording.say('built', time=wording.date(day))}")
    if facts.is_wholly_foreign(timeline):
        report.add("Note", wording.say("wholly_foreign"))
    if warned := facts.warned_lines(timeline):
        report.add("Warning", f"⚠ {wording.say('warned', warned)}")


def _add_brief(report: WordDocument, timeline: Timeline, brief: Brief, wording: Wording) -> None:
    def add_lines(heading: str, lines: list[Line]) -> None:
        if lines:
            report.add("Heading1", heading)
        for day, line in lines:
            text = Run(line.text, facts.text_language(line, timeline.language))
            caution = [Run(f" {facts.caution(line, wording)}", style="Caution")] * bool(
                line.warning
            )
            date = Run(wording.date(day, "medium"), link=f"#{_bookmark(day)}")
            report.add("Brief", date, Run.TAB, text, *caution)

    add_lines(wording.say("in_brief", len(brief.key_events)), brief.key_events)
    if brief.phases:
        report.add("Heading1", wording.say("phases"))
    for day, phase in brief.phases.items():
        span = Run(wording.span(phase.start, phase.end), link=f"#{_bookmark(day)}")
        report.add("Phase", Run(f"{phase.name} · ", timeline.language), span)
    add_lines(wording.say("unreported"), brief.unreported)


def _bookmark(day: dt.date) -> str:
    return f"day{day.toordinal()}"


def _add_day(
    report: WordDocument,
    entry: Entry,
    timeline: Timeline,
    wording: Wording,
    numbers: dict[Source, int],
) -> None:
    marks = [Run(f" · {each}", style="Mark") for each in facts.marks(entry, wording)]
    report.add("Heading2", Run(wording.date(entry.date), bookmark=_bookmark(entry.date)), *marks)
    if not entry.sentences:
        report.add("Note", wording.say("no_sentence"))
    for line in entry.sentences:
        cited = [numbers.setdefault(each, len(numbers) + 1) for each in facts.sources_of(line)]
        language = facts.text_language(line, timeline.language)
        missed = wording.say("unreported") * facts.is_missed(line, entry, timeline)
        below = {
            "Warning": (facts.caution(line, wording), ""),
            "Quote": (line.original * (not line.is_verbatim), line.language),
            "Note": (" · ".join(filter(None, [_how(line, wording), missed])), ""),
        }
        styles = [style for style, (text, _) in below.items() if text]
        citations = (Run(f" [{n}]", link=f"#source{n}") for n in cited)
        report.add("Normal", line.text, *citations, language=language, keep=bool(styles))
        for style in styles:
            report.add(style, below[style][0], language=below[style][1], keep=style != styles[-1])


def _how(line: TimelineSentence, wording: Wording) -> str:
    """That a line is as it was written in the reader's language goes without saying."""
    is_plain = line.language == wording.reader and not (line.edited or line.generated)
    return "" if is_plain and not line.translator else facts.provenance(line, wording)


def _citation(source: Source, wording: Wording) -> list[Run]:
    """An article's id stands only where nothing else names it."""
    url = web_link(source.url)
    outlet, headline = one_line(source.outlet) or site_name(url), one_line(source.headline)
    parts = [
        Run(f"“{headline}”" * bool(headline), language=source.language),
        Run(outlet or one_line(source.article_id) * (not headline)),
        Run(wording.date(source.published) if source.published else ""),
        Run(url, link=url, language="en"),
    ]
    return [run for part in parts if part.text for run in (Run(" · "), part)][1:]
