"""Putting the days of a timeline together."""

import datetime as dt
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from chronoglot.model.events.editing import drops_found, with_edits
from chronoglot.model.events.key_days import major_days
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Coverage, Entry, Event, Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.timeline.topic_totals import SumByTopic

Count = tuple[tuple[int, str, bool], list[int]]
"""A day's ordinal, a language, whether these were published on it or mention it, and how many."""


@dataclass(eq=False)
class AssembleTimeline(Stage):
    """Gives a timeline for each request and topic. The documents give its coverage."""

    takes, gives = (Document, DaySummary), tuple[TimelineRequest, Timeline]
    follows = "TagDates() and WriteEntries(models), as (documents, entries)"

    requests: Sequence[TimelineRequest]

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, summaries = inputs
        counts = documents | SumByTopic("assemble", _coverage)
        by_topic = summaries | beam.Map(lambda summary: (summary.day.topic, summary))
        grouped = [counts, by_topic]
        if edits := {edit for request in self.requests for edit in request.edits}:
            grouped.append(documents | beam.FlatMap(_drops_found, edits))
        return (
            tuple(grouped) | beam.CoGroupByKey() | flat_map("assemble", _timelines, self.requests)
        )


def _drops_found(document: Document, edits: Iterable[Edit]) -> list[tuple[str, str]]:
    return [(document.topic, edit.label) for edit in drops_found(document, edits)]


def _coverage(document: Document) -> Iterator[Count]:
    days = {mention.day for sentence in document.sentences for mention in sentence.mentions}
    for day in days | {document.published}:
        if day:
            yield (day.toordinal(), document.language, day == document.published), [1]


def _timelines(
    group: tuple[str, Sequence[Iterable[Any]]],
    requests: Sequence[TimelineRequest],
) -> Iterator[tuple[TimelineRequest, Timeline]]:
    topic, (counts, summaries, *found) = group
    coverage: list[Coverage] = []
    articles: dict[dt.date, dict[str, int]] = defaultdict(dict)
    for (ordinal, language, published), [number] in itertools.chain(*counts):
        day = dt.date.fromordinal(ordinal)
        articles[day][language] = articles[day].get(language, 0) + number
        if published:
            coverage.append(Coverage(day, language, number))
    days = sorted(summaries, key=lambda summary: summary.day.date)
    for request in dict.fromkeys(each for each in requests if each.covers(topic)):
        own = [each for each in days if each.day.request == request]
        major = major_days({each.day.date: each.day.score for each in own if not each.day.spare})
        entries, spares = (
            tuple(
                _entry(each, articles.get(each.day.date, {}), each.day.date in major)
                for each in own
                if each.day.spare == spare
            )
            for spare in (False, True)
        )
        timeline = Timeline(
            topic=topic,
            language=request.target,
            entries=entries,
            coverage=tuple(coverage),
            spares=spares,
        )
        yield request, with_edits(timeline, request, articles, set(itertools.chain(*found)))


def _entry(summary: DaySummary, articles: dict[str, int], major: bool) -> Entry:
    """For a method that finds no events, the day is one."""
    day, lines = summary.day, [*summary.sentences, *summary.more]
    sources = (each.source for each in lines)
    first = min(
        sources, key=lambda each: (each.published or day.date, each.article_id), default=None
    )
    whole_day = Event(day.date.isoformat(), articles, first) if first else None
    sentences, more = (
        tuple(replace(each, event=each.event or whole_day) for each in some)
        for some in (summary.sentences, summary.more)
    )
    return Entry(
        date=day.date,
        score=day.score,
        sentences=sentences,
        more=more,
        articles=articles,
        major=major,
    )
