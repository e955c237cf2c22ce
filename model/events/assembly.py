"""Putting the days of a timeline together."""

import contextlib
import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from chronoglot.model.brief.outline import outlined
from chronoglot.model.events.day_selection import SPARE_DAYS
from chronoglot.model.events.editing import (
    correction_of,
    corrections_shown,
    drops_applied,
    edit_entry,
    without_dropped_headlines,
    without_dropped_lines,
)
from chronoglot.model.events.exact_edits import with_exact_edits
from chronoglot.model.events.key_days import major_days
from chronoglot.model.events.named_lines import NamedLine, place_corrections
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Coverage, Entry, Event, Timeline

DayCount = tuple[tuple[int, str, bool], list[int]]
"""A day's ordinal, a language, whether these were published on it or mention it, and how many.

An outlet's articles are counted under `_NO_DAY` and its name.
"""
Articles = Mapping[dt.date, Mapping[str, int]]

_NO_DAY = 0


def count_days(document: Document) -> Iterator[DayCount]:
    days = {mention.day for sentence in document.sentences for mention in sentence.mentions}
    for day in days | {document.published}:
        if day:
            yield (day.toordinal(), document.language, day == document.published), [1]
    if outlet := _outlet(document):
        yield (_NO_DAY, outlet, True), [1]


def _outlet(document: Document) -> str:
    with contextlib.suppress(ValueError):
        name = document.outlet or urlsplit(document.url).hostname or ""
        return " ".join(name.casefold().removeprefix("www.").split())
    return ""


def assemble_timeline(
    request: TimelineRequest,
    topic: str,
    counts: Iterable[DayCount],
    summaries: Iterable[DaySummary],
    named: Sequence[NamedLine] = (),
) -> Timeline:
    """`summaries` are this timeline's days, and `counts` the sums of `count_days` over its topic.

    `named` is what `find_named_lines` gives for the topic's documents. Without it, a correction
    reaches only the lines of `summaries`, and a drop of a line works but does not count as applied.
    """
    counts = list(counts)
    coverage, articles = _coverage(each for each in counts if each[0][0] != _NO_DAY)
    best_first = sorted(summaries, key=lambda s: (s.day.place, -s.day.score, s.day.date))
    if request.edits_of(topic).each:
        timeline = _edited_timeline(request, topic, best_first, articles, named)
    else:
        entries = tuple(_entry(each, articles) for each in best_first if not each.day.spare)
        spares = tuple(_entry(each, articles) for each in best_first if each.day.spare)
        timeline = Timeline(topic=topic, language=request.target, entries=entries, spares=spares)
    major = major_days({entry.date: entry.score for entry in timeline.entries})
    marked = (replace(entry, major=entry.date in major) for entry in timeline.entries)
    timeline = replace(
        timeline,
        entries=_by_date(marked),
        spares=_by_date(timeline.spares),
        coverage=coverage,
        title=" ".join(request.query.split()),
        outlets=len({name for (day, name, _), _ in counts if day == _NO_DAY}),
    )
    return with_exact_edits(outlined(timeline), request.all_edits_of(topic))


def _edited_timeline(
    request: TimelineRequest,
    topic: str,
    best_first: Sequence[DaySummary],
    articles: Articles,
    named: Sequence[NamedLine],
) -> Timeline:
    """The days that an editor holds join those that were chosen with no regard to them."""
    edits = request.edits_of(topic)
    days = [each.day for each in best_first if each.day.date not in edits.dropped_days]
    drafted = {s.day.date: without_dropped_lines(_entry(s, articles), edits) for s in best_first}
    chosen = [day.date for day in days if not day.spare and not day.added]

    wanted = {*chosen, *edits.pinned_days}
    shown = {e for day in wanted & drafted.keys() for e in corrections_shown(drafted[day], edits)}
    by_mentions = all(day.by_mentions for day in days)
    missing = defaultdict(list)
    for day, line in place_corrections(request, topic, named, by_mentions):
        if correction_of(line, day, edits) not in shown:
            missing[day].append(line)

    least = min((drafted[day].score for day in chosen), default=0.0)
    applied: set[Edit] = drops_applied(edits, named, articles)
    held = {}
    for day in (wanted | missing.keys()) - edits.dropped_days:
        empty = Entry(date=day, score=least, sentences=(), articles=articles.get(day, {}))
        entry, showing = edit_entry(drafted.get(day, empty), edits, request, missing[day])
        applied |= showing
        if entry.pinned or showing:
            held[day] = entry

    others = [day for day in chosen if day not in held]
    room = max(0, request.dates - len(held)) if request.dates else len(others)
    nearly = others[room:] + [day.date for day in days if day.spare and day.date not in held]
    spares = (
        replace(drafted[day], sentences=drafted[day].sentences[:1], more=()) for day in nearly
    )
    timeline = Timeline(
        topic=topic,
        language=request.target,
        entries=(*held.values(), *(drafted[day] for day in others[:room])),
        spares=tuple(each for each in spares if each.sentences)[:SPARE_DAYS],
        edits=tuple(sorted(edits.labels_of(applied))),
    )
    return without_dropped_headlines(timeline, edits)


def _coverage(counts: Iterable[DayCount]) -> tuple[tuple[Coverage, ...], Articles]:
    coverage = []
    articles: dict[dt.date, dict[str, int]] = defaultdict(dict)
    for (ordinal, language, published), [number] in sorted(counts):
        day = dt.date.fromordinal(ordinal)
        articles[day][language] = articles[day].get(language, 0) + number
        if published:
            coverage.append(Coverage(day, language, number))
    return tuple(coverage), dict(articles)


def _entry(summary: DaySummary, articles: Articles) -> Entry:
    """For a method that finds no events, the day is one."""
    day, lines = summary.day, [*summary.sentences, *summary.more]
    own = articles.get(day.date, {})
    sources = (each.source for each in lines)
    first = min(
        sources, key=lambda each: (each.published or day.date, each.article_id), default=None
    )
    whole_day = Event(day.date.isoformat(), own, first) if first else None
    sentences, more = (
        tuple(replace(each, event=each.event or whole_day) for each in some)
        for some in (summary.sentences, summary.more)
    )
    return Entry(date=day.date, score=day.score, sentences=sentences, more=more, articles=own)


def _by_date(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: entry.date))
