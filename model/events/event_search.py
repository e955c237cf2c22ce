"""From the shortlists of each timeline's days to its drafts, embedding as few days as it can.

Embedding is most of a job's work. So days are first ranked by what their words and votes say, and
the next ones are embedded only while the timeline is short of days.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import SPARE_DAYS, is_wanted, select_days
from chronoglot.model.events.weights import Weights, weigh
from chronoglot.schemas.candidates import DayDraft, DayPool
from chronoglot.schemas.settings import Models

# Beyond the timeline's length, for the days that their events lift over the cut.
_MARGIN = 0.15
_MERIT = 0.2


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
        chosen = sum(not (each.day.spare or each.day.is_pinned) for each in self._drafts)
        taken: list[DayPool] = []
        while self._waiting:
            day, best = self._waiting[0].chosen_by[0], self._waiting[0].candidates[0]
            margin = 0 if self._clustered or best.doubt else math.floor(_MARGIN * day.length)
            if not is_wanted(day, bool(best.doubt), chosen - margin):
                break
            chosen += not day.is_pinned
            taken.append(self._waiting.pop(0))
        return taken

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
                score = round(
                    weigh({"votes": pool.chosen_by[0].score}, self._weights.second_look), 4
                )
                day = replace(pool.chosen_by[0], spare=True, score=score)
                drafts.append(DayDraft(day=day, candidates=(best,)))
        return drafts

    def _rank(self, pool: DayPool) -> tuple[object, ...]:
        """As `select_days` will rank it, if all that report the day report its best event."""
        day, best = pool.chosen_by[0], pool.candidates[0]
        outlets = {(each.language, each.outlet or each.article_id) for each in pool.candidates}
        features = {"votes": day.score, "carried": math.log(len(outlets))}
        score = weigh(features, self._weights.second_look) + _MERIT * best.merit
        return not day.is_pinned, bool(best.doubt), -round(score, 4), day.date
