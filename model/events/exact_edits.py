"""Edits that change only what they name, applied to a finished timeline.

They need no article and no model, so the workbench and a build give the same result. Nothing takes
the place of what they drop, and nothing gives way to what they add.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.brief.outline import reoutlined
from chronoglot.model.events.editing import (
    corrected_line,
    correction_of,
    without_dropped_headlines,
    written_line,
)
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.timelines import Entry, Timeline, TimelineSentence


def with_exact_edits(timeline: Timeline, edits: Edits) -> Timeline:
    """`edits` are all of the timeline's, since one that steered it may name a pinned line."""
    if not edits.exact.each:
        return timeline
    return without_dropped_headlines(_Revision(timeline, edits).timeline(), edits)


def is_checked(line: TimelineSentence, edits: Edits) -> bool:
    return bool(_checks_of(line, edits))


def same_event(line: TimelineSentence, other: TimelineSentence) -> bool:
    return bool(line.event and other.event and line.event.id == other.event.id)


def _checks_of(line: TimelineSentence, edits: Edits) -> list[Edit]:
    """A check is of one wording, so a new translation is doubted again."""
    naming = edits.naming("check", line.original, line.article_id)
    return [edit for edit in naming if edit.text.split() == line.text.split()]


class _Revision:
    def __init__(self, built: Timeline, edits: Edits) -> None:
        self._built, self._edits, self._exact = built, edits, edits.exact
        self._applied: set[Edit] = set()
        self._articles = sum(each.articles for each in built.coverage)
        lines = (each for entry in built.entries for each in (*entry.sentences, *entry.more))
        self._events = {each.event.id: each.event for each in lines if each.event}
        pins = self._exact.of_kind("pin")
        self._replaced = {_words(each) for pin in pins for each in pin.replaces}
        self._keys = {edit.date: edit for edit in self._exact.of_kind("key")}

    def timeline(self) -> Timeline:
        built, exact = self._built, self._exact
        chosen = {each.date: each for each in built.entries}
        known = {each.date: each for each in built.spares} | chosen
        least = min((each.score for each in built.entries), default=0.0)
        self._applied.update(
            e for e in exact.of_kind("drop") if not e.names_a_line and e.date in known
        )
        entries = []
        for day in sorted((chosen.keys() | exact.pinned_days) - self._edits.dropped_days):
            entry = known.get(day) or Entry(date=day, score=least, sentences=())
            revised = self._entry(entry, is_chosen=day in chosen)
            if revised.sentences or (day in chosen and not entry.sentences):
                entries.append(revised)
        gone = {each.date for each in entries} | exact.dropped_days
        spares = [
            replace(each, sentences=self._left(each.sentences, each.date), more=())
            for each in built.spares
            if each.date not in gone
        ]
        titles, phases = exact.of_kind("title")[-1:], exact.of_kind("phase")
        left = tuple(each for each in spares if each.sentences)
        timeline = reoutlined(built, replace(built, entries=tuple(entries), spares=left), phases)
        starts = {each.start for each in timeline.phases}
        labels = exact.labels_of(
            [*self._applied, *titles, *(e for e in phases if e.date in starts)]
        )
        return replace(
            timeline,
            title=titles[0].text if titles else timeline.title,
            edits=tuple(sorted(labels.union(built.edits))),
        )

    def _entry(self, entry: Entry, is_chosen: bool) -> Entry:
        day, pins = entry.date, self._exact.pins_on(entry.date)
        held = {pin: line for pin in pins if (line := self._held(pin, entry))}
        bare = [pin for pin in pins if not (pin.text or pin.names_a_line)]
        told = entry.sentences if is_chosen else ()
        lines, displaced = self._merged(told, held, day)
        sentences = tuple(self._reworded(each, day) for each in lines)
        self._applied.update([*held, *bare] if sentences else ())
        if key := self._keys.get(day):
            self._applied.add(key)
        originals = {_words(each.original) for each in told}
        is_added = any(_words(each.original) not in originals for each in lines)
        more = [*displaced, *entry.more]
        return replace(
            entry,
            sentences=sentences,
            more=self._left(more, day),
            major=key.major if key else entry.major,
            pinned=entry.pinned or bool(bare) or is_added,
        )

    def _held(self, pin: Edit, entry: Entry) -> TimelineSentence | None:
        """The pin's line, with what the latest build knows of its event."""
        if pin.text:
            return written_line(pin, self._built.language)
        own = [each for each in (*entry.sentences, *entry.more) if pin in self._pins_of(each)]
        own.sort(key=lambda each: not pin.quotes(each.original))
        if not (line := pin.line or next(iter(own), None)) or self._is_dropped(line, entry.date):
            return None
        if event := own[0].event if own else line.event and self._events.get(line.event.id):
            return replace(line, event=event)
        if line.event and pin.articles != self._articles:
            return replace(line, event=replace(line.event, first=None, unreported=False))
        return line

    def _merged(
        self, told: Sequence[TimelineSentence], held: dict[Edit, TimelineSentence], day: dt.date
    ) -> tuple[list[TimelineSentence], list[TimelineSentence]]:
        """The day's lines, and those of the build that have given way."""
        places: dict[Edit, int] = {}
        for pin, line in held.items():
            wanted = {_words(each) for each in pin.replaces}
            named = [
                *(n for n, each in enumerate(told) if _words(each.original) in wanted),
                *(n for n, each in enumerate(told) if pin in self._pins_of(each)),
            ]
            # A later build may tell the editor's event in another sentence.
            stands_for_event = _words(pin.original) in wanted
            retold = [
                n
                for n, each in enumerate(told)
                if stands_for_event and same_event(each, line) and not self._pins_of(each)
            ]
            if found := named or [n for n in retold if n not in places.values()]:
                places[pin] = found[0]
        ranked = [((not pin.first, places.get(pin, len(told))), held[pin]) for pin in held]
        displaced = []
        for n, line in enumerate(told):
            if n in places.values() or _words(line.original) in self._replaced:
                displaced.append(line)
            elif not (self._is_dropped(line, day) or self._pins_of(line)):
                ranked.append(((True, n), line))
        return [line for _, line in sorted(ranked, key=lambda each: each[0])], displaced

    def _left(
        self, lines: Iterable[TimelineSentence], day: dt.date
    ) -> tuple[TimelineSentence, ...]:
        """Runners-up. A pinned line stands in its own place, and in no other."""
        kept = (s for s in lines if not (self._is_dropped(s, day) or self._pins_of(s)))
        return tuple(self._reworded(each, day) for each in kept)

    def _pins_of(self, line: TimelineSentence) -> list[Edit]:
        naming = self._exact.naming("pin", line.original, line.article_id)
        return [pin for pin in naming if not pin.text]

    def _is_dropped(self, line: TimelineSentence, day: dt.date) -> bool:
        drops = self._edits.naming("drop", line.original, line.article_id, day)
        if line.edited == "written":
            drops = [edit for edit in drops if edit.exact and edit.quotes(line.original)]
        self._applied.update(drops)
        return bool(drops)

    def _reworded(self, line: TimelineSentence, day: dt.date) -> TimelineSentence:
        edit = correction_of(line, day, self._exact) or correction_of(line, day, self._edits)
        if edit and (line.edited != "written" or edit.quotes(line.original)):
            self._applied.add(edit)
            line = corrected_line(line, edit)
        checks = _checks_of(line, self._exact)
        self._applied.update(checks)
        return replace(line, warning="") if checks else line


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())
