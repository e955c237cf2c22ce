"""The first pipeline of every job: articles in, documents as Parquet, and their statistics.

Only once it has run are the languages known, and with them the models that the job needs.
"""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.dates import check_tagger, tagger_revision
from chronoglot.pipelines.jobs.corpus import Corpus, write_corpus
from chronoglot.pipelines.jobs.left_out import report_counts, require_articles, require_few_rejects
from chronoglot.pipelines.runtime.job import Job
from chronoglot.pipelines.runtime.store import open_store
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.files import absolute
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.runs import SKIPPED_FILE
from chronoglot.schemas.status import Code
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.ingest.cleaning import CleanArticles
from chronoglot.transforms.ingest.reading import CreateArticles, ReadArticles
from chronoglot.transforms.ingest.tagging import TagDates
from chronoglot.transforms.readers.discovery import unknown_endings

# Below this, starting worker processes costs more than they save.
_PARALLEL_FROM_BYTES = 30_000_000
_COST_OF_THE_STORED = 0.08


@dataclass(frozen=True, kw_only=True)
class Intake:
    """What to read, and how."""

    paths: Sequence[str | os.PathLike[str]] = ()
    topic_paths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further inputs, whose articles all belong to the topic that they are listed under."""
    records: Sequence[Article | LeftOut] = field(default=(), repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    tagger: str | None = "builtin"
    """None for a job that needs no dates."""
    store: str | None = None
    max_rejected: float = 1.0
    """The largest share of rejected records that does not fail the run."""

    @property
    def inputs(self) -> list[str]:
        return [*map(absolute, itertools.chain(self.paths, *self.topic_paths.values()))]


def take_in(job: Job, intake: Intake) -> Corpus:
    """Read, clean and tag. Raises if nothing is usable, or too much is rejected."""
    read = ReadArticles(intake.paths, intake.options, store=intake.store, topics=intake.topic_paths)
    begin_intake(job, intake)
    size = input_size(job, intake, read)

    def documents(pipeline: beam.Pipeline, left_out: ErrorHandler) -> PCollection:
        return clean_and_tag(articles_of(pipeline, intake, read, left_out), intake, left_out)

    corpus = write_corpus(job, "intake", "Reading the articles", documents, parallel=is_large(size))
    if not job.runner.is_dry_run:
        require_articles(job, corpus.statistics)
        require_few_rejects(job, corpus.statistics, intake.max_rejected)
        report_counts(job, corpus.statistics)
    return corpus


def begin_intake(job: Job, intake: Intake) -> None:
    """Refuses what cannot work, tells run.json, and opens the store."""
    job.runner.check_reach([*intake.inputs, *filter(None, [intake.store])])
    job.places.add_inputs(intake.inputs)
    if intake.tagger:
        check_tagger(intake.tagger)
        tagger = {"name": intake.tagger, "revision": tagger_revision(intake.tagger)}
        job.report["models"]["tagger"] = tagger
    settings = {"inputs": intake.inputs, "reading": intake.options, "store": bool(intake.store)}
    job.report["settings"] |= settings
    if intake.store and not job.runner.is_dry_run:
        job.store = open_store(intake.store)


def input_size(job: Job, intake: Intake, read: ReadArticles) -> int:
    """In bytes. Also warns of the files that will not be read."""
    if intake.records:
        return sum(len(each.text) for each in intake.records if isinstance(each, Article))
    parts = [part for piece, _ in read.pieces for part in piece.parts]
    if unknown := [part.path for part in parts if not part.format]:
        job.warn(
            f"Files with unknown endings are not read: {unknown_endings(unknown)}. "
            f"{job.output.path(SKIPPED_FILE)} names all {len(unknown):,}.",
            Code.UNKNOWN_FILES,
        )
    return sum(part.size for part in parts)


def is_large(size: float, share_new: float = 1.0) -> bool:
    """Whether the work repays starting worker processes."""
    return size * min(1, share_new + _COST_OF_THE_STORED) >= _PARALLEL_FROM_BYTES


def articles_of(
    pipeline: beam.Pipeline, intake: Intake, read: ReadArticles, left_out: ErrorHandler
) -> PCollection:
    read.left_out = left_out
    return pipeline | (CreateArticles(intake.records, left_out) if intake.records else read)


def clean_and_tag(articles: PCollection, intake: Intake, left_out: ErrorHandler) -> PCollection:
    cleaned = articles | CleanArticles(left_out, intake.store)
    return cleaned | TagDates(intake.tagger, intake.store) if intake.tagger else cleaned
