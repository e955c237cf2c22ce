"""Choosing a timeline's days and sentences together, so that no event is told twice."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.events.belonging import belonging
from chronoglot.model.events.coverage import Coverage
from chronoglot.model.events.event_dates import settle_days
from chronoglot.model.events.line_selection import choose_lines, untold
from chronoglot.model.events.shortlist import refusal_of, with_features
from chronoglot.model.events.top_days import FEWEST_DAYS
from chronoglot.model.events.weights import Cost, Features, Odds, Reach, Weights, weigh
from chronoglot.model.text.refusals import WEAK, Stage
from chronoglot.schemas.candidates import CHOSEN, Candidate, ChosenDay, DayDraft, DayPool

SPARE_DAYS = 4
"""How many that were nearly chosen are offered to an editor."""


@dataclass(frozen=True)
class Contender:
    """A day with its rated candidates, best first."""

    day: ChosenDay
    candidates: tuple[Candidate, ...]
    features: Features


def select_days(
    pools: Iterable[DayPool], coverage: Coverage, can_show: Callable[[str], bool], weights: Weights
) -> list[DayDraft]:
    """`pools` are the clustered shortlists of one timeline's days, spares included."""
    scored = {each.day.date: _scored(each, weights) for each in rate_days(pools, can_show, weights)}
    order = coverage.in_order({d: (c.day.score, c.candidates[0]) for d, c in scored.items()})
    drafts: list[DayDraft] = []
    chosen: list[DayDraft] = []
    for each in sorted(map(scored.__getitem__, order), key=_is_faulty):
        is_spare = len(chosen) >= places_for(each.day, each.candidates[0])
        if is_spare and len(drafts) - len(chosen) == SPARE_DAYS:
            continue
        left = _left_to_tell(each, chosen)
        if not left or (left[0].doubt and not _is_doubtful(each)):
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
    for each in rate_days(pools, can_show, weights):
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
        if abs((draft.day.date - contender.day.date).days) <= Reach.NEIGHBOURING_DAYS
        or said.text in texts
    ]
    return untold(contender.candidates, nearby)


def places_for(day: ChosenDay, line: Candidate) -> float:
    """How far down the timeline a day with this line may stand."""
    if not line.doubt or day.request.dates:
        return day.length
    is_passable = line.doubt == WEAK and line.features["kept"] >= Odds.BIG_DAYS_LINE
    return max(FEWEST_DAYS, is_passable * day.length / 2)


def rate_days(
    pools: Iterable[DayPool], can_show: Callable[[str], bool], weights: Weights
) -> list[Contender]:
    """Add what the vectors say: the day of each event, and whether it is part of the story."""
    days = [pool for pool in settle_days(sorted(pools, key=lambda p: p.date)) if pool.candidates]
    contenders = []
    for pool, belongings in zip(days, belonging(days), strict=True):
        day = pool.chosen_by[0]
        rated = [
            _with_doubt(with_features(each, own, weights.sentences), day, weights)
            for each, own in zip(pool.candidates, belongings, strict=True)
        ]
        rated.sort(key=Candidate.precedence)
        shown = [c for c in rated if can_show(c.language) or c.merit > CHOSEN / 2] or rated
        contenders.append(Contender(day, tuple(shown), day_features(day, shown)))
    return contenders


def day_features(day: ChosenDay, best_first: Sequence[Candidate]) -> Features:
    """Its votes, how good its first line is, and the most that its best sentences have."""
    best = [each.features for each in best_first[:3]]
    return {
        "votes": day.score,
        "kept": math.log(best[0]["kept"] + 0.05),
        "carried": max(each["carried"] for each in best),
        "listed": max(each["listed"] for each in best),
        "major": max(each["major"] * each["kept"] for each in best),
        "turning": max(each["turning"] * each["names_subject"] * each["kept"] for each in best),
    }


def chance_of_keeping(features: Features, weights: Weights) -> float:
    return round(1 / (1 + math.exp(-weigh({**features, "even": 1.0}, weights.keeping))), 4)


def _with_doubt(candidate: Candidate, day: ChosenDay, weights: Weights) -> Candidate:
    kept = chance_of_keeping(candidate.features, weights)
    major = candidate.features["major"] * candidate.features["near_subject"]
    is_weak = kept < Odds.LINE - Odds.FOR_A_MAJOR_EVENT * major
    candidate = with_features(candidate, {"kept": kept, "weak": float(is_weak)}, {})
    doubt = refusal_of(candidate, day, Stage.MEANING)
    cost = Cost.DOUBT * (bool(doubt) + (doubt not in ("", WEAK)))
    return replace(candidate, doubt=doubt, merit=candidate.merit - cost)


def _is_doubtful(contender: Contender) -> bool:
    return bool(contender.candidates[0].doubt)


def _is_faulty(contender: Contender) -> bool:
    """A big day may stand on a line that is merely weak. With a worse one it comes last."""
    return contender.candidates[0].doubt not in ("", WEAK)
