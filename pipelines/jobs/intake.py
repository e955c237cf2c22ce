"""The first pipeline of every job: articles in, documents as Parquet, and their statistics.

Only once it has run are the languages known, and with them the models that the job needs.
"""

import itertools
import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import apache_beam as beam
from apache_beam.transforms.error_handling import CollectingErrorHandler

from chronoglot.model.dates import check_tagger, tagger_revision
from chronoglot.pipelines.runtime.job import Job
from chronoglot.pipelines.runtime.store import open_store
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.articles import Article, Document, LeftOut
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.runs import REJECTED_FILE, SKIPPED_FILE, CorpusStatistics, Shard
from chronoglot.transforms.ingest.cleaning import CleanArticles
from chronoglot.transforms.ingest.corpus import CORPUS_INDEX, WriteCorpus, WriteLeftOut
from chronoglot.transforms.ingest.reading import CreateArticles, ReadArticles
from chronoglot.transforms.ingest.tagging import TagDates
from chronoglot.transforms.io.files import absolute, read_table
from chronoglot.transforms.io.parquet import ReadShards

_log = logging.getLogger("chronoglot")

FAILED_RUN_REJECTS = ".chronoglot/failed-run/rejected.jsonl"
# Below this, starting worker processes costs more than they save.
_PARALLEL_FROM_BYTES = 30_000_000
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


@dataclass(frozen=True)
class Corpus:
    shards: Sequence[str]
    statistics: CorpusStatistics

    def read(self) -> ReadShards:
        return ReadShards(self.shards, Document)


def take_in(job: Job, intake: Intake) -> Corpus:
    """Read, clean and tag. Raises if nothing is usable, or too much is rejected."""
    paths = [*map(absolute, itertools.chain(intake.paths, *intake.topic_paths.values()))]
    job.runner.check_reach([*paths, *filter(None, [intake.store])])
    if intake.tagger:
        check_tagger(intake.tagger)
        job.report["models"]["tagger"] = {
            "name": intake.tagger,
            "revision": tagger_revision(intake.tagger),
        }
    job.report["settings"] |= {"inputs": paths, "reading": intake.options, "store": intake.store}
    folder, readers = job.work.path("documents"), _readers(intake)
    size = sum(piece.size for each in readers for piece in each.pieces)
    size += sum(len(each.text) for each in intake.records if isinstance(each, Article))
    if intake.store and not job.runner.is_dry_run:
        open_store(intake.store)

    def build(pipeline: beam.Pipeline) -> None:
        with CollectingErrorHandler() as left_out:
            read = [
                pipeline | f"Input {n}" >> r.reporting_to(left_out) for n, r in enumerate(readers)
            ]
            read = read or [pipeline | CreateArticles(intake.records, left_out)]
            documents = read | "Inputs" >> beam.Flatten() | CleanArticles(left_out, intake.store)
        if intake.tagger:
            documents |= TagDates(intake.tagger, intake.store)
        _ = (documents, left_out.output()) | WriteCorpus(folder)
        _ = left_out.output() | WriteLeftOut(job.staged.url)

    job.run("intake", "Reading the articles", build, size >= _PARALLEL_FROM_BYTES)
    if job.runner.is_dry_run:
        return Corpus([folder], CorpusStatistics(()))
    shards = from_table(read_table(f"{folder}/{CORPUS_INDEX}"), Shard, folder)
    statistics = CorpusStatistics.of(shards)
    job.report["counts"] = statistics.counts | {"reused": job.counters["split.reused"]}
    _review(job, statistics, intake.max_rejected)
    return Corpus([shard.path for shard in shards if shard.path], statistics)


def _readers(intake: Intake) -> list[ReadArticles]:
    groups = [(intake.paths, intake.options)]
    groups += [(paths, replace(intake.options, topic=t)) for t, paths in intake.topic_paths.items()]
    return [ReadArticles(paths, options) for paths, options in groups if paths]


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
    listed = job.staged.read(REJECTED_FILE) + job.staged.read(SKIPPED_FILE)
    if not listed:
        return ""
    job.output.write(FAILED_RUN_REJECTS, listed)
    rows = map(json.loads, listed.split(b"\n", _EXAMPLES)[:-1])
    places = ((", ".join(filter(None, (row["file"], row["position"]))), row) for row in rows)
    lines = [f"{place}: {row['reason']}" for place, row in places]
    lines.append(f"All of them are listed in {job.output.path(FAILED_RUN_REJECTS)}")
    return "".join(f"\n  {line}" for line in lines)
