"""What the methods share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.summarizers import SUMMARIZERS
from chronoglot.schemas.settings import Models, TimelineRequest, finds_events
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.timeline.candidates import SelectCandidates
from chronoglot.transforms.timeline.embedding import EmbedSentences
from chronoglot.transforms.timeline.entries import Translate
from chronoglot.transforms.timeline.ranking import RankDates
from chronoglot.transforms.timeline.summarizing import SummarizeDates


@dataclass(eq=False)
class Method(Stage):
    """Takes the `Document`s that `prepare` gave, and gives the `DaySummary`s of each request.

    It has three steps, and replaces those that it does in its own way. A day is one event.
    """

    requests: Sequence[TimelineRequest]
    models: Models
    ranker: str

    def prepare(self, documents: PCollection) -> PCollection:
        """The documents as the method wants them. The timeline's coverage counts these."""
        return documents

    def expand(self, documents: PCollection) -> PCollection:
        return self.write_entries(self.choose_sentences(documents, self.find_events(documents)))

    def find_events(self, documents: PCollection) -> PCollection:
        """`ChosenDay`s."""
        return documents | RankDates(self.requests, self.ranker)

    def choose_sentences(self, documents: PCollection, events: PCollection) -> PCollection:
        """`DayDraft`s."""
        return self.embedded((documents, events) | SelectCandidates()) | SummarizeDates(self.models)

    def write_entries(self, drafts: PCollection) -> PCollection:
        return drafts | Translate(self.models)

    def embedded(self, pools: PCollection) -> PCollection:
        """The pools, with vectors if a summarizer needs them."""
        return pools | EmbedSentences(self.models) if needs_vectors(self.requests) else pools

    def for_each(
        self,
        key: Callable[[TimelineRequest], Hashable],
        branch: Callable[[str, list[TimelineRequest]], PCollection],
    ) -> PCollection:
        """Join one branch per group of requests. `branch` gets the group's key as text."""
        groups: dict[Hashable, list[TimelineRequest]] = {}
        for request in self.requests:
            groups.setdefault(key(request), []).append(request)
        branches = [branch(str(name), group) for name, group in groups.items()]
        return branches | f"Join {', '.join(map(str, groups))}" >> beam.Flatten()


def needs_vectors(requests: Sequence[TimelineRequest]) -> bool:
    return any(
        finds_events(r.summarizer) or SUMMARIZERS[r.summarizer].needs_vectors for r in requests
    )


def needs_embedder(requests: Sequence[TimelineRequest]) -> bool:
    return needs_vectors(requests) or any(request.query for request in requests)
