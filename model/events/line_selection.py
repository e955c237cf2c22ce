"""Ordering one day's candidates, so that each sentence of an entry adds something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chronoglot.model.events.likeness import likeness
from chronoglot.model.events.weights import Cost, Likeness, Odds
from chronoglot.model.text.refusals import WEAK
from chronoglot.model.text.words import length_in_words
from chronoglot.schemas.candidates import SPARES, Candidate, ChosenDay, DayDraft
from chronoglot.schemas.settings import TimelineRequest


def untold(candidates: Sequence[Candidate], nearby: Sequence[Candidate]) -> list[Candidate]:
    """Those that the neighbouring days' lines leave to be said, and how near these come."""
    before = likeness(candidates, nearby).max(axis=1, initial=0)
    return [
        replace(each, features={**each.features, "told": float(told)})
        for each, told in zip(candidates, before, strict=True)
        # With no day of its own, it is likelier to be a later article's retelling.
        if told < (Likeness.RETOLD if each.days else Likeness.SAME_REPORT)
    ]


def translation_risk(candidate: Candidate, target: str) -> float:
    """What a sentence is expected to lose in merit, before its translation is known."""
    return (
        Cost.TO_TRANSLATE_A_WORD * length_in_words(candidate.text) * (candidate.language != target)
    )


def choose_lines(candidates: Sequence[Candidate], day: ChosenDay) -> DayDraft:
    """The entry's sentences by merit, then the runners-up, then those that would only repeat."""
    request, main_event = day.request, candidates[0].event
    expected = [
        replace(
            each,
            merit=each.merit
            - translation_risk(each, request.target)
            - Cost.SIDE_EVENT * (each.event != main_event),
        )
        for each in candidates
    ]
    first, *others = order_entry(expected, request, request.sentences + request.more + SPARES)
    entry = [first, *(each for each in others[: request.sentences - 1] if not each.doubt)]
    by_id = {each.id: each for each in candidates}
    ids = dict.fromkeys(each.id for each in (*entry, *others, *candidates))
    return DayDraft(day=day, candidates=tuple(map(by_id.__getitem__, ids)), lines=len(entry))


def order_entry(
    candidates: Sequence[Candidate],
    request: TimelineRequest,
    most: int,
    openers: Sequence[int] = (),
) -> list[Candidate]:
    """The best in turn. Those that would add nothing come last, with a `doubt` that says why.

    With `openers`, only a candidate at one of those places may come first.
    """
    alike = likeness(candidates, candidates)
    here, left = np.zeros(len(candidates)), set(range(len(candidates)))
    chosen: list[Candidate] = []
    least = Odds.SECOND_LINE if request.sentences < Odds.LONG_ENTRY else Odds.FURTHER_LINE

    def rated(index: int) -> tuple[bool, float, int, str]:
        candidate = candidates[index]
        reason = _adds_nothing(candidate, chosen[0], here[index], least) if chosen else ""
        repeated = max(candidate.features["told"], here[index])
        excess = max(0.0, repeated - Likeness.RELATED) / (Likeness.SAME_WORDS - Likeness.RELATED)
        return bool(reason), round(Cost.REPEAT * excess - candidate.merit, 5), index, reason

    while left and len(chosen) < most:
        *_, index, reason = min(map(rated, openers if openers and not chosen else left))
        chosen.append(
            replace(candidates[index], doubt=reason if chosen else candidates[index].doubt)
        )
        here = np.maximum(here, alike[index])
        left = {each for each in left - {index} if here[each] < Likeness.SAME_WORDS}
    return chosen


def _adds_nothing(candidate: Candidate, first: Candidate, likeness: float, least: float) -> str:
    if candidate.doubt not in ("", WEAK):
        return candidate.doubt
    # An article does not say one thing twice, and its own lead is the context for its details.
    continues = (
        candidate.article_id == first.article_id and 0 < candidate.position - first.position <= 2
    )
    if (
        likeness >= Likeness.SAME_EVENT or candidate.event == first.event is not None
    ) and not continues:
        return "retold"
    if candidate.features["detail"] and not continues:
        return "detail"
    is_headline = candidate.features["headline"] > first.features["headline"]
    will_do = candidate.features["kept"] >= least or (continues and not candidate.doubt)
    return "" if will_do and not is_headline else WEAK
