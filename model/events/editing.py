"""Putting an editor's own lines and corrections into a finished timeline."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from chronoglot.schemas.articles import Document
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Entry, Timeline, TimelineSentence


def drops_found(document: Document, edits: Iterable[Edit]) -> Iterator[Edit]:
    """The edits that drop a line or an article which this document has."""
    for edit in edits:
        lines = (each.original or each.text for each in document.sentences)
        if edit.kind == "drop" and any(edit.fits(line, document.id) for line in lines):
            yield edit


def with_edits(
    timeline: Timeline,
    request: TimelineRequest,
    articles: Mapping[dt.date, Mapping[str, int]],
    found: Collection[str],
) -> Timeline:
    """`found` are the labels of the drops whose line is in the input."""
    edits, applied = request.edits_of(timeline.topic), set()
    entries = {entry.date: entry for entry in timeline.entries}
    least = min((entry.score for entry in timeline.entries), default=0.0)
    for day in edits.pinned_days:
        empty = Entry(date=day, score=least, sentences=(), articles=articles.get(day, {}))
        pins = [edit for edit in edits.of_kind("pin") if edit.date == day]
        own = [_written(edit, timeline.language) for edit in pins if edit.text]
        entry = entries.get(day, empty)
        lines, cut = (*own, *entry.sentences), max(len(own), request.sentences)
        entries[day] = replace(
            entry, sentences=lines[:cut], more=lines[cut:] + entry.more, pinned=True
        )
        applied |= {
            edit.label
            for edit in pins
            if any(not edit.names_a_line or edit.fits(s.original, s.article_id) for s in lines)
        }

    def corrected(line: TimelineSentence, day: dt.date) -> TimelineSentence:
        for edit in edits.of_kind("correct"):
            if edit.fits(line.original, line.article_id, day):
                applied.add(edit.label)
                line = replace(line, text=edit.text, warning="", edited="corrected")
        return line

    finished = tuple(
        replace(
            entry,
            sentences=tuple(corrected(line, day) for line in entry.sentences),
            more=tuple(corrected(line, day) for line in entry.more),
        )
        for day, entry in sorted(entries.items())
    )
    for edit in edits.of_kind("drop"):
        if edit.label in found if edit.names_a_line else edit.date in articles:
            applied.add(edit.label)
    return replace(timeline, entries=finished, edits=tuple(sorted(applied)))


def _written(edit: Edit, language: str) -> TimelineSentence:
    return TimelineSentence(
        text=edit.text,
        original=edit.text,
        language=language,
        article_id="",
        published=None,
        url=edit.url,
        edited="written",
    )
