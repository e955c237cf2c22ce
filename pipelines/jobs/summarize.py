"""The summarize job: a summary of each article, in the reader's language."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import apache_beam as beam

from chronoglot.model.cgs.checkpoint_files import CheckpointRef, resolve_checkpoint
from chronoglot.model.clues.extractors import (
    SPACY_PIPELINES,
    ClueChoice,
    install_hint,
    require_extractor,
    resolve_extractor,
)
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.summarizers.articles import check_summarizer
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.models import settle_translation
from chronoglot.schemas.checkpoints import PLAIN_CLUES
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.summaries import DEFAULT_SUMMARIZER, ArticleGraph, ArticleSummary
from chronoglot.transforms.io.parquet import WriteRecords
from chronoglot.transforms.summaries.articles import (
    SummarizeArticles,
    TranslateArticles,
    TranslateSummaries,
    check_checkpoint,
)
from chronoglot.transforms.summaries.clues import BuildArticleGraphs, ExtractClues

_log = logging.getLogger("chronoglot")
# Below this, starting worker processes costs more than spaCy does.
_PARALLEL_FROM_ARTICLES = 300


@dataclass(frozen=True, kw_only=True)
class SummarySettings:
    target: str
    summarizer: str = DEFAULT_SUMMARIZER
    sentences: int = 3
    translate: Literal["after", "before"] = "after"
    """Pipe-ST or Pipe-TS. A checkpoint's own languages decide this for it."""
    clues: ClueChoice = "auto"
    checkpoint: str | None = None
    translator: str = "auto"
    device: str = "auto"
    accelerator: str = ""
    graphs: bool = False


def summarize(
    intake: Intake,
    settings: SummarySettings,
    output: str | os.PathLike[str],
    beam_flags: Sequence[str] = (),
) -> Job:
    checkpoint = _check(settings)
    device = workers_device(settings.device, settings.accelerator)
    settings = dataclasses.replace(settings, device=device)
    target, hardware = settings.target, (settings.device, settings.accelerator)
    with start_job("summarize", output, beam_flags) as job:
        job.runner.check_reach(
            [checkpoint.location] if checkpoint and not checkpoint.on_hub else []
        )
        job.report["settings"] |= dataclasses.asdict(settings)
        corpus = take_in(job, intake)
        languages = corpus.statistics.languages()
        # Articles are brought into `read`, if that is set, and their summaries are in `written`.
        if checkpoint:
            read: str | None = checkpoint.manifest.source_language
            written = [checkpoint.manifest.target_language]
        else:
            read = target if settings.translate == "before" else None
            written = [read] if read else list(languages)
        pairs = [(each, read) for each in languages if read] + [(each, target) for each in written]
        plan = settle_translation(job, settings.translator, pairs, languages, bool(checkpoint))
        extractors = _settle_models(job, settings, checkpoint, written)
        uses_spacy = set(extractors.values()) != {PLAIN_CLUES}

        def build(pipeline: beam.Pipeline) -> None:
            articles = pipeline | corpus.read()
            if uses_spacy:
                articles |= beam.Reshuffle()
            if read:
                articles |= TranslateArticles(plan, read, *hardware)
            extracts = []
            if checkpoint:
                # What the checkpoint cannot read is summarized in its own words.
                unread = articles | "Unreadable" >> beam.Filter(lambda a: a.language != read)
                articles |= "Readable" >> beam.Filter(lambda a: a.language == read)
                extract = ExtractClues({}) | BuildArticleGraphs() | SummarizeArticles()
                extracts = [unread | "Unread" >> extract]
            clues = articles | ExtractClues(extractors, checkpoint=checkpoint)
            graphs = clues | BuildArticleGraphs()
            summaries = graphs | SummarizeArticles(
                settings.summarizer, settings.sentences, checkpoint, *hardware
            )
            summaries = [summaries, *extracts] | beam.Flatten()
            summaries |= TranslateSummaries(plan, target, *hardware)
            _ = summaries | "Summaries" >> WriteRecords(
                job.staged.path("summaries"), ArticleSummary
            )
            if settings.graphs:
                _ = graphs | "Graphs" >> WriteRecords(job.staged.path("graphs"), ArticleGraph)

        many = corpus.statistics.counts["used"] >= _PARALLEL_FROM_ARTICLES
        job.run("summarize", "Summarizing", build, uses_spacy and many and settings.device == "cpu")
        if not job.runner.is_dry_run:
            job.report["warned"] = job.counters["summaries.warned"]
    return job


def _check(settings: SummarySettings) -> CheckpointRef | None:
    check_checkpoint(settings.summarizer, settings.checkpoint)
    if not settings.checkpoint:
        check_summarizer(settings.summarizer, settings.sentences)
        return None
    checkpoint = resolve_checkpoint(settings.checkpoint)
    source = checkpoint.manifest.source_language
    require_extractor(checkpoint.manifest.clue_extractor, source)
    if settings.translate == "before" and source != settings.target:
        raise InputError(
            f"--translate before would give the checkpoint articles in {settings.target}, "
            f"but it reads {source}."
        )
    return checkpoint


def _settle_models(
    job: Job, settings: SummarySettings, checkpoint: CheckpointRef | None, languages: list[str]
) -> dict[str, str]:
    """Says which models run, and gives the clue extractor of each language that is summarized."""
    if checkpoint:
        manifest = checkpoint.manifest
        extractors = {manifest.source_language: manifest.clue_extractor}
        job.report["models"]["checkpoint"] = checkpoint
        _log.info(
            "Writing with %s (%s, %s to %s) on %s",
            *(checkpoint.location, manifest.architecture.variant),
            *(manifest.source_language, manifest.target_language, settings.device),
        )
    else:
        extractors = {each: resolve_extractor(settings.clues, each) for each in languages}
    job.report["models"]["clues"] = extractors
    for language, name in extractors.items():
        if name != PLAIN_CLUES:
            _log.info("Clues in %s: spaCy's %s and pytextrank", language, name)
            continue
        why = ""
        if not checkpoint and settings.clues == "auto" and language in SPACY_PIPELINES:
            why = (
                f", as no spaCy pipeline is installed. {install_hint(SPACY_PIPELINES[language][0])}"
            )
        _log.info("Clues in %s: TextRank on plain tokens%s", language, why)
    return extractors
