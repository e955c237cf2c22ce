"""Putting the days of a timeline together."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from chronoglot.model.events.assembly import assemble_timeline, count_days
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.timeline.named_lines import FindNamedLines, line_edits
from chronoglot.transforms.timeline.topic_totals import SumByTopic


@dataclass(eq=False)
class AssembleTimeline(Stage):
    """Gives a timeline for each request and topic. The documents give its coverage."""

    takes, gives = (Document, DaySummary), tuple[TimelineRequest, Timeline]
    follows = "TagDates() and WriteEntries(models), as (documents, entries)"

    requests: Sequence[TimelineRequest]

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, summaries = inputs
        counts = documents | SumByTopic("assemble", count_days)
        by_topic = summaries | beam.Map(lambda summary: (summary.day.topic, summary))
        grouped = [counts, by_topic]
        if edits := line_edits(self.requests, "drop", "correct"):
            grouped.append(documents | FindNamedLines(edits))
        return (
            tuple(grouped) | beam.CoGroupByKey() | flat_map("assemble", _timelines, self.requests)
        )


def _timelines(
    group: tuple[str, Sequence[Iterable[Any]]],
    requests: Sequence[TimelineRequest],
) -> Iterator[tuple[TimelineRequest, Timeline]]:
    topic, (counts, summaries, *found) = group
    day_counts, named = list(itertools.chain(*counts)), list(itertools.chain(*found))
    days = list(summaries)
    for request in dict.fromkeys(each for each in requests if each.covers(topic)):
        own = [each for each in days if each.day.request == request]
        yield request, assemble_timeline(request, topic, day_counts, own, named)
