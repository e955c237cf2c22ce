"""Bringing a pipeline's small result to the launcher."""

from collections.abc import Callable

import apache_beam as beam

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.arrow import Record
from chronoglot.schemas.parquet import parquet_files, records_in
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.records import WriteRecords


def collect(
    job: Job,
    step: str,
    doing: str,
    build: Callable[[beam.Pipeline], PCollection],
    record: type[Record],
) -> list[Record]:
    """Runs a pipeline, and gives the records that `build` made, in no order."""
    folder = job.work / step
    job.run(step, doing, lambda pipeline: build(pipeline) | WriteRecords(folder.url, record))
    return [each for path in parquet_files(folder.url) for each in records_in(path, record)]
