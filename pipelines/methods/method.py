"""What the methods share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.summarizers import needs_vectors
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.timeline.embedding import EmbedSentences


@dataclass(eq=False)
class Method(Stage):
    """Takes tagged `Document`s, and gives the `DaySummary`s of each request."""

    requests: Sequence[TimelineRequest]
    models: Models
    ranker: str

    def embedded(self, pools: PCollection) -> PCollection:
        """The pools, with vectors if a summarizer needs them."""
        wanted = needs_vectors(request.summarizer for request in self.requests)
        return pools | EmbedSentences(self.models) if wanted else pools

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


def needs_embedder(requests: Sequence[TimelineRequest]) -> bool:
    has_query = any(request.query for request in requests)
    return has_query or needs_vectors(request.summarizer for request in requests)
