"""Putting sentences into a reader's language: the best translation there is, and its warning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronoglot.model.faithfulness import Claim, Verdict
from chronoglot.model.text.foreign import is_foreign
from chronoglot.model.translation.translator import first_sound
from chronoglot.schemas.models import Route, TranslationPlan
from chronoglot.schemas.warnings import Concern


class Segment(NamedTuple):
    text: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Translation:
    text: str
    """The original, if it needs no translation or has none."""
    translator: str = ""
    warning: str = ""
    agreement: float = 1.0
    is_stand_in: bool = False
    """Whether a second translator made it, which is the poorer writer."""

    @property
    def is_untranslated(self) -> bool:
        return bool(self.warning) and not self.translator


@dataclass(frozen=True)
class CheckedTranslator:
    plan: TranslationPlan
    drafts: Callable[[Sequence[tuple[str, Route]]], list[list[str]]]
    check: Callable[[Sequence[Claim]], list[Verdict]]

    def translate(self, segments: Iterable[Segment]) -> dict[Segment, Translation]:
        """Beams are tried in turn. If all fail an exact check, so is the pair's next route."""
        done = {segment: self._untranslated(segment) for segment in segments}
        # A quotation in another language than its article's would pass for that language.
        left = [segment for segment in done if not is_foreign(segment.text, segment.source)]
        turn = 0
        while asked := {
            segment: r[turn] for segment in left if len(r := self._routes(segment)) > turn
        }:
            for segment, options in self._options(asked, is_stand_in=turn > 0).items():
                if sound := [each for each in options if not each.warning]:
                    done[segment] = sound[0]
                elif options and done[segment].is_untranslated:
                    done[segment] = max(options, key=lambda each: each.agreement)
            left = [segment for segment in asked if not done[segment].agreement]
            turn += 1
        return done

    def translate_unchecked(self, segments: Iterable[Segment]) -> dict[Segment, str | None]:
        """Unchecked but for its numbers, for text that a model reads. None where there is none."""
        done = {
            segment: segment.text if segment.source == segment.target else None
            for segment in segments
        }
        asked = {
            segment: route
            for segment in done
            if (route := self.plan.route(segment.source, segment.target))
        }
        found = self.drafts([(segment.text, route) for segment, route in asked.items()])
        for segment, drafts in zip(asked, found, strict=True):
            done[segment] = first_sound(segment.text, drafts, segment.source, segment.target)
        return done

    def _routes(self, segment: Segment) -> list[Route]:
        return self.plan.routes_for(segment.source, segment.target)

    def _untranslated(self, segment: Segment) -> Translation:
        if segment.source == segment.target and not is_foreign(segment.text, segment.source):
            return Translation(segment.text)
        concern = Concern.FAILED if self._routes(segment) else Concern.NO_TRANSLATOR
        return Translation(segment.text, warning=concern.about(), agreement=0.0)

    def _options(
        self, asked: dict[Segment, Route], is_stand_in: bool
    ) -> dict[Segment, list[Translation]]:
        """Each segment's drafts as far as its first sound one. Those after it go unchecked."""
        found = self.drafts([(segment.text, route) for segment, route in asked.items()])
        waiting = {segment: list(drafts) for segment, drafts in zip(asked, found, strict=True)}
        options: dict[Segment, list[Translation]] = {segment: [] for segment in asked}
        while turn := {segment: drafts.pop(0) for segment, drafts in waiting.items() if drafts}:
            claims = [
                Claim.of_translation(segment.text, draft, segment.source, segment.target)
                for segment, draft in turn.items()
            ]
            for (segment, draft), verdict in zip(turn.items(), self.check(claims), strict=True):
                label = asked[segment].label
                options[segment].append(Translation(draft, label, *verdict, is_stand_in))
                if not verdict.warning:
                    del waiting[segment]
        return options
