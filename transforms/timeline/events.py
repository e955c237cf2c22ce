"""From a day's sentences to its events, and from all days' events to a timeline."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import compose
from chronoglot.model.events.weights import shipped_weights
from chronoglot.schemas.candidates import DayDraft, DayPool
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map, map_each


@dataclass(eq=False)
class ClusterEvents(Stage):
    """Embedded shortlists in, and out with an `Event` on each candidate."""

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        embedder = self.models.embedder.name if self.models.embedder else ""
        return pools | map_each("events", cluster_events, embedder, shipped_weights().sentences)


@dataclass(eq=False)
class ComposeTimelines(Stage):
    """Clustered shortlists in, the `DayDraft`s of the days that make each timeline out."""

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        return (
            pools
            | beam.Map(lambda pool: (pool.chosen_by[0].timeline_key, pool))
            | beam.GroupByKey()
            | beam.Values()
            | flat_map("summarize", _compose_timeline, self.models)
        )


def _compose_timeline(group: Iterable[DayPool], models: Models) -> list[DayDraft]:
    pools = list(group)
    can_show = functools.partial(models.can_show, target=pools[0].chosen_by[0].request.target)
    return compose(pools, can_show, shipped_weights())
