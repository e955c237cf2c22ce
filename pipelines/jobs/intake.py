"""The first pipeline of every job: articles in, documents as Parquet, and their statistics.

Only once it has run are the languages known, and with them the models that the job needs.
"""

import itertools
import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.dates import check_tagger, tagger_revision
from chronoglot.pipelines.jobs.corpus import Corpus, write_corpus
from chronoglot.pipelines.runtime.job import Job
from chronoglot.pipelines.runtime.store import open_store
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import absolute
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.runs import REJECTED_FILE, SKIPPED_FILE, CorpusStatistics
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.ingest.cleaning import CleanArticles
from chronoglot.transforms.ingest.reading import CreateArticles, ReadArticles
from chronoglot.transforms.ingest.tagging import TagDates
from chronoglot.transforms.readers.discovery import unknown_endings
from chronoglot.transforms.timeline.excerpts import ExcerptDocuments

_log = logging.getLogger("chronoglot")

FAILED_RUN_REJECTS = ".chronoglot/failed-run/rejected.jsonl"
# Below this, starting worker processes costs more than they save.
_PARALLEL_FROM_BYTES = 30_000_000
_COST_OF_THE_STORED = 0.08
_EXAMPLES = 3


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


def take_in(job: Job, intake: Intake, excerpts: bool = False) -> Corpus:
    """Read, clean and tag. Raises if nothing is usable, or too much is rejected.

    A job that needs only `excerpts` keeps no more, and finds those of old articles in the store.
    """
    paths = [*map(absolute, itertools.chain(intake.paths, *intake.topic_paths.values()))]
    job.runner.check_reach([*paths, *filter(None, [intake.store])])
    if intake.tagger:
        check_tagger(intake.tagger)
        job.report["models"]["tagger"] = {
            "name": intake.tagger,
            "revision": tagger_revision(intake.tagger),
        }
    job.report["settings"] |= {"inputs": paths, "reading": intake.options, "store": intake.store}
    read = ReadArticles(intake.paths, intake.options, store=intake.store, topics=intake.topic_paths)
    parts = [part for piece, _ in read.pieces for part in piece.parts] if paths else []
    if unknown := [part.path for part in parts if not part.format]:
        job.warn(
            f"Files with unknown endings are not read: {unknown_endings(unknown)}. "
            f"{job.output.path(SKIPPED_FILE)} names all {len(unknown):,}."
        )
    if intake.store and not job.runner.is_dry_run:
        job.store = open_store(intake.store)

    def documents(pipeline: beam.Pipeline, left_out: ErrorHandler) -> PCollection:
        read.left_out = left_out
        articles = pipeline | (read if paths else CreateArticles(intake.records, left_out))
        cleaned = articles | CleanArticles(left_out, intake.store)
        tagged = cleaned | TagDates(intake.tagger, intake.store) if intake.tagger else cleaned
        return tagged | ExcerptDocuments(intake.store) if excerpts else tagged

    size = sum(part.size for part in parts)
    size += sum(len(each.text) for each in intake.records if isinstance(each, Article))
    parallel = size >= _PARALLEL_FROM_BYTES
    if parallel and excerpts and paths and job.store and job.runner.is_local:
        parallel = size * (read.share_unread() + _COST_OF_THE_STORED) >= _PARALLEL_FROM_BYTES
    corpus = write_corpus(job, "intake", "Reading the articles", documents, parallel=parallel)
    if not job.runner.is_dry_run:
        reused = job.counters["excerpt.reused"] + job.counters["split.reused"]
        job.report["counts"] = corpus.statistics.counts | {"reused": reused}
        _review(job, corpus.statistics, intake.max_rejected)
    return corpus


def _review(job: Job, statistics: CorpusStatistics, max_rejected: float) -> None:
    counts = statistics.counts
    job.output.remove(FAILED_RUN_REJECTS)
    if not counts["used"]:
        raise InputError(f"No usable article among {counts['read']:,} records.{_causes(job)}")
    if counts["rejected"] > max_rejected * counts["read"]:
        raise ChronoglotError(
            f"{counts['rejected']:,} of {counts['read']:,} records were rejected, which is more "
            f"than --max-rejected {max_rejected:g} allows.{_causes(job)}"
        )
    others = [f"{counts[kind]:,} {kind}" for kind in ("duplicate", "filtered") if counts[kind]]
    reused = job.report["counts"]["reused"]
    others += [f"{reused:,} from the store"] if reused else []
    details = f" ({', '.join(others)})" if others else ""
    _log.info(
        "Using %s articles in %s%s",
        f"{counts['used']:,}",
        ", ".join(statistics.languages()),
        details,
    )
    if counts["rejected"]:
        job.warn(
            f"{counts['rejected']:,} of {counts['read']:,} records were rejected. "
            f"{job.output.path(REJECTED_FILE)} says why."
        )


def _causes(job: Job) -> str:
    """The first few records left out. The whole list is saved where it replaces no result."""

    def listed() -> Iterator[bytes]:
        return itertools.chain(*map(job.staged.lines, (REJECTED_FILE, SKIPPED_FILE)))

    if not (rows := list(map(json.loads, itertools.islice(listed(), _EXAMPLES)))):
        return ""
    job.output.write_lines(FAILED_RUN_REJECTS, listed())
    places = ((", ".join(filter(None, (row["file"], row["position"]))), row) for row in rows)
    lines = [f"{place}: {row['reason']}" for place, row in places]
    lines.append(f"All of them are listed in {job.output.path(FAILED_RUN_REJECTS)}")
    return "".join(f"\n  {line}" for line in lines)
