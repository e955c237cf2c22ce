"""Choosing a day's lines by merit and by how safely they translate.

Translation is the dearest step. So each day is ordered as if its untried sentences would translate
fairly well, those that come first are translated, and it is ordered again, until nothing changes.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.entries.in_order import segment_for, shown
from chronoglot.model.events.line_selection import SAME_EVENT, likeness, order_entry
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.text.words import length_in_words
from chronoglot.model.translation.checked_translator import Segment, Translation
from chronoglot.schemas.candidates import SPARES, Candidate, DayDraft, DaySummary

# Costs are in units of merit, of which a day's best sentences lie about 0.03 apart.
_UNTRANSLATED, _WARNED, _STAND_IN = 0.5, 0.25, 0.15
_UNTRIED_PER_WORD = 0.002
# A safer translation is no reason to open with colour in place of the day's main event.
_SIDE_EVENT = 0.08
# From this agreement up, few translations are false. Each point under it costs as much merit.
_SAFE, _COST_OF_DOUBT = 0.89, 2.0
# An entry can do without a further line, so an inventor's must be safer than a warning asks.
_SAFE_TO_ADD = 0.86
# A round of translation takes seconds however few its sentences.
_TRIED_AT_ONCE = 2


def write_reranked(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    translator = loaded.translator
    days = list(map(_Day, drafts))
    while wanted := {day: segments for day in days if (segments := day.wanted())}:
        done = translator.translate(segment for segments in wanted.values() for segment in segments)
        for day, segments in wanted.items():
            day.known |= {segment: done[segment] for segment in segments}
    return [day.summary() for day in days]


class _Day:
    def __init__(self, draft: DayDraft) -> None:
        self._draft, self._request = draft, draft.day.request
        self._lines = self._request.sentences + self._request.more
        self._likeness = likeness(draft.candidates, draft.candidates)
        self.known: dict[Segment, Translation] = {}
        """Only what this day asked for, so that it does not depend on the others in its batch."""

    def wanted(self) -> list[Segment]:
        """The entry first. Then a safer first line if one is needed, or else a runner-up."""
        order = self._order(self._draft.candidates, self._lines + SPARES)
        entry = order[:1] + [c for c in order[1 : self._request.sentences] if not c.doubt]
        # What the entry turns down still serves as a runner-up, so half of those are paid for.
        budget = self._request.sentences + math.ceil(self._request.more / 2)
        if not self.known:
            return self._untried(entry)
        if self._untried(order[:1]):
            left = self._left(max(budget, 1 + SPARES))
            return self._untried(order)[: min(_TRIED_AT_ONCE, left)]
        return self._untried(order[: self._lines])[: self._left(budget)]

    def _untried(self, candidates: Sequence[Candidate]) -> list[Segment]:
        return [segment for segment in map(self._segment, candidates) if segment not in self.known]

    def _left(self, budget: int) -> int:
        return max(0, budget - sum(segment.source != segment.target for segment in self.known))

    def summary(self) -> DaySummary:
        order = self._order(self._tried(), self._lines + SPARES)
        entry = order[:1] + [
            c for c in order[1 : self._request.sentences] if self._adds(c, order[0])
        ]
        more = [each for each in order if each not in entry and self._is_as_sound(each, order[0])]
        more = more[: self._request.more]
        first, rest = (tuple(shown(c, self._of(c)) for c in some) for some in (entry, more))
        return DaySummary(day=self._draft.day, sentences=first, more=rest)

    def _is_as_sound(self, candidate: Candidate, first: Candidate) -> bool:
        return not self._of(candidate).warning or bool(self._of(first).warning)

    def _adds(self, candidate: Candidate, first: Candidate) -> bool:
        own = self._of(candidate)
        is_safe = (
            not (own.warning or own.is_stand_in) and own.agreement >= _SAFE_TO_ADD * own.may_invent
        )
        return not candidate.doubt and (is_safe or self._of(first).is_untranslated)

    def _order(self, candidates: Sequence[Candidate], most: int) -> list[Candidate]:
        """A sentence that reports the same thing as a better one may take its rank."""
        everyone = self._draft.candidates
        rated = []
        for each in candidates:
            alike = self._likeness[everyone.index(each)] >= SAME_EVENT
            better = (
                other.merit - self._cost(each)
                for other, is_alike in zip(everyone, alike, strict=True)
                if is_alike and not each.doubt and self._has_failed(other)
            )
            own = each.merit - self._cost(each) - _SIDE_EVENT * (each.event != everyone[0].event)
            rated.append(replace(each, merit=(own + max([own, *better])) / 2))
        return order_entry(rated, most)

    def _cost(self, candidate: Candidate) -> float:
        if self._segment(candidate) not in self.known:
            is_foreign = candidate.language != self._request.target
            return _UNTRIED_PER_WORD * length_in_words(candidate.text) * is_foreign
        own = self._of(candidate)
        if own.warning:
            return _UNTRANSLATED if own.is_untranslated else _WARNED + 0.1 * (1 - own.agreement)
        return max(_COST_OF_DOUBT * (_SAFE - own.agreement), _STAND_IN * own.is_stand_in)

    def _has_failed(self, candidate: Candidate) -> bool:
        return (
            self._segment(candidate) in self.known and self._of(candidate).agreement < _SAFE_TO_ADD
        )

    def _tried(self) -> list[Candidate]:
        return [each for each in self._draft.candidates if self._segment(each) in self.known]

    def _segment(self, candidate: Candidate) -> Segment:
        return segment_for(candidate, self._draft)

    def _of(self, candidate: Candidate) -> Translation:
        return self.known[self._segment(candidate)]
