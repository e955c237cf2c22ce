"""Any stage's records to Parquet shards, and back."""

import os
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.transforms import window

from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.cache_rows import shard_name
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import UNFINISHED, Folder, absolute, open_file
from chronoglot.schemas.parquet import parquet_bytes, parquet_files, table_in
from chronoglot.transforms.base import PCollection, Stage, with_all
from chronoglot.transforms.batches import Batch, Unbatch, flat_map_batches
from chronoglot.transforms.counters import map_each

_REPLACED = re.compile(
    rf"part-\d{{5,}}-of-\d{{5,}}\.parquet|\.[0-9a-f]{{32}}{re.escape(UNFINISHED)}"
)


@dataclass(eq=False)
class WriteRecords(Stage):
    """Writes records of one class, such as `Document`, as shards in `folder`. Gives their paths.

    The shards of an earlier run are replaced once all the new ones are written.
    """

    gives = str

    folder: str | os.PathLike[str]
    record: type

    def expand(self, records: PCollection) -> PCollection:
        tables = records | flat_map_batches("write", _as_table, self.record)
        return tables | WriteTables(self.folder, self.record)


class WriteTables(WriteRecords):
    """As `WriteRecords`, for records that are already in Arrow tables."""

    def expand(self, tables: PCollection) -> PCollection:
        folder = Folder(absolute(self.folder))
        return (
            tables
            | map_each("write", _write_shard, folder)
            | beam.WindowInto(window.GlobalWindows())
            | with_all(_name_shards, folder, self.record)
            | beam.FlatMap(iter)
        )


@dataclass(eq=False)
class ReadRecords(Stage):
    """Reads what `WriteRecords` wrote, spreading row groups over the workers."""

    folder: str | os.PathLike[str]
    record: type

    def expand(self, begin: PCollection) -> PCollection:
        records = (
            begin
            | beam.Create([absolute(self.folder)])
            | beam.FlatMap(_row_groups)
            | beam.Reshuffle()
            | map_each("load", _read_row_group, self.record)
            | Unbatch()
        )
        records.element_type = self.record
        return records


def _as_table(records: Batch, record: type) -> list[pa.Table]:
    return [to_table(records, record)]


def _write_shard(table: pa.Table, folder: Folder) -> str:
    """The name orders the shards by their content, and tells equal ones apart."""
    content = parquet_bytes(table)
    folder.write(name := f".{shard_name(content)[:16]}{uuid.uuid4().hex[:16]}{UNFINISHED}", content)
    return name


def _name_shards(written: list[str], folder: Folder, record: type) -> list[str]:
    written = sorted(written) or [_write_shard(to_table([], record), folder)]
    names = {old: f"part-{n:05}-of-{len(written):05}.parquet" for n, old in enumerate(written)}
    # A retry finds some of them moved already.
    present = {each.path.rpartition("/")[2] for each in folder.items()}
    folder.each(lambda old: folder.move(old, names[old]), present & names.keys())
    folder.each(folder.remove, filter(_REPLACED.fullmatch, present - {*names, *names.values()}))
    return list(map(folder.path, names.values()))


def _row_groups(place: str) -> Iterator[tuple[str, int]]:
    if not (paths := parquet_files(place)):
        raise InputError(f"{place}: holds no Parquet files")
    for path in paths:
        try:
            with open_file(path) as file:
                groups = pq.ParquetFile(file).num_row_groups
        except pa.ArrowException as error:
            raise InputError(f"{path}: not sound Parquet: {error}") from error
        yield from ((path, group) for group in range(groups))


def _read_row_group(place: tuple[str, int], record: type) -> Batch:
    path, group = place
    with open_file(path) as file:
        table = table_in(file, group)
    return Batch(from_table(table, record, path))
