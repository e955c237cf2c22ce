"""Keeping what was dropped, corrected or forgotten out of a timeline that is not built again."""

from collections.abc import Callable
from dataclasses import replace

from chronoglot.model.brief.outline import reoutlined
from chronoglot.model.events.editing import without_dropped_headlines
from chronoglot.schemas.edits import Edits
from chronoglot.schemas.timelines import Entry, Source, Timeline, TimelineSentence

_WITHHELD = TimelineSentence(text="", original="", language="", article_id="", published=None)

Filter = Callable[[TimelineSentence, Entry], TimelineSentence | None]


def without_articles(timeline: Timeline, is_gone: Callable[[Source], bool]) -> Timeline:
    return _filtered(timeline, lambda line, _: line_without_articles(line, is_gone))


def line_without_articles(
    line: TimelineSentence, is_gone: Callable[[Source], bool]
) -> TimelineSentence | None:
    if line.article_id and any(map(is_gone, (line.source, *line.sources))):
        return None
    names_one = line.event and any(map(is_gone, line.event.sources))
    return replace(line, event=None) if names_one else line


def without_dropped(timeline: Timeline, edits: Edits) -> Timeline:
    def kept(line: TimelineSentence, entry: Entry) -> TimelineSentence | None:
        return None if edits.withholds(line.original, line.article_id, entry.date) else line

    return without_dropped_headlines(_filtered(timeline, kept), edits)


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
    public = replace(
        before, entries=tuple(entries), spares=(), edits=(), title=now.title, phases=()
    )
    return without_dropped_headlines(public, edits)


def _filtered(timeline: Timeline, left_of: Filter) -> Timeline:
    def rest(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        kept = []
        for entry in entries:
            sentences, more = (
                tuple(filter(None, (left_of(line, entry) for line in some)))
                for some in (entry.sentences, entry.more)
            )
            if sentences or not entry.sentences:
                kept.append(replace(entry, sentences=sentences, more=more))
        return tuple(kept)

    left = replace(timeline, entries=rest(timeline.entries), spares=rest(timeline.spares))
    return reoutlined(timeline, left)
