"""The default method."""

import apache_beam as beam

from chronoglot.pipelines.methods.method import Method
from chronoglot.schemas.settings import (
    FUSION,
    TimelineRequest,
    finds_events,
    is_written,
)
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.timeline.entries import WriteEntries
from chronoglot.transforms.timeline.events import ClusterEvents, ComposeTimelines
from chronoglot.transforms.timeline.excerpts import ExcerptDocuments
from chronoglot.transforms.timeline.ranking import RankDatesWithSpares
from chronoglot.transforms.timeline.relevance import WeighBySubject
from chronoglot.transforms.timeline.shortlisting import ShortlistCandidates
from chronoglot.transforms.timeline.summarizing import SummarizeDates


class Fusion(Method):
    """Let all languages vote on days, shortlist what they say of each, and tell each event once."""

    def prepare(self, documents: PCollection) -> PCollection:
        return documents | ExcerptDocuments() | WeighBySubject(self.requests)

    def find_events(self, documents: PCollection) -> PCollection:
        return documents | RankDatesWithSpares(self.requests, self.ranker)

    def choose_sentences(self, documents: PCollection, events: PCollection) -> PCollection:
        pools = self.embedded((documents, events) | ShortlistCandidates(self.models))

        def branch(name: str, requests: list[TimelineRequest]) -> PCollection:
            own = pools | f"For {name}" >> beam.Filter(lambda p: p.chosen_by[0].request in requests)
            if finds_events(name):
                return own | f"Events {name}" >> (
                    ClusterEvents(self.models) | ComposeTimelines(self.models)
                )
            return own | f"Choose {name}" >> SummarizeDates(self.models)

        return self.for_each(lambda request: request.summarizer, branch)

    def write_entries(self, drafts: PCollection) -> PCollection:
        def branch(writer: str, requests: list[TimelineRequest]) -> PCollection:
            own = drafts | f"To {writer}" >> beam.Filter(lambda d: d.day.request in requests)
            return own | f"Write {writer}" >> WriteEntries(self.models, writer)

        return self.for_each(lambda request: _writer(request.summarizer), branch)


def _writer(summarizer: str) -> str:
    if is_written(summarizer):
        return "generated"
    return "reranked" if summarizer == FUSION else "in-order"
