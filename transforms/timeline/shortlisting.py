"""Gathering the sentences that are about each chosen day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.shortlist import (
    best_of_each_language,
    narrow,
)
from chronoglot.model.events.weights import Budget, Features, shipped_weights
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import dated_key
from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import flat_map_batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.timeline.candidates import DayKey, PoolCandidates, chosen_keys

Dated = list[tuple[dt.date, Candidate]]


@dataclass(eq=False)
class ShortlistCandidates(Stage):
    """Takes (excerpts, `ChosenDay`s), and gives a small `DayPool` for each chosen day.

    A sentence belongs to the day that it is about, whenever it was published.
    """

    models: Models

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, days = inputs
        weights = shipped_weights().sentences
        cache = Cache.of(self.models.store, "candidates", Dated, find_candidates)
        found = flat_map_batches("candidates", gather_candidates, chosen_keys(days), weights, cache)
        pools = (documents | found, days) | PoolCandidates(Budget.CANDIDATES, best_of_each_language)
        return pools | flat_map("candidates", narrow, self.models.can_show, weights)


def gather_candidates(
    documents: Sequence[Document],
    chosen: Mapping[DayKey, bool],
    weights: Features,
    cache: Cache,
) -> Iterable[tuple[DayKey, list[Candidate]]]:
    def find(document: Document) -> Dated:
        # The choice of days moves from night to night, so a store gets those of every day.
        def wanted(day: dt.date) -> bool:
            return bool(cache.store) or (document.topic, day.toordinal()) in chosen

        return list(find_candidates(document, wanted, weights))

    by_day = defaultdict(list)
    found = cache.get(documents, lambda new: list(map(find, new)), _key)
    for document, dated in zip(documents, found, strict=True):
        for day, candidate in dated:
            if (key := (document.topic, day.toordinal())) in chosen:
                by_day[key].append(candidate)
    return by_day.items()


def _key(document: Document) -> str:
    """An unfit sentence is never a candidate, and a banner's weight changes with each new copy."""
    sentences = [
        (s.text, s.flaw or s.weight, s.names_subject, s.original, s.mentions, s.judgement)
        for s in document.sentences
    ]
    content = msgspec.json.encode(
        (replace(document, sentences=(), file="", position=""), sentences)
    )
    return dated_key(content.decode(), document.published)
