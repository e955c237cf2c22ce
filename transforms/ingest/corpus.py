"""Keeping a job's documents between its pipelines, and accounting for every input record."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.transforms import combiners
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.articles import Document, LeftOut
from chronoglot.schemas.runs import Shard, Tally, left_out_lines
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map_batches
from chronoglot.transforms.files import parquet_bytes, write_bytes, write_table

CORPUS_INDEX = "index.parquet"
_LEFT_OUT_PER_FILE = 20_000


class ListLeftOut(ErrorHandler):
    """Writes `LeftOut`s where they arise, so that only the `Shard`s of their `lists` travel."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.lists: list[PCollection] = []

    def add_error_pcollection(self, pcoll: PCollection) -> None:
        batches = pcoll | beam.BatchElements(_LEFT_OUT_PER_FILE, _LEFT_OUT_PER_FILE)
        self.lists.append(batches | beam.Map(_write_list, self._folder))


@dataclass(eq=False)
class WriteCorpus(Stage):
    """Takes `Document`s and the lists of a `ListLeftOut`. Writes shards, and an index of all."""

    folder: str

    def expand(self, inputs: tuple[PCollection, ...]) -> PCollection:
        documents, *unused = inputs
        shards = documents | flat_map_batches("write", _write_shard, self.folder)
        return (
            (shards, *unused)
            | beam.Flatten()
            | combiners.ToList()
            | beam.Map(_write_index, f"{self.folder}/{CORPUS_INDEX}")
        )


def _write_shard(documents: list[Document], folder: str) -> Iterator[Shard]:
    # A retried bundle leaves a second file, which nothing lists.
    path = f"{folder}/{uuid.uuid4().hex}.parquet"
    write_bytes(path, parquet_bytes(to_table(documents, Document), scratch=True))
    used = Counter((each.topic, each.language) for each in documents)
    yield Shard(path, tuple(Tally("used", *key, number) for key, number in used.items()))


def _write_index(shards: Iterable[Shard], path: str) -> None:
    write_table(path, to_table(shards, Shard))


def _write_list(records: list[LeftOut], folder: str) -> Shard:
    write_bytes(path := f"{folder}/{uuid.uuid4().hex}.jsonl", left_out_lines(records))
    kinds = Counter(each.kind for each in records)
    return Shard(path, tuple(Tally(kind, "", "", number) for kind, number in kinds.items()))
