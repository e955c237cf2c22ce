"""The summarize job: a summary of each article, in the reader's language."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import apache_beam as beam

from chronoglot.model.clues.articles import article_text
from chronoglot.model.clues.extractors import (
    SPACY_PIPELINES,
    ClueChoice,
    install_hint,
    require_extractor,
    resolve_extractor,
)
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.summarizers.articles import best_part, check_summarizer
from chronoglot.model.translation.planning import plan_translation
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.models import choose_author
from chronoglot.schemas.checkpoints import PLAIN_CLUES, CheckpointRef
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.parquet import parquet_files, records_in
from chronoglot.schemas.summaries import (
    DEFAULT_SENTENCES,
    DEFAULT_SUMMARIZER,
    ArticleGraph,
    ArticleSummary,
)
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.exports.digest import render_digest
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.summaries.articles import (
    SummarizeArticles,
    TranslateArticles,
    TranslateSummaries,
    WriteSummaries,
)
from chronoglot.transforms.summaries.clues import BuildArticleGraphs, ExtractClues

_log = logging.getLogger("chronoglot")
# Below this, starting worker processes costs more than spaCy does.
_PARALLEL_FROM_ARTICLES = 300
_SENTENCES_FOR_AN_LLM = 30


@dataclass(frozen=True, kw_only=True)
class SummarySettings(ModelChoice):
    target: str
    summarizer: str = DEFAULT_SUMMARIZER
    sentences: int = DEFAULT_SENTENCES
    translate: Literal["after", "before"] = "after"
    """Pipe-ST or Pipe-TS. A checkpoint's own languages decide this for it."""
    clues: ClueChoice = "auto"
    graphs: bool = False


def summarize(
    intake: Intake,
    settings: SummarySettings,
    output: str | os.PathLike[str],
    beam_flags: Sequence[str] = (),
) -> Job:
    author, checkpoint = _check(settings)
    settings = dataclasses.replace(
        settings, device=workers_device(settings.device, settings.accelerator)
    )
    with start_job("summarize", output, beam_flags) as job:
        if checkpoint and checkpoint.location and not checkpoint.on_hub:
            job.runner.check_reach([checkpoint.location])
        job.report["settings"] |= dataclasses.asdict(settings)
        corpus = take_in(job, intake)
        languages, target = corpus.statistics.languages(), settings.target
        # Articles are brought into `read`, if that is set. A failed line falls back on its source.
        read = (
            checkpoint.manifest.source_language
            if checkpoint
            else target * (settings.translate == "before")
        )
        models = settings.settle(job, intake, languages, [target], settings.summarizer)
        extractors = _settle_clues(job, settings, checkpoint, [read] if read else list(languages))
        uses_spacy = set(extractors.values()) != {PLAIN_CLUES}

        def build(pipeline: beam.Pipeline) -> None:
            articles = pipeline | corpus.read()
            if uses_spacy:
                articles |= beam.Reshuffle()
            if author:
                most = (
                    checkpoint.manifest.architecture.max_sentences
                    if checkpoint
                    else _SENTENCES_FOR_AN_LLM
                )
                articles = articles | beam.Map(article_text) | map_each("clues", best_part, most)
            if read:
                articles |= TranslateArticles(models, read)
            graphs = (
                articles | ExtractClues(extractors, checkpoint=checkpoint) | BuildArticleGraphs()
            )
            if author:
                summaries = graphs | WriteSummaries(models, target, settings.sentences)
            else:
                summaries = graphs | SummarizeArticles(settings.summarizer, settings.sentences)
            summaries |= TranslateSummaries(models, target)
            _ = summaries | "Summaries" >> WriteRecords(
                job.staged.path("summaries"), ArticleSummary
            )
            if settings.graphs:
                _ = graphs | "Graphs" >> WriteRecords(job.staged.path("graphs"), ArticleGraph)

        many = corpus.statistics.counts["used"] >= _PARALLEL_FROM_ARTICLES
        job.run("summarize", "Summarizing", build, uses_spacy and many and settings.device == "cpu")
        if not job.runner.is_dry_run:
            job.report["warned"] = job.counters["summaries.warned"]
            _write_digest(job, target)
    return job


def _write_digest(job: Job, target: str) -> None:
    paths = parquet_files(job.staged.path("summaries"))
    summaries = (each for path in paths for each in records_in(path, ArticleSummary))
    for name, content in render_digest(summaries, target).items():
        job.staged.write(name, content)


def _check(settings: SummarySettings) -> tuple[ModelRef | None, CheckpointRef | None]:
    plan_translation(settings.translator, [], llm_url=settings.llm_url)
    author, checkpoint = choose_author(settings.summarizer, settings.checkpoint, settings.llm_url)
    if not author:
        check_summarizer(settings.summarizer, settings.sentences)
    if checkpoint:
        source = checkpoint.manifest.source_language
        require_extractor(checkpoint.manifest.clue_extractor, source)
        if settings.translate == "before" and source != settings.target:
            raise InputError(
                f"--translate before would give the checkpoint articles in {settings.target}, "
                f"but it reads {source}."
            )
    return author, checkpoint


def _settle_clues(
    job: Job, settings: SummarySettings, checkpoint: CheckpointRef | None, languages: list[str]
) -> dict[str, str]:
    """Says and gives the clue extractor of each language that is summarized."""
    if checkpoint:
        extractors = {checkpoint.manifest.source_language: checkpoint.manifest.clue_extractor}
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
