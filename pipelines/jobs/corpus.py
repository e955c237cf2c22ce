"""A job's documents between its pipelines, and the lists of what they left out."""

from collections.abc import Callable
from dataclasses import dataclass

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.articles import Document
from chronoglot.schemas.parquet import parquet_files
from chronoglot.schemas.runs import (
    CorpusStatistics,
    Tally,
)
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.ingest.corpus import TALLIES_FILE, ListLeftOut, WriteCorpus
from chronoglot.transforms.records import ReadRecords


@dataclass(frozen=True)
class Corpus:
    folder: str
    statistics: CorpusStatistics

    @property
    def paths(self) -> list[str]:
        return parquet_files(self.folder)

    def read(self) -> ReadRecords:
        return ReadRecords(self.folder, Document)


def write_corpus(
    job: Job,
    step: str,
    doing: str,
    documents: Callable[[beam.Pipeline, ErrorHandler], PCollection],
    before: Corpus | None = None,
    parallel: bool = False,
) -> Corpus:
    """Runs a pipeline that gives documents. What it leaves out joins what was left out `before`."""
    folder = job.work / step

    def build(pipeline: beam.Pipeline) -> None:
        left_out = ListLeftOut(folder)
        _ = documents(pipeline, left_out) | WriteCorpus(left_out)

    job.run(step, doing, build, parallel)
    if job.runner.is_dry_run:
        return Corpus(folder.url, CorpusStatistics(()))
    tallies = [each for each in before.statistics.tallies if each.listed_in] if before else []
    tallies += msgspec.json.decode(folder.read(TALLIES_FILE), type=list[Tally])
    return Corpus(folder.url, CorpusStatistics(tuple(tallies)))
