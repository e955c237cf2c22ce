"""Choosing a timeline's days and sentences together, so that no event is told twice."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.entries import order_entry, untold
from chronoglot.model.events.shortlist import with_features
from chronoglot.model.events.weights import Features, Weights, weigh
from chronoglot.schemas.candidates import Candidate, ChosenDay, DayDraft, DayPool

# Cosines of the default embedder: from "on one subject" to "says the same".
_RELATED, _RETOLD = 0.5, 0.75
_NEIGHBOURING_DAYS = 3
# A sentence this much less close to the story than its days usually are is from another story.
_ASTRAY = 0.5


@dataclass(frozen=True)
class Contender:
    """A day with its rated candidates, best first."""

    day: ChosenDay
    candidates: tuple[Candidate, ...]
    features: Features


def compose(
    pools: Iterable[DayPool], can_show: Callable[[str], bool], weights: Weights
) -> list[DayDraft]:
    """`pools` are the embedded shortlists of one timeline's days, spares included."""
    contenders = rate_days(pools, can_show, weights.sentences)
    if not contenders:
        return []
    scored = [
        replace(
            each, day=replace(each.day, score=round(weigh(each.features, weights.second_look), 4))
        )
        for each in contenders
    ]
    scored.sort(key=lambda each: (_is_doubtful(each), -each.day.score, each.day.date))
    request, length = scored[0].day.request, scored[0].day.length
    drafts: list[DayDraft] = []
    told: list[tuple[ChosenDay, Candidate]] = []
    for each in scored:
        if len(drafts) == length:
            break
        if _is_doubtful(each) and request.dates is None and 2 * len(drafts) >= length:
            continue
        # Far apart, alike sentences are alike events; only the very same one is a repeat.
        texts = {candidate.text for candidate in each.candidates}
        nearby = [
            said
            for day, said in told
            if abs((day.date - each.day.date).days) <= _NEIGHBOURING_DAYS or said.text in texts
        ]
        if left := untold(each.candidates, nearby):
            first, *others = order_entry(left, request.sentences)
            told += [(each.day, said) for said in (first, *(c for c in others if not c.doubt))]
            drafts.append(DayDraft(day=each.day, candidates=tuple(left)))
    return drafts


def rate_days(
    pools: Iterable[DayPool], can_show: Callable[[str], bool], weights: Features
) -> list[Contender]:
    """Add what the vectors say: who else reports the same, and whether it is part of the story."""
    days = sorted((pool for pool in pools if pool.candidates), key=lambda pool: pool.date)
    if not days:
        return []
    matrices = [vectors_of(pool.candidates) for pool in days]
    story = np.sum([each.mean(axis=0) * math.log1p(len(each)) for each in matrices], axis=0)
    story /= np.linalg.norm(story) or 1.0
    astray = _ASTRAY * float(np.median([(each @ story).max() for each in matrices]))
    contenders = []
    for pool, vectors in zip(days, matrices, strict=True):
        sources = np.array([f"{each.language} {each.article_id}" for each in pool.candidates])
        agreement = _ramp(vectors @ vectors.T, _RELATED, _RETOLD) * (sources[:, None] != sources)
        support, on_story = np.log1p(agreement.sum(axis=1)), vectors @ story
        rated = [
            with_features(each, {"support": _rounded(s), "on_story": _rounded(o)}, weights)
            for each, s, o in zip(pool.candidates, support, on_story, strict=True)
        ]
        rated.sort(key=Candidate.precedence)
        shown = [each for each in rated if can_show(each.language)] or rated
        near = [each for each in shown if each.features["on_story"] >= astray]
        shown = near or [replace(each, doubt=each.doubt or "another story") for each in shown]
        features = {"votes": pool.chosen_by[0].score, "on_story": _rounded(on_story.max())}
        contenders.append(Contender(pool.chosen_by[0], tuple(shown), features))
    return contenders


def _is_doubtful(contender: Contender) -> bool:
    return bool(contender.candidates[0].doubt)


def _ramp(values: NDArray[np.floating], low: float, high: float) -> NDArray[np.floating]:
    return np.clip((values - low) / (high - low), 0, 1)


def _rounded(value: float) -> float:
    # The last bits of a float32 product differ from one machine to the next.
    return round(float(value), 4)
