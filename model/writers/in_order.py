"""Translating a day's sentences in the order that a summarizer gave them."""

from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.faithfulness import Claim
from chronoglot.model.translation.families import may_invent
from chronoglot.model.translation.rendering import Job, Renderer, Rendering
from chronoglot.model.writers.tools import Tools
from chronoglot.schemas.candidates import Candidate, DayDraft, DaySummary
from chronoglot.schemas.timelines import TimelineSentence


def job_for(candidate: Candidate, draft: DayDraft) -> Job:
    return Job(candidate.text, candidate.language, draft.day.request.target)


def shown(candidate: Candidate, rendering: Rendering) -> TimelineSentence:
    line = candidate.shown(rendering.text, rendering.translator, rendering.warning)
    return replace(line, text=line.original) if rendering.is_untranslated else line


def write_in_order(drafts: Sequence[DayDraft], tools: Tools) -> list[DaySummary]:
    renderer = tools.renderer
    done = _check_translated(drafts, renderer)

    def lines(draft: DayDraft) -> list[tuple[Candidate, Job]]:
        jobs = [(each, job_for(each, draft)) for each in draft.candidates]
        usable = [(c, job) for c, job in jobs if job not in done or not done[job].is_untranslated]
        return (usable or jobs)[: draft.day.request.sentences + draft.day.request.more]

    while todo := [job for draft in drafts for _, job in lines(draft) if job not in done]:
        done |= renderer.render(todo)
    summaries = []
    for draft in drafts:
        sentences = tuple(shown(candidate, done[job]) for candidate, job in lines(draft))
        cut = draft.day.request.sentences
        summaries.append(DaySummary(day=draft.day, sentences=sentences[:cut], more=sentences[cut:]))
    return summaries


def _check_translated(drafts: Sequence[DayDraft], renderer: Renderer) -> dict[Job, Rendering]:
    """The candidates that were translated before they were chosen."""
    inventors = {route.label for route in renderer.plan.routes if may_invent(route)}
    claims = {
        (job_for(c, draft), c.translator): Claim.of_translation(
            c.original, c.text, c.translated_from, c.language, c.translator in inventors
        )
        for draft in drafts
        for c in draft.candidates
        if c.translated_from
    }
    verdicts = renderer.check(list(claims.values()))
    return {
        job: Rendering(job.text, translator, *verdict)
        for (job, translator), verdict in zip(claims, verdicts, strict=True)
    }
