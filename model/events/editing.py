"""Putting an editor's pins, drops and corrections into a timeline's entries."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from chronoglot.model.events.named_lines import NamedLine
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Entry, Event, Source, Timeline, TimelineSentence


def without_dropped_lines(entry: Entry, edits: Edits) -> Entry:
    """A runner-up steps in if the entry would be left with nothing."""

    def kept(lines: Iterable[TimelineSentence]) -> tuple[TimelineSentence, ...]:
        return tuple(s for s in lines if not edits.withholds(s.original, s.article_id, entry.date))

    sentences, more = kept(entry.sentences), kept(entry.more)
    if not sentences:
        sentences, more = more[:1], more[1:]
    return replace(entry, sentences=sentences, more=more)


def without_dropped_headlines(timeline: Timeline, edits: Edits) -> Timeline:
    """Blanks each headline that is a dropped line, or a dropped article's."""

    def blanked(source: Source) -> Source:
        is_dropped = edits.naming("drop", source.headline, source.article_id)
        return replace(source, headline="") if is_dropped else source

    def event(each: Event) -> Event:
        reports = tuple(map(blanked, each.reports))
        return replace(each, first=each.first and blanked(each.first), reports=reports)

    def line(each: TimelineSentence) -> TimelineSentence:
        return replace(
            each,
            headline=blanked(each.source).headline,
            sources=tuple(map(blanked, each.sources)),
            event=each.event and event(each.event),
        )

    def entry(each: Entry) -> Entry:
        sentences, more = tuple(map(line, each.sentences)), tuple(map(line, each.more))
        return replace(each, sentences=sentences, more=more)

    entries, spares = tuple(map(entry, timeline.entries)), tuple(map(entry, timeline.spares))
    return replace(timeline, entries=entries, spares=spares)


def corrections_shown(entry: Entry, edits: Edits) -> set[Edit]:
    """Those that name one of its lines."""
    lines = (*entry.sentences, *entry.more)
    return {edit for line in lines if (edit := correction_of(line, entry.date, edits))}


def edit_entry(
    entry: Entry, edits: Edits, request: TimelineRequest, missing: Sequence[TimelineSentence]
) -> tuple[Entry, set[Edit]]:
    """The entry as its reader sees it, and the pins and corrections that show in it.

    `missing` are corrected lines that belong to the day, whether or not they were chosen.
    """
    pins = edits.pins_on(entry.date)
    written = [written_line(pin, request.target) for pin in _distinct_texts(pins)]
    applied: set[Edit] = set()

    def corrected(lines: Iterable[TimelineSentence]) -> list[TimelineSentence]:
        kept = []
        for line in lines:
            if not (edit := correction_of(line, entry.date, edits)):
                kept.append(line)
            elif edit not in applied:  # A copy would say the same thing twice.
                applied.add(edit)
                kept.append(corrected_line(line, edit))
        return kept

    sentences, more = written + corrected(entry.sentences), corrected([*entry.more, *missing])
    sentences += [line for line in more if line.edited]
    more = [line for line in more if not line.edited]

    def pins_of(line: TimelineSentence) -> list[Edit]:
        if line.edited == "written":
            return []
        return edits.naming("pin", line.original, line.article_id, entry.date)

    # The editor's lines count toward the entry's length, and the last of the others make room.
    chosen = {pin: line for line in reversed(sentences) for pin in pins_of(line)}.values()
    others = [line for line in sentences if not line.edited and line not in chosen]
    while others and len(sentences) > request.sentences:
        sentences.remove(last := others.pop())
        more.insert(0, last)
    more = more[: request.more]

    if sentences:
        applied.update(pin for pin in pins if pin.text or not pin.names_a_line)
        applied.update(pin for line in (*sentences, *more) for pin in pins_of(line))
    pinned = bool(pins and sentences)
    return replace(entry, sentences=tuple(sentences), more=tuple(more), pinned=pinned), applied


def drops_applied(edits: Edits, named: Iterable[NamedLine], days: Collection[dt.date]) -> set[Edit]:
    """Those that name something which the articles have. `days` are those that they speak of."""
    found: Mapping[str, set[dt.date | None]] = defaultdict(set)
    for each in named:
        found[each.edit_id].update([None, *each.days(by_mentions=True)])
    drops = edits.of_kind("drop")
    return {drop for drop in drops if drop.date in (found[drop.id] if drop.names_a_line else days)}


def correction_of(line: TimelineSentence, day: dt.date, edits: Edits) -> Edit | None:
    """Of several, one that quotes the line exactly, and of those the last."""
    corrections = edits.naming("correct", line.original, line.article_id, day)
    return max(reversed(corrections), key=lambda edit: edit.quotes(line.original), default=None)


def _distinct_texts(pins: Iterable[Edit]) -> Iterable[Edit]:
    return {(pin.text, pin.url): pin for pin in pins if pin.text}.values()


def corrected_line(line: TimelineSentence, edit: Edit) -> TimelineSentence:
    if line.edited == "written":
        return replace(line, text=edit.text, original=edit.text)
    return replace(line, text=edit.text, warning="", edited="corrected")


def written_line(edit: Edit, language: str) -> TimelineSentence:
    return TimelineSentence(
        text=edit.text,
        original=edit.text,
        language=language,
        article_id="",
        published=None,
        url=edit.url,
        edited="written",
    )
