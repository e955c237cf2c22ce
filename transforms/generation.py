"""Entries that a trained ClueGraphSum model writes."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from chronoglot.model.cgs.store import resolve_checkpoint
from chronoglot.model.faithfulness import Claim, Passage
from chronoglot.model.translation.entries import translate_days
from chronoglot.model.translation.rendering import Job, Renderer
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.selection import SPARES, Candidate, DayDraft, DayPool, DaySummary
from chronoglot.schemas.settings import Models
from chronoglot.schemas.timelines import Source, TimelineSentence
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.renderer import load_renderer
from chronoglot.transforms.stage import PCollection, Stage

if TYPE_CHECKING:
    from chronoglot.model.cgs.generation import Generator

NEEDS_CHECKPOINT = "--summarizer cgs needs --checkpoint DIR, which `chronoglot train` makes."

_DAYS_PER_BATCH = 64


@dataclass(eq=False)
class GenerateEntries(Stage):
    """Shortlists in, `DaySummary`s out. Other languages are translated for the model."""

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        load = functools.partial(_load, self.models)
        hint = self.models.accelerator
        return pools | RunModel("generate", load, _generate, lambda _: 1, _DAYS_PER_BATCH, hint)


@dataclass(frozen=True)
class _Writer:
    """Not a tuple, because Beam keeps a weak reference to the model that it shares."""

    generator: "Generator"
    renderer: Renderer


def _load(models: Models) -> _Writer:
    from chronoglot.model.cgs.generation import load_generator

    if models.checkpoint is None:
        raise InputError(NEEDS_CHECKPOINT)
    checkpoint = resolve_checkpoint(models.checkpoint.name)
    if checkpoint.manifest.fingerprint != models.checkpoint.revision:
        raise ChronoglotError(f"{checkpoint.location} has changed since the job was launched.")
    renderer = load_renderer(models.translation, models.device, models.store)
    return _Writer(load_generator(checkpoint, models.device), renderer)


def _generate(pools: Sequence[DayPool], writer: _Writer) -> list[DaySummary]:
    from chronoglot.model.cgs.generation import summarize_days

    manifest = writer.generator.checkpoint.manifest
    source, most = manifest.source_language, manifest.architecture.max_sentences
    best = [pool.candidates[: most + SPARES] for pool in pools]
    done = writer.renderer.translate(Job(c.text, c.language, source) for day in best for c in day)
    usable = [
        [(each, text) for each in day if (text := done[Job(each.text, each.language, source)])]
        for day in best
    ]
    written = summarize_days(writer.generator, [[text for _, text in day[:most]] for day in usable])
    summaries = []
    for pool, day, (text, read) in zip(pools, usable, written, strict=True):
        draft = DayDraft(day=pool.chosen_by[0], candidates=pool.candidates[:1])
        if text:
            line = _line(text, [day[place][0] for place in read], draft, writer.renderer)
            summaries.append(DaySummary(day=draft.day, sentences=(line,)))
        else:
            summaries += translate_days([draft], writer.renderer)
    return summaries


def _line(
    text: str, read: Sequence[Candidate], draft: DayDraft, renderer: Renderer
) -> TimelineSentence:
    originals = tuple(Passage(each.text, each.language) for each in read)
    passage = Passage(text, draft.day.request.target)
    [verdict] = renderer.check([Claim(passage, originals, whole=False, may_invent=True)])
    sources = dict.fromkeys(Source(c.article_id, c.language, c.published, c.url) for c in read)
    line = read[0].shown(text, warning=verdict.warning)
    return replace(line, generated=True, sources=tuple(sources))
