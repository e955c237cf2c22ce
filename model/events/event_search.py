"""From the shortlists of each timeline's days to its drafts, embedding as few days as it can.

Embedding is most of a job's work. So days are first ranked by what their words and votes say, and
the next ones are embedded only while the timeline is short of days, or they may beat one.
The days that an editor holds are drafted last, so they have no say in the choice of others.
"""

import functools
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import (
    SPARE_DAYS,
    draft_held_days,
    is_wanted,
    select_days,
)
from chronoglot.model.events.parallel_articles import PROFILE
from chronoglot.model.events.weights import Weights, weigh
from chronoglot.schemas.candidates import CHOSEN, DayDraft, DayPool
from chronoglot.schemas.settings import Models

# Of the outlets that write on a day, its best event is carried by about this power.
_CARRIED = 0.8
_MOST_CHALLENGERS = 0.4
"""As a share of the timeline's length."""
_WEIGHT_OF_MERIT = 0.2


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
        usable = [pool for pool in pools if pool.candidates]
        self._waiting = sorted((p for p in usable if not p.chosen_by[0].held), key=self._rank)
        self._held = sorted((p for p in usable if p.chosen_by[0].held), key=lambda p: p.date)
        self._clustered: list[DayPool] = []
        self._drafts: list[DayDraft] = []
        self._is_over = False

    def next_days(self) -> list[DayPool]:
        if self._is_over:
            return []
        taken = self._to_fill() or self._challengers() or self._held_days()
        dates = {pool.date for pool in taken}
        self._waiting = [pool for pool in self._waiting if pool.date not in dates]
        return taken

    def _to_fill(self) -> list[DayPool]:
        chosen = len(self._chosen())
        taken: list[DayPool] = []
        for pool in self._waiting:
            if is_wanted(pool.chosen_by[0], bool(pool.candidates[0].doubt), chosen + len(taken)):
                taken.append(pool)
        return taken

    def _held_days(self) -> list[DayPool]:
        """One that was chosen anyway keeps its draft, unless one of its sentences is pinned."""
        chosen = {each.day.date for each in self._chosen()}
        return [p for p in self._held if p.date not in chosen or p.candidates[0].merit > CHOSEN / 2]

    def _challengers(self) -> list[DayPool]:
        """The days that would beat a chosen one, if their sentences are as usual."""
        if not (chosen := self._chosen()):
            return []
        usual = {
            name: statistics.median(each.candidates[0].features[name] for each in chosen)
            for name in ("eventful", "on_story")
        }
        bar = min(each.day.score for each in chosen) - weigh(usual, self._weights.second_look)
        room = math.floor(chosen[0].day.length * (1 + _MOST_CHALLENGERS)) - len(self._clustered)
        sound = filter(_may_rise, self._waiting)
        return [pool for pool in sound if self._promise(pool) > bar][: max(0, room)]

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
            self._drafts = select_days(self._clustered, can_show, self._weights)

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
                day = replace(pool.chosen_by[0], spare=True, score=self._promise(pool))
                day = replace(day, place=len(drafts))
                drafts.append(DayDraft(day=day, candidates=(best,)))
        return drafts

    def _promise(self, pool: DayPool) -> float:
        """The part of the day's final score that can be guessed with no vectors."""
        features = {
            "votes": pool.chosen_by[0].score,
            "carried": _CARRIED * math.log(_outlets(pool)),
        }
        return round(weigh(features, self._weights.second_look), 4)

    def _rank(self, pool: DayPool) -> tuple[object, ...]:
        day, best = pool.chosen_by[0], pool.candidates[0]
        promise = self._promise(pool) + _WEIGHT_OF_MERIT * best.merit
        return bool(best.doubt), -round(promise, 4), day.date


def _outlets(pool: DayPool) -> int:
    reports = (each for each in (*pool.candidates, *pool.others) if each.doubt != PROFILE)
    return len({(each.language, each.outlet or each.article_id) for each in reports})


def _may_rise(pool: DayPool) -> bool:
    """A lone report does not, but for one that a chronology has thought worth listing."""
    best = pool.candidates[0]
    return not best.doubt and (_outlets(pool) > 1 or bool(best.features["listed"]))
