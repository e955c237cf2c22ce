"""Putting sentences into a reader's language: the best translation there is, and its warning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chronoglot.model.faithfulness import Claim, Verdict
from chronoglot.model.text.standalone import is_foreign
from chronoglot.model.translation.families import may_invent
from chronoglot.model.translation.translator import first_sound
from chronoglot.schemas.models import Route, TranslationPlan
from chronoglot.schemas.warnings import Concern


class Job(NamedTuple):
    text: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Rendering:
    text: str
    """The original, if it needs no translation or has none."""
    translator: str = ""
    warning: str = ""
    agreement: float = 1.0
    is_stand_in: bool = False
    """Whether a second translator made it, which is the poorer writer."""
    may_invent: bool = False

    @property
    def is_untranslated(self) -> bool:
        return bool(self.warning) and not self.translator


@dataclass(frozen=True)
class Renderer:
    plan: TranslationPlan
    drafts: Callable[[Sequence[tuple[str, Route]]], list[list[str]]]
    check: Callable[[Sequence[Claim]], list[Verdict]]

    def render(self, jobs: Iterable[Job]) -> dict[Job, Rendering]:
        """Beams are tried in turn. If all fail an exact check, so is the pair's next route."""
        done = {job: self._untranslated(job) for job in jobs}
        # A quotation in another language than its article's would pass for that language.
        left = [job for job in done if not is_foreign(job.text, job.source)]
        turn = 0
        while asked := {job: r[turn] for job in left if len(r := self._routes(job)) > turn}:
            for job, options in self._options(asked, is_stand_in=turn > 0).items():
                if sound := [each for each in options if not each.warning]:
                    done[job] = sound[0]
                elif options and done[job].is_untranslated:
                    done[job] = max(options, key=lambda each: each.agreement)
            left = [job for job in asked if not done[job].agreement]
            turn += 1
        return done

    def translate(self, jobs: Iterable[Job]) -> dict[Job, str | None]:
        """Unchecked but for its numbers, for text that a model reads. None where there is none."""
        done = {job: job.text if job.source == job.target else None for job in jobs}
        asked = {job: route for job in done if (route := self.plan.route(job.source, job.target))}
        found = self.drafts([(job.text, route) for job, route in asked.items()])
        for job, drafts in zip(asked, found, strict=True):
            done[job] = first_sound(job.text, drafts, job.source, job.target)
        return done

    def _routes(self, job: Job) -> list[Route]:
        return self.plan.routes_for(job.source, job.target)

    def _untranslated(self, job: Job) -> Rendering:
        if job.source == job.target and not is_foreign(job.text, job.source):
            return Rendering(job.text)
        concern = Concern.FAILED if self._routes(job) else Concern.NO_TRANSLATOR
        return Rendering(job.text, warning=concern.about(), agreement=0.0)

    def _options(self, asked: dict[Job, Route], is_stand_in: bool) -> dict[Job, list[Rendering]]:
        found = self.drafts([(job.text, route) for job, route in asked.items()])
        pairs = [(job, draft) for job, drafts in zip(asked, found, strict=True) for draft in drafts]
        claims = [
            Claim.of_translation(job.text, draft, job.source, job.target, may_invent(asked[job]))
            for job, draft in pairs
        ]
        options: dict[Job, list[Rendering]] = {job: [] for job in asked}
        for (job, draft), verdict in zip(pairs, self.check(claims), strict=True):
            options[job].append(
                Rendering(draft, asked[job].label, *verdict, is_stand_in, may_invent(asked[job]))
            )
        return options
