"""Ordering one day's candidates, so that each sentence of an entry adds something."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.text.words import length_in_words, terms
from chronoglot.schemas.candidates import SPARES, Candidate, ChosenDay, DayDraft

# Likeness is the default embedder's cosine, plus a share of the overlap in words.
_OVERLAP = 0.3
_RELATED, SAME_EVENT, _SAME_WORDS = 0.4, 0.62, 0.85
_REPEAT_COST = 0.1
_FAR_BEHIND = 0.2
# Costs are in units of merit, of which a day's best sentences lie about 0.03 apart.
_TO_TRANSLATE_A_WORD = 0.002
SIDE_EVENT = 0.08
"""A safer translation is no reason to open with colour in place of the day's main event."""


def likeness(rows: Sequence[Candidate], columns: Sequence[Candidate]) -> NDArray[np.float64]:
    if not rows or not columns:
        return np.zeros((len(rows), len(columns)))
    bags = [[_bag(each.text, each.language) for each in side] for side in (rows, columns)]
    overlaps = [[len(a & b) / max(1, min(len(a), len(b))) for b in bags[1]] for a in bags[0]]
    cosines = vectors_of(rows) @ vectors_of(columns).T
    alike: NDArray[np.float64] = cosines + _OVERLAP * np.array(overlaps)
    return alike.round(4)


def untold(candidates: Sequence[Candidate], nearby: Sequence[Candidate]) -> list[Candidate]:
    """Those that the neighbouring days' lines leave to be said, and how near these come."""
    before = likeness(candidates, nearby).max(axis=1, initial=0)
    return [
        replace(each, features={**each.features, "told": float(told)})
        for each, told in zip(candidates, before, strict=True)
        if told < _SAME_WORDS
    ]


def translation_risk(candidate: Candidate, target: str) -> float:
    """What a sentence is expected to lose in merit, before its translation is known."""
    return _TO_TRANSLATE_A_WORD * length_in_words(candidate.text) * (candidate.language != target)


def choose_lines(candidates: Sequence[Candidate], day: ChosenDay) -> DayDraft:
    """The entry's sentences by merit, then the runners-up, then those that would only repeat."""
    request, main_event = day.request, candidates[0].event
    expected = [
        replace(
            each,
            merit=each.merit
            - translation_risk(each, request.target)
            - SIDE_EVENT * (each.event != main_event),
        )
        for each in candidates
    ]
    first, *others = order_entry(expected, request.sentences + request.more + SPARES)
    entry = [first, *(each for each in others[: request.sentences - 1] if not each.doubt)]
    by_id = {each.id: each for each in candidates}
    ids = dict.fromkeys(each.id for each in (*entry, *others, *candidates))
    return DayDraft(day=day, candidates=tuple(map(by_id.__getitem__, ids)), lines=len(entry))


def order_entry(
    candidates: Sequence[Candidate], most: int, openers: Sequence[int] = ()
) -> list[Candidate]:
    """The best in turn. Those that would add nothing come last, with a `doubt` that says why.

    With `openers`, only a candidate at one of those places may come first.
    """
    alike = likeness(candidates, candidates)
    here, left = np.zeros(len(candidates)), set(range(len(candidates)))
    chosen: list[Candidate] = []

    def rated(index: int) -> tuple[bool, float, int, str]:
        candidate = candidates[index]
        reason = _adds_nothing(candidate, chosen[0], here[index]) if chosen else ""
        repeated = max(candidate.features["told"], here[index])
        excess = max(0.0, repeated - _RELATED) / (_SAME_WORDS - _RELATED)
        return bool(reason), round(_REPEAT_COST * excess - candidate.merit, 5), index, reason

    while left and len(chosen) < most:
        *_, index, reason = min(map(rated, openers if openers and not chosen else left))
        chosen.append(replace(candidates[index], doubt=candidates[index].doubt or reason))
        here = np.maximum(here, alike[index])
        left = {each for each in left - {index} if here[each] < _SAME_WORDS}
    return chosen


def _adds_nothing(candidate: Candidate, first: Candidate, likeness: float) -> str:
    if candidate.doubt:
        return candidate.doubt
    # An article does not say one thing twice, and its own lead is the context for its details.
    continues = (
        candidate.article_id == first.article_id and 0 < candidate.position - first.position <= 2
    )
    if (likeness >= SAME_EVENT or candidate.event == first.event is not None) and not continues:
        return "retold"
    if candidate.features["detail"] and not continues:
        return "detail"
    return "weak" if _is_weak(candidate, first, continues) else ""


def _is_weak(candidate: Candidate, first: Candidate, continues: bool) -> bool:
    features = candidate.features
    if features["headline"] > first.features["headline"]:
        return True
    news = continues or features["listed"] or features["fresh_lead"] == 1
    backed = features["support"] or features["names_day"]
    return not news and (not backed or candidate.merit < first.merit - _FAR_BEHIND)


@functools.lru_cache(maxsize=1024)
def _bag(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(text, language))
