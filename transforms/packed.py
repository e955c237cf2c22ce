"""Shuffling texts in compressed batches, while small notes about them take another way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.cache_rows import shard_name
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.files import parquet_bytes


@dataclass(frozen=True)
class Packed:
    name: str
    content: bytes

    @classmethod
    def of(cls, records: Sequence[Any]) -> "Packed":
        content = parquet_bytes(to_table(records, type(records[0])), scratch=True)
        return cls(shard_name(content), content)

    def records(self, record: type) -> list[Any]:
        return from_table(_table(self.content), record, "a batch")


@dataclass(eq=False)
class Unpack(Stage):
    """Takes `Packed` batches and (name, (place, note)). Gives lists of (record, note).

    A list keeps its batch's order, so that it finds its cached work in few shards.
    """

    record: type

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        batches, notes = inputs
        return (
            (batches | beam.Map(lambda batch: (batch.name, batch.content)), notes)
            | beam.CoGroupByKey()
            | beam.Values()
            | beam.FlatMap(_noted, self.record)
        )


def _noted(
    both: tuple[Iterable[bytes], Iterable[tuple[int, Any]]], record: type
) -> Iterator[list[tuple[Any, Any]]]:
    if notes := sorted(both[1], key=lambda note: note[0]):
        table = _table(next(iter(both[0])))
        records: list[Any] = from_table(table.take([n for n, _ in notes]), record, "a batch")
        yield [(each, note) for each, (_, note) in zip(records, notes, strict=True)]


def _table(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()
