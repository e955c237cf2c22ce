"""From the shortlists of each timeline's days to its drafts, embedding as few days as it can.

Embedding is most of a job's work. So days are first ranked by what their words and votes say, and
the next ones are embedded only while the timeline is short of days, or they may beat one.
"""

import functools
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import SPARE_DAYS, is_wanted, select_days
from chronoglot.model.events.parallel_articles import PROFILE
from chronoglot.model.events.weights import Weights, weigh
from chronoglot.schemas.candidates import DayDraft, DayPool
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
        self._waiting = sorted((pool for pool in pools if pool.candidates), key=self._rank)
        self._clustered: list[DayPool] = []
        self._drafts: list[DayDraft] = []

    def next_days(self) -> list[DayPool]:
        taken = self._to_fill() or self._challengers()
        dates = {pool.date for pool in taken}
        self._waiting = [pool for pool in self._waiting if pool.date not in dates]
        return taken

    def _to_fill(self) -> list[DayPool]:
        chosen, taken = sum(not each.day.is_pinned for each in self._chosen()), []
        for pool in self._waiting:
            if is_wanted(day := pool.chosen_by[0], bool(pool.candidates[0].doubt), chosen):
                chosen += not day.is_pinned
                taken.append(pool)
        return taken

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
        self._clustered += (cluster_events(p, embedder, self._weights.sentences) for p in embedded)
        target = self._clustered[0].chosen_by[0].request.target
        can_show = functools.partial(self._models.can_show, target=target)
        self._drafts = select_days(self._clustered, can_show, self._weights)

    def with_spares(self) -> list[DayDraft]:
        """An editor is also offered the next days, each with its best sentence."""
        drafts = list(self._drafts)
        told = {each.text for draft in drafts for each in draft.candidates[: draft.lines]}
        for pool in self._waiting:
            has_room = sum(each.day.spare for each in drafts) < SPARE_DAYS
            if has_room and (best := pool.candidates[0]).text not in told:
                day = replace(pool.chosen_by[0], spare=True, score=self._promise(pool))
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
        return not day.is_pinned, bool(best.doubt), -round(promise, 4), day.date


def _outlets(pool: DayPool) -> int:
    reports = (each for each in (*pool.candidates, *pool.others) if each.doubt != PROFILE)
    return len({(each.language, each.outlet or each.article_id) for each in reports})


def _may_rise(pool: DayPool) -> bool:
    """A lone report does not, but for one that a chronology has thought worth listing."""
    best = pool.candidates[0]
    return not best.doubt and (_outlets(pool) > 1 or bool(best.features["listed"]))
