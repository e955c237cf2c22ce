"""Gathering the sentences that are about each chosen day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.shortlist import best_of_each_language, narrow
from chronoglot.model.events.weights import Budget, Features, shipped_weights
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import flat_map_batches
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.timeline.candidates import DayKey, PoolCandidates, chosen_keys


@dataclass(eq=False)
class ShortlistCandidates(Stage):
    """Takes (excerpts, `ChosenDay`s), and gives a small `DayPool` for each chosen day.

    A sentence belongs to the day that it is about, whenever it was published.
    """

    models: Models

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, days = inputs
        weights = shipped_weights().sentences
        found = documents | flat_map_batches("candidates", _gather, chosen_keys(days), weights)
        pools = (found, days) | PoolCandidates(Budget.CANDIDATES, best_of_each_language)
        return pools | flat_map("candidates", narrow, self.models.can_show, weights)


def _gather(
    documents: Iterable[Document], chosen: Mapping[DayKey, bool], weights: Features
) -> Iterable[tuple[DayKey, list[Candidate]]]:
    wanted, by_day = defaultdict(set), defaultdict(list)
    for topic, ordinal in chosen:
        wanted[topic].add(dt.date.fromordinal(ordinal))
    for document in documents:
        for day, each in find_candidates(document, wanted[document.topic].__contains__, weights):
            by_day[document.topic, day.toordinal()].append(each)
    return by_day.items()
