"""From the shortlists of each timeline's days to its drafts, embedding as few days as it can.

Embedding is most of a job's work. So days are first ranked by what their words and votes say, and
only the first of them are embedded. The days that an editor holds are drafted last, so they have
no say in the choice of others.
"""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.events.clustering import cluster_events, voices
from chronoglot.model.events.coverage import Coverage
from chronoglot.model.events.day_selection import (
    SPARE_DAYS,
    chance_of_keeping,
    day_features,
    draft_held_days,
    select_days,
)
from chronoglot.model.events.top_days import FEWEST_DAYS
from chronoglot.model.events.weights import Budget, Weights, weigh
from chronoglot.schemas.candidates import CHOSEN, DayDraft, DayPool
from chronoglot.schemas.settings import Models


def find_events(
    timelines: Sequence[Sequence[DayPool]], embed: Embed, models: Models, weights: Weights
) -> list[DayDraft]:
    """All timelines share each round of embedding."""
    searches = [EventSearch(pools, models, weights) for pools in timelines]
    while any(wanted := [search.next_days() for search in searches]):
        embedded = iter(embed_sentences([pool for some in wanted for pool in some], embed))
        for search, some in zip(searches, wanted, strict=True):
            if some:
                search.add([next(embedded) for _ in some])
    return [draft for search in searches for draft in search.with_spares()]


class EventSearch:
    """One timeline's days: those that are waiting, best first, and those with known events."""

    def __init__(self, pools: Iterable[DayPool], models: Models, weights: Weights) -> None:
        self._models, self._weights = models, weights
        usable = sorted((pool for pool in pools if pool.candidates), key=lambda p: p.date)
        free = [pool for pool in usable if not pool.chosen_by[0].held]
        self._coverage = Coverage(free)
        self._promise = {pool.date: _promise(pool, weights) for pool in free}
        order = self._coverage.in_order(
            {p.date: (self._promise[p.date], p.candidates[0]) for p in free}
        )
        self._waiting = sorted(free, key=lambda pool: order.index(pool.date))
        self._held = [pool for pool in usable if pool.chosen_by[0].held]
        self._clustered: list[DayPool] = []
        self._drafts: list[DayDraft] = []
        self._is_over = False

    def next_days(self) -> list[DayPool]:
        if self._is_over:
            return []
        taken = self._to_fill() or self._held_days()
        dates = {pool.date for pool in taken}
        self._waiting = [pool for pool in self._waiting if pool.date not in dates]
        return taken

    def _to_fill(self) -> list[DayPool]:
        """At first as many as the budget allows. Then more, while the timeline is short."""
        if not self._waiting:
            return []
        day, chosen = self._waiting[0].chosen_by[0], len(self._chosen())
        if not self._clustered:
            return self._waiting[: math.ceil(Budget.DAYS * day.length) + 1]
        enough = day.request.dates or max(FEWEST_DAYS, day.length // 2)
        return self._waiting[: max(0, enough - chosen)]

    def _held_days(self) -> list[DayPool]:
        """One that was chosen anyway keeps its draft, unless one of its sentences is pinned."""
        chosen = {each.day.date for each in self._chosen()}
        return [p for p in self._held if p.date not in chosen or p.candidates[0].merit > CHOSEN / 2]

    def _chosen(self) -> list[DayDraft]:
        return [each for each in self._drafts if not each.day.spare]

    def add(self, embedded: Iterable[DayPool]) -> None:
        embedder = self._models.embedder.name if self._models.embedder else ""
        clustered = [cluster_events(p, embedder, self._weights.sentences) for p in embedded]
        day = clustered[0].chosen_by[0]
        can_show = functools.partial(self._models.can_show, target=day.request.target)
        if day.held:
            self._add_held(clustered, can_show)
        else:
            self._clustered += clustered
            self._drafts = select_days(self._clustered, self._coverage, can_show, self._weights)

    def _add_held(self, held: list[DayPool], can_show: Callable[[str], bool]) -> None:
        dates = {pool.date for pool in held}
        pools = held + [pool for pool in self._clustered if pool.date not in dates]
        chosen = {each.day.date: each.day for each in self._chosen()}
        others = [each for each in self._chosen() if each.day.date not in dates]
        self._drafts = [each for each in self._drafts if each.day.date not in dates]
        for draft in draft_held_days(pools, others, can_show, self._weights):
            self._drafts.append(replace(draft, day=chosen.get(draft.day.date, draft.day)))
        self._is_over = True

    def with_spares(self) -> list[DayDraft]:
        """An editor is also offered the next days, each with its best sentence."""
        drafts = list(self._drafts)
        told = {each.text for draft in drafts for each in draft.candidates[: draft.lines]}
        for pool in self._waiting:
            has_room = sum(each.day.spare for each in drafts) < SPARE_DAYS
            if has_room and (best := pool.candidates[0]).text not in told:
                day = replace(pool.chosen_by[0], spare=True, score=self._promise[pool.date])
                day = replace(day, place=len(drafts))
                drafts.append(DayDraft(day=day, candidates=(best,)))
        return drafts


def _promise(pool: DayPool, weights: Weights) -> float:
    """A guess at the day's final score, with no vectors."""
    # A day's best event is carried by about this power of the voices that speak of the day.
    carried = 0.7 * math.log(voices((*pool.candidates, *pool.others)))
    guessed = []
    for each in pool.candidates[:3]:
        features = {**each.features, "carried": carried}
        guessed.append(
            replace(each, features=features | {"kept": chance_of_keeping(features, weights)})
        )
    return round(weigh(day_features(pool.chosen_by[0], guessed), weights.second_look), 4)
