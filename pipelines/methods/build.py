"""A whole method as one transform."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import apache_beam as beam

from chronoglot.pipelines.methods import method_row, ranker_for, summarizer_for
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import FUSION, Models, TimelineRequest
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.stories.queries import FocusOnQuery
from chronoglot.transforms.timeline.assembling import AssembleTimeline
from chronoglot.transforms.timeline.excerpts import KeepLeads


@dataclass(eq=False)
class BuildTimelines(Stage):
    """Gives a timeline for each request and topic, by one of `METHODS`."""

    takes, gives = (Document,), tuple[TimelineRequest, Timeline]
    follows = "CleanArticles() | TagDates()"

    requests: Sequence[TimelineRequest]
    models: Models
    method: str = FUSION
    ranker: str | None = None
    leads: int | None = None
    """If set, only this many of an article's first sentences are used, and those with a date."""
    events: str | None = None
    """If set, a folder for each day's `DaySummary`, which has its events and their candidates."""

    def __post_init__(self) -> None:
        if not self.requests:
            raise InputError("BuildTimelines needs at least one TimelineRequest.")
        self.ranker = ranker_for(self.method, self.ranker)
        for name in {request.summarizer for request in self.requests} - {FUSION}:
            summarizer_for(self.method, name)

    def expand(self, documents: PCollection) -> PCollection:
        requests = list(dict.fromkeys(self.requests))
        documents |= FocusOnQuery(requests, self.models)
        if self.leads:
            documents |= KeepLeads(self.leads)
        entries = documents | method_row(self.method).load()(
            requests, self.models, str(self.ranker)
        )
        if self.events:
            _ = entries | beam.Map(_without_edits) | WriteRecords(self.events, DaySummary)
        return (documents, entries) | AssembleTimeline(requests)


def _without_edits(summary: DaySummary) -> DaySummary:
    day = summary.day
    return replace(summary, day=replace(day, request=replace(day.request, edits=())))
