"""Keeping what was dropped, corrected or forgotten out of a timeline that is not built again."""

from collections.abc import Callable
from dataclasses import replace

from chronoglot.model.events.editing import without_dropped_headlines
from chronoglot.schemas.edits import Edits
from chronoglot.schemas.timelines import Entry, Source, Timeline, TimelineSentence

_WITHHELD = TimelineSentence(text="", original="", language="", article_id="", published=None)

Test = Callable[[TimelineSentence, Entry], bool]


def without_articles(timeline: Timeline, is_gone: Callable[[Source], bool]) -> Timeline:
    def draws_on_one(line: TimelineSentence, _: Entry) -> bool:
        return bool(line.article_id) and any(map(is_gone, (line.source, *line.sources)))

    def revised(line: TimelineSentence) -> TimelineSentence:
        names_one = line.event and any(map(is_gone, line.event.sources))
        return replace(line, event=None) if names_one else line

    return _without(timeline, draws_on_one, revised)


def without_dropped(timeline: Timeline, edits: Edits) -> Timeline:
    def is_dropped(line: TimelineSentence, entry: Entry) -> bool:
        return edits.withholds(line.original, line.article_id, entry.date)

    return without_dropped_headlines(_without(timeline, is_dropped, lambda line: line), edits)


def as_compared(before: Timeline, now: Timeline, edits: Edits) -> Timeline:
    """What a reader may see of the last timeline. A line that was taken back leaves a blank."""
    shown = {line.text for entry in now.entries for line in entry.sentences}

    def kept(line: TimelineSentence, entry: Entry) -> TimelineSentence:
        place = (line.original, line.article_id, entry.date)
        is_replaced = bool(line.edited) or edits.name("correct", *place)
        if edits.withholds(*place) or (is_replaced and line.text not in shown):
            return _WITHHELD
        return line

    entries = (
        replace(each, sentences=tuple(kept(line, each) for line in each.sentences), more=())
        for each in before.entries
    )
    public = replace(before, entries=tuple(entries), spares=(), edits=())
    return without_dropped_headlines(public, edits)


def _without(
    timeline: Timeline, goes: Test, revised: Callable[[TimelineSentence], TimelineSentence]
) -> Timeline:
    def rest(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        kept = []
        for entry in entries:
            sentences, more = (
                tuple(revised(line) for line in some if not goes(line, entry))
                for some in (entry.sentences, entry.more)
            )
            if sentences or not entry.sentences:
                kept.append(replace(entry, sentences=sentences, more=more))
        return tuple(kept)

    return replace(timeline, entries=rest(timeline.entries), spares=rest(timeline.spares))
