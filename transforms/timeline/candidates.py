"""Gathering the sentences that may stand for each day."""

import datetime as dt
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate, ChosenDay, DayPool, best_distinct
from chronoglot.transforms.base import PCollection, Stage, grouped
from chronoglot.transforms.counters import flat_map

DayKey = tuple[str, int]

MOST_PUBLISHED = 5000


@dataclass(eq=False)
class SelectCandidates(Stage):
    """Gives a pool of sentences for each day that was chosen.

    As in the paper, a sentence belongs to the day on which its article was published. A day that
    was ranked by its mentions may have no article, so it also gets the sentences that name it.
    """

    takes, gives = (Document, ChosenDay), DayPool
    follows = "TagDates() and RankDates(requests), as (documents, days)"

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, days = inputs
        offered = documents | flat_map("candidates", _on_chosen_days, chosen_keys(days))
        return (offered, days) | PoolCandidates(MOST_PUBLISHED)


@dataclass(eq=False)
class PoolEveryDay(Stage):
    """`Document`s in, a `DayPool` for every publication day and language out."""

    def expand(self, documents: PCollection) -> PCollection:
        return (
            documents
            | flat_map("candidates", _by_day_and_language)
            | beam.CombinePerKey(_KeepBest(MOST_PUBLISHED, best_distinct))
            | beam.MapTuple(lambda key, best: _pool(key[:2], best, ()))
        )


@dataclass(eq=False)
class PoolCandidates(Stage):
    """Takes (lists of `Candidate`s by topic and day, `ChosenDay`s), and keeps a day's best."""

    most: int
    keep: Callable[[Iterable[Candidate], int], list[Candidate]] = best_distinct

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        offered, days = inputs
        # Not a Flatten: the local runner then stalls if a later stage reads the documents again.
        by_day = grouped(days | beam.Map(lambda day: (_day_key(day), day)))
        return (
            offered
            | beam.CombinePerKey(_KeepBest(self.most, self.keep))
            | beam.Map(lambda day, by: _pool(day[0], day[1], by.get(day[0], ())), by_day)
        )


def chosen_keys(days: PCollection) -> Any:
    """A side input: for each chosen day's `DayKey`, whether it was ranked by its mentions."""
    keys = days | "ChosenKeys" >> beam.Map(lambda day: (_day_key(day), day.by_mentions))
    return beam.pvalue.AsDict(keys)


class _KeepBest(beam.CombineFn):
    """What `keep` leaves of the candidates, whatever order they come in."""

    def __init__(
        self, most: int, keep: Callable[[Iterable[Candidate], int], list[Candidate]]
    ) -> None:
        self._most, self._keep = most, keep

    def create_accumulator(self) -> list[Candidate]:
        return []

    def add_input(self, kept: list[Candidate], offered: list[Candidate]) -> list[Candidate]:
        kept.extend(offered)
        return self.compact(kept) if len(kept) > 8 * self._most else kept

    def merge_accumulators(self, parts: Iterable[list[Candidate]]) -> list[Candidate]:
        return functools.reduce(self.add_input, parts, self.create_accumulator())

    def compact(self, kept: list[Candidate]) -> list[Candidate]:
        return self._keep(kept, self._most)

    def extract_output(self, kept: list[Candidate]) -> list[Candidate]:
        return self.compact(kept)


def _day_key(day: ChosenDay) -> DayKey:
    return day.topic, day.date.toordinal()


def _pool(key: DayKey, candidates: Iterable[Candidate], days: Iterable[ChosenDay]) -> DayPool:
    topic, day = key[0], dt.date.fromordinal(key[1])
    return DayPool(topic=topic, date=day, candidates=tuple(candidates), chosen_by=tuple(days))


def _usable(document: Document) -> list[Candidate]:
    indices = (i for i, sentence in enumerate(document.sentences) if not sentence.flaw)
    return [Candidate.of(document, index, position) for position, index in enumerate(indices)]


def _on_chosen_days(
    document: Document, chosen: Mapping[DayKey, bool]
) -> Iterator[tuple[DayKey, list[Candidate]]]:
    if document.published and (key := (document.topic, document.published.toordinal())) in chosen:
        yield key, _usable(document)
    for day in {m.day for each in document.sentences for m in each.mentions} - {document.published}:
        if chosen.get(key := (document.topic, day.toordinal())):
            yield key, [each for each in _usable(document) if day in each.days]


def _by_day_and_language(
    document: Document,
) -> Iterator[tuple[tuple[str, int, str], list[Candidate]]]:
    if document.published:
        key = (document.topic, document.published.toordinal(), document.language)
        yield key, _usable(document)
