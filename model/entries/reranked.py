"""Choosing a day's lines again, once it is known how safely they translate.

Translation is the dearest step. So only the draft's entry and some runners-up are translated, and
further sentences only while one of them could still make a better first line. That line
tells the event that the draft opens with: a doubtful report never gives way to a lesser event.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.entries.in_order import segment_for, shown
from chronoglot.model.events.likeness import likeness
from chronoglot.model.events.line_selection import (
    order_entry,
    translation_risk,
)
from chronoglot.model.events.weights import Cost, Likeness
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.translation.checked_translator import Segment, Translation
from chronoglot.schemas.candidates import SPARES, Candidate, DayDraft, DaySummary

# Costs are in units of merit.
_UNTRANSLATED, _WARNED, _STAND_IN = 0.5, 0.25, 0.15
# Of two lines that pass, the one that passes more easily is less often false.
_COST_OF_DOUBT = 0.2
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
        self._main_event = min(draft.candidates, key=Candidate.precedence).event
        self._likeness = likeness(draft.candidates, draft.candidates)
        self.known: dict[Segment, Translation] = {}
        """Only what this day asked for, so that it does not depend on the others in its batch."""

    def wanted(self) -> list[Segment]:
        """The entry and its runners-up. Then the sentences that might beat its first line."""
        request, candidates = self._request, self._draft.candidates
        # What the entry turns down still serves as a runner-up, so half of those are paid for.
        budget = request.sentences + math.ceil(request.more / 2)
        if not self.known:
            own = (each for each in candidates if each.language == request.target)
            lines = (*candidates[: self._draft.lines + request.more], *own)
            return self._within(budget, map(self._segment, lines))
        openers = self._openers()
        best = max((self._worth(c) for c in self._tried() if c in openers), default=-math.inf)
        rivals = (c for c in openers if self._worth(c) > best and c not in self._tried())
        ranked = map(self._segment, sorted(rivals, key=self._worth, reverse=True))
        return self._within(max(budget, 1 + SPARES), ranked)[:_TRIED_AT_ONCE]

    def _within(self, budget: int, segments: Iterable[Segment]) -> list[Segment]:
        """Those that need no translation cost nothing."""
        left, wanted = budget - sum(each.source != each.target for each in self.known), []
        for segment in segments:
            if segment.source == segment.target or (left := left - 1) >= 0:
                wanted.append(segment)
        return wanted

    def summary(self) -> DaySummary:
        tried, openers = self._tried(), self._openers()
        rated = [replace(each, merit=self._worth(each)) for each in tried]
        places = [place for place, each in enumerate(tried) if each in openers]
        order = order_entry(rated, self._request, len(rated), places)
        entry = order[:1] + [
            c for c in order[1 : self._request.sentences] if self._adds(c, order[0])
        ]
        more = [each for each in order if each not in entry and self._is_as_sound(each, order[0])]
        more = more[: self._request.more]
        first, rest = (tuple(shown(c, self._of(c)) for c in some) for some in (entry, more))
        return DaySummary(day=self._draft.day, sentences=first, more=rest)

    def _openers(self) -> Sequence[Candidate]:
        """The reports of the draft's first event. Where none can be read, any sentence."""
        everyone = self._draft.candidates
        reports = [
            each
            for each, alike in zip(everyone, self._likeness[0], strict=True)
            if each.event == everyone[0].event or alike >= Likeness.SAME_EVENT
        ]
        tried = [each for each in reports if self._segment(each) in self.known]
        return everyone if all(self._of(each).is_untranslated for each in tried) else reports

    def _is_as_sound(self, candidate: Candidate, first: Candidate) -> bool:
        return not self._of(candidate).warning or bool(self._of(first).warning)

    def _adds(self, candidate: Candidate, first: Candidate) -> bool:
        own = self._of(candidate)
        is_safe = not (own.warning or own.is_stand_in)
        return not candidate.doubt and (is_safe or self._of(first).is_untranslated)

    def _worth(self, candidate: Candidate) -> float:
        """A sentence that reports the same thing as a better one that failed may take its rank."""
        everyone, cost = self._draft.candidates, self._cost(candidate)
        alike = self._likeness[everyone.index(candidate)] >= Likeness.SAME_EVENT
        better = (
            other.merit - cost
            for other, is_alike in zip(everyone, alike, strict=True)
            if is_alike and not candidate.doubt and self._has_failed(other)
        )
        own = candidate.merit - cost - Cost.SIDE_EVENT * (candidate.event != self._main_event)
        return (own + max([own, *better])) / 2

    def _cost(self, candidate: Candidate) -> float:
        if self._segment(candidate) not in self.known:
            return translation_risk(candidate, self._request.target)
        own = self._of(candidate)
        if own.warning:
            return _UNTRANSLATED if own.is_untranslated else _WARNED + 0.1 * (1 - own.agreement)
        return max(_COST_OF_DOUBT * (1 - own.agreement), _STAND_IN * own.is_stand_in)

    def _has_failed(self, candidate: Candidate) -> bool:
        return self._segment(candidate) in self.known and bool(self._of(candidate).warning)

    def _tried(self) -> list[Candidate]:
        return [each for each in self._draft.candidates if self._segment(each) in self.known]

    def _segment(self, candidate: Candidate) -> Segment:
        return segment_for(candidate, self._draft)

    def _of(self, candidate: Candidate) -> Translation:
        return self.known[self._segment(candidate)]
