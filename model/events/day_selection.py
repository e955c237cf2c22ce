"""Choosing a timeline's days and sentences together, so that no event is told twice."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.event_dates import NEIGHBOURING_DAYS, settle_days
from chronoglot.model.events.line_selection import choose_lines, untold
from chronoglot.model.events.shortlist import with_features
from chronoglot.model.events.weights import Features, Weights, weigh
from chronoglot.schemas.candidates import CHOSEN, Candidate, ChosenDay, DayDraft, DayPool

# A sentence this much less close to the story than its days usually are is from another story.
_ASTRAY = 0.5
_BEST = 3
SPARE_DAYS = 4
"""How many that were nearly chosen are offered to an editor."""


@dataclass(frozen=True)
class Contender:
    """A day with its rated candidates, best first."""

    day: ChosenDay
    candidates: tuple[Candidate, ...]
    features: Features


def select_days(
    pools: Iterable[DayPool], can_show: Callable[[str], bool], weights: Weights
) -> list[DayDraft]:
    """`pools` are the clustered shortlists of one timeline's days, spares included."""
    scored = [_scored(each, weights) for each in rate_days(pools, can_show, weights.sentences)]
    scored.sort(key=lambda each: (_is_doubtful(each), -each.day.score, each.day.date))
    drafts: list[DayDraft] = []
    chosen: list[DayDraft] = []
    for each in scored:
        is_spare = not is_wanted(each.day, _is_doubtful(each), len(chosen))
        if is_spare and len(drafts) - len(chosen) == SPARE_DAYS:
            break
        if not (left := _left_to_tell(each, chosen)):
            continue
        day = replace(each.day, spare=is_spare, place=len(drafts))
        if is_spare:
            drafts.append(DayDraft(day=day, candidates=tuple(left[:1])))
        else:
            chosen.append(choose_lines(left, day))
            drafts.append(chosen[-1])
    return drafts


def draft_held_days(
    pools: Iterable[DayPool],
    chosen: Sequence[DayDraft],
    can_show: Callable[[str], bool],
    weights: Weights,
) -> list[DayDraft]:
    """Drafts of the held days among `pools`. They repeat a `chosen` day only if they must."""
    drafts: list[DayDraft] = []
    for each in rate_days(pools, can_show, weights.sentences):
        if each.day.held:
            pinned = [c for c in untold(each.candidates, []) if c.merit > CHOSEN / 2]
            left = [c for c in _left_to_tell(each, [*chosen, *drafts]) if c.merit < CHOSEN / 2]
            candidates = pinned + left or untold(each.candidates, [])
            drafts.append(choose_lines(candidates, _scored(each, weights).day))
    return drafts


def _scored(contender: Contender, weights: Weights) -> Contender:
    score = round(weigh(contender.features, weights.second_look), 4)
    return replace(contender, day=replace(contender.day, score=score))


def _left_to_tell(contender: Contender, chosen: Iterable[DayDraft]) -> list[Candidate]:
    # Far apart, alike sentences are alike events; only the very same one is a repeat.
    texts = {candidate.text for candidate in contender.candidates}
    nearby = [
        said
        for draft in chosen
        for said in draft.candidates[: draft.lines]
        if abs((draft.day.date - contender.day.date).days) <= NEIGHBOURING_DAYS
        or said.text in texts
    ]
    return untold(contender.candidates, nearby)


def is_wanted(day: ChosenDay, is_doubtful: bool, chosen: int) -> bool:
    """`chosen` days come before it. Doubtful ones fill half of a default length."""
    return chosen < (day.length / 2 if is_doubtful and day.request.dates is None else day.length)


def rate_days(
    pools: Iterable[DayPool], can_show: Callable[[str], bool], weights: Features
) -> list[Contender]:
    """Add what the vectors say: the day of each event, and whether it is part of the story."""
    days = [pool for pool in settle_days(sorted(pools, key=lambda p: p.date)) if pool.candidates]
    if not days:
        return []
    matrices = [vectors_of(pool.candidates) for pool in days]
    weights_of_days = [each.mean(axis=0) * math.log1p(len(each)) for each in matrices]
    # Each day is compared with the story that the others tell.
    others = np.sum(weights_of_days, axis=0) - weights_of_days
    others /= np.maximum(1e-6, np.linalg.norm(others, axis=1, keepdims=True))
    closenesses = list(map(np.matmul, matrices, others))
    astray = _ASTRAY * float(np.median([each.max() for each in closenesses]))
    contenders = []
    for pool, on_story in zip(days, closenesses, strict=True):
        rated = [
            with_features(each, {"on_story": _rounded(closeness)}, weights)
            for each, closeness in zip(pool.candidates, on_story, strict=True)
        ]
        rated.sort(key=Candidate.precedence)
        shown = [c for c in rated if can_show(c.language) or c.merit > CHOSEN / 2] or rated
        near = [
            each for each in shown if each.features["on_story"] >= astray or each.merit > CHOSEN / 2
        ]
        shown = near or [replace(each, doubt=each.doubt or "another story") for each in shown]
        features = {"votes": pool.chosen_by[0].score, "on_story": _rounded(on_story.max())}
        features |= {
            name: max(c.features[name] for c in shown[:_BEST]) for name in ("carried", "eventful")
        }
        contenders.append(Contender(pool.chosen_by[0], tuple(shown), features))
    return contenders


def _is_doubtful(contender: Contender) -> bool:
    return bool(contender.candidates[0].doubt)


def _rounded(value: float) -> float:
    # The last bits of a float32 product differ from one machine to the next.
    return round(float(value), 4)
