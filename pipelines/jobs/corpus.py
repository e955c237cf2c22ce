"""A job's documents between its pipelines, and the lists of what they left out."""

import functools
import heapq
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.articles import Document
from chronoglot.schemas.runs import (
    REJECTED_FILE,
    SKIPPED_FILE,
    CorpusStatistics,
    Shard,
    Tally,
    input_order,
)
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.files import read_table
from chronoglot.transforms.ingest.corpus import CORPUS_INDEX, ListLeftOut, WriteCorpus
from chronoglot.transforms.records import ReadShards


@dataclass(frozen=True)
class Corpus:
    shards: Sequence[Shard]

    @functools.cached_property
    def statistics(self) -> CorpusStatistics:
        return CorpusStatistics.of(self.shards)

    @property
    def paths(self) -> list[str]:
        return [shard.path for shard in self.shards if shard.is_used]

    def read(self) -> ReadShards:
        return ReadShards(self.paths, Document)


def write_corpus(
    job: Job,
    step: str,
    doing: str,
    documents: Callable[[beam.Pipeline, ErrorHandler], PCollection],
    before: Corpus | None = None,
    parallel: bool = False,
) -> Corpus:
    """Runs a pipeline that gives documents. What it leaves out joins what was left out `before`."""
    folder = job.work.path(step)

    def build(pipeline: beam.Pipeline) -> None:
        left_out = ListLeftOut(folder)
        _ = (documents(pipeline, left_out), *left_out.lists) | WriteCorpus(folder)

    job.run(step, doing, build, parallel)
    if job.runner.is_dry_run:
        return Corpus([Shard(folder, (Tally("used", "", "", 0),))])
    shards = [each for each in before.shards if not each.is_used] if before else []
    shards += from_table(read_table(f"{folder}/{CORPUS_INDEX}"), Shard, folder)
    for name, kinds in ((REJECTED_FILE, {"rejected"}), (SKIPPED_FILE, {"duplicate", "filtered"})):
        lists = [each.path for each in shards if kinds & {tally.kind for tally in each.tallies}]
        job.staged.write_lines(name, _merged(job, lists, kinds))
    return Corpus(shards)


def _merged(job: Job, paths: Sequence[str], kinds: set[str]) -> Iterator[bytes]:
    def rows(path: str) -> Iterator[tuple[object, bytes]]:
        for line in job.work.lines(path.removeprefix(f"{job.work.url}/")):
            if (row := json.loads(line))["kind"] in kinds:
                yield input_order(row), line

    return (line for _, line in heapq.merge(*map(rows, paths)))
