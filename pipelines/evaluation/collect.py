"""Bringing a pipeline's small result to the launcher."""

from collections.abc import Callable

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.arrow import Record, from_table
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
    # A failed attempt at a bundle may leave a subfolder of unfinished shards.
    shards = [name for name in folder.files() if "/" not in name]
    tables = (pq.read_table(pa.BufferReader(folder.read(name))) for name in shards)
    return [each for table in tables for each in from_table(table, record, folder.url)]
