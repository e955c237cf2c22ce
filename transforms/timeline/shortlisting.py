"""The stages that are the default method's own."""

import datetime as dt
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import apache_beam as beam
import msgspec

from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.composing import compose
from chronoglot.model.events.shortlist import MOST_CANDIDATES, compare_words, shortlist
from chronoglot.model.events.weights import Features, shipped_weights
from chronoglot.model.runtime.revisions import revisions
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate, DayDraft, DayPool
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage, in_batches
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
        code = revisions("model", "schemas", "babel", "regex", "stopwordsiso")
        cache = Cache.of(self.models.store, "candidates", Dated, code)
        found = flat_map("candidates", gather_candidates, chosen_keys(days), weights, cache)
        pools = (documents | in_batches() | found, days) | PoolCandidates(MOST_CANDIDATES)
        return pools | flat_map("candidates", shortlist_candidates, self.models, weights)


def gather_candidates(
    documents: Sequence[Document],
    chosen: Mapping[DayKey, bool],
    weights: Features,
    cache: Cache,
) -> Iterable[tuple[DayKey, list[Candidate]]]:
    def find(document: Document) -> Dated:
        # The choice of days moves from night to night, so a store gets those of every day.
        def wanted(day: dt.date) -> bool:
            return bool(cache.folder) or (document.topic, day.toordinal()) in chosen

        return list(find_candidates(document, wanted, weights))

    by_day = defaultdict(list)
    found = cache.get(documents, lambda new: list(map(find, new)), _content)
    for document, dated in zip(documents, found, strict=True):
        for day, candidate in dated:
            if (key := (document.topic, day.toordinal())) in chosen:
                by_day[key].append(candidate)
    return by_day.items()


def _content(document: Document) -> str:
    """An unfit sentence is never a candidate, and a banner's weight changes with each new copy."""
    sentences = [(s.text, s.flaw or s.weight, s.original, s.mentions) for s in document.sentences]
    return msgspec.json.encode((replace(document, sentences=()), sentences)).decode()


def shortlist_candidates(pool: DayPool, models: Models, weights: Features) -> Iterator[DayPool]:
    compared = compare_words(pool.candidates, weights)
    for day in pool.chosen_by:
        can_show = functools.partial(models.can_show, target=day.request.target)
        best = shortlist(compared, day.request, can_show, weights)
        yield replace(pool, candidates=best, chosen_by=(day,))


@dataclass(eq=False)
class ComposeTimelines(Stage):
    """Embedded shortlists in, the `DayDraft`s of the days that make each timeline out."""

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
