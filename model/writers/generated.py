"""Entries that a trained ClueGraphSum model writes."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.faithfulness import Claim, Passage
from chronoglot.model.translation.rendering import Job, Renderer
from chronoglot.model.writers.in_order import write_in_order
from chronoglot.schemas.candidates import SPARES, Candidate, DayDraft, DaySummary
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.settings import Models
from chronoglot.schemas.timelines import TimelineSentence

if TYPE_CHECKING:
    from chronoglot.model.cgs.generation import Generator

NEEDS_CHECKPOINT = "--summarizer cgs needs --checkpoint DIR, which `chronoglot train` makes."


def write_generated(
    drafts: Sequence[DayDraft], renderer: Renderer, models: Models
) -> list[DaySummary]:
    """Other languages are translated for the model. A day that it cannot read is extracted."""
    from chronoglot.model.cgs.generation import summarize_days

    generator = _load(models.checkpoint, models.device)
    manifest = generator.checkpoint.manifest
    source, most = manifest.source_language, manifest.architecture.max_sentences
    best = [draft.candidates[: most + SPARES] for draft in drafts]
    done = renderer.translate(Job(c.text, c.language, source) for day in best for c in day)
    usable = [
        [(each, text) for each in day if (text := done[Job(each.text, each.language, source)])]
        for day in best
    ]
    written = summarize_days(generator, [[text for _, text in day[:most]] for day in usable])
    summaries = []
    for draft, day, (text, read) in zip(drafts, usable, written, strict=True):
        if text:
            line = _line(text, [day[place][0] for place in read], draft, renderer)
            summaries.append(DaySummary(day=draft.day, sentences=(line,)))
        else:
            summaries += write_in_order([replace(draft, candidates=draft.candidates[:1])], renderer)
    return summaries


@functools.lru_cache(maxsize=1)
def _load(model: ModelRef | None, device: str) -> "Generator":
    from chronoglot.model.cgs.generation import load_generator

    if model is None:
        raise InputError(NEEDS_CHECKPOINT)
    checkpoint = resolve_checkpoint(model.name)
    if checkpoint.manifest.fingerprint != model.revision:
        raise ChronoglotError(f"{checkpoint.location} has changed since the job was launched.")
    return load_generator(checkpoint, device)


def _line(
    text: str, read: Sequence[Candidate], draft: DayDraft, renderer: Renderer
) -> TimelineSentence:
    originals = tuple(Passage(each.text, each.language) for each in read)
    passage = Passage(text, draft.day.request.target)
    [verdict] = renderer.check([Claim(passage, originals, whole=False, may_invent=True)])
    sources = dict.fromkeys(each.source for each in read)
    line = read[0].shown(text, warning=verdict.warning)
    return replace(line, generated=True, sources=tuple(sources))
