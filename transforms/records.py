"""Any stage's records to Parquet shards, and back."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow.parquet as pq
from apache_beam.io import WriteToParquetBatched

from chronoglot.schemas.arrow import from_table, record_schema, to_table
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.places import absolute
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map, map_each
from chronoglot.transforms.files import open_raw, parquet_files, read_table

_BATCH = 500


@dataclass(eq=False)
class WriteRecords(Stage):
    """Writes records of one class, such as `Document`, as shards in `folder`. Gives their paths."""

    folder: str | os.PathLike[str]
    record: type

    def expand(self, records: PCollection) -> PCollection:
        return (
            records
            | beam.BatchElements(min_batch_size=_BATCH, max_batch_size=_BATCH)
            | map_each("write", to_table, self.record)
            | WriteTables(self.folder, self.record)
        )


class WriteTables(WriteRecords):
    """As `WriteRecords`, for records that are already in Arrow tables."""

    def expand(self, tables: PCollection) -> PCollection:
        prefix, schema = f"{absolute(self.folder)}/part", record_schema(self.record)
        return tables | WriteToParquetBatched(prefix, schema, "zstd", file_name_suffix=".parquet")


@dataclass(eq=False)
class ReadRecords(Stage):
    """Reads what `WriteRecords` wrote, spreading row groups over the workers."""

    folder: str | os.PathLike[str]
    record: type

    def expand(self, begin: PCollection) -> PCollection:
        return (
            begin
            | beam.Create([absolute(self.folder)])
            | beam.FlatMap(_row_groups)
            | beam.Reshuffle()
            | flat_map("load", _read_row_group, self.record)
        )


@dataclass(eq=False)
class ReadShards(Stage):
    """Reads the records in the Parquet files at `paths`, each of which is small."""

    paths: Sequence[str]
    record: type

    def expand(self, begin: PCollection) -> PCollection:
        return begin | beam.Create(self.paths) | flat_map("load", _read_shard, self.record)


def _read_shard(path: str, record: type) -> list[Any]:
    return from_table(read_table(path), record, path)


def _row_groups(folder: str) -> Iterator[tuple[str, int]]:
    paths = parquet_files(folder)
    if not paths:
        raise InputError(f"{folder}: holds no Parquet files")
    for path in paths:
        with open_raw(path) as file:
            groups = pq.ParquetFile(file).num_row_groups
        yield from ((path, group) for group in range(groups))


def _read_row_group(place: tuple[str, int], record: type) -> list[Any]:
    path, group = place
    with open_raw(path) as file:
        return from_table(pq.ParquetFile(file).read_row_group(group), record, path)
