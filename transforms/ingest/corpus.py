"""Keeping a job's documents between its pipelines, and accounting for every input record."""

import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.schemas.articles import Document, LeftOut
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.files import Folder
from chronoglot.schemas.runs import Tally, left_out_lines
from chronoglot.transforms.base import PCollection, Stage, with_all
from chronoglot.transforms.batches import Batch, flat_map_batches
from chronoglot.transforms.records import WriteRecords

TALLIES_FILE = "tallies.json"
_LEFT_OUT_PER_FILE = 20_000


class ListLeftOut(ErrorHandler):
    """Writes `LeftOut`s to `folder` where they arise, so that only their `tallies` travel."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.tallies: list[PCollection] = []

    def add_error_pcollection(self, pcoll: PCollection) -> None:
        batches = pcoll | beam.BatchElements(_LEFT_OUT_PER_FILE, _LEFT_OUT_PER_FILE)
        self.tallies.append(batches | beam.FlatMap(_write_list, self.folder))


@dataclass(eq=False)
class WriteCorpus(Stage):
    """`WriteRecords` of `Document`s, and the tallies of what was used and what was `left_out`."""

    left_out: ListLeftOut

    def expand(self, documents: PCollection) -> PCollection:
        folder = self.left_out.folder
        _ = documents | WriteRecords(folder.url, Document)
        return (
            (documents | flat_map_batches("write", _tally), *self.left_out.tallies)
            | beam.Flatten()
            | with_all(lambda tallies: folder.write(TALLIES_FILE, msgspec.json.encode(tallies)))
        )


def _tally(documents: Batch) -> Iterator[Tally]:
    used, digests = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for each in documents:
        weights = [sentence.weight for sentence in each.sentences]
        content = repr((each.id, each.digest, each.url, each.outlet, each.extra, weights))
        used[each.topic, each.language] += 1
        digests[each.topic, each.language] += int(text_key(content)[:10], 16)
    return (Tally("used", *key, number, digest=digests[key]) for key, number in used.items())


def _write_list(records: list[LeftOut], folder: Folder) -> Iterator[Tally]:
    # A retried bundle leaves a second file, which nothing lists.
    folder.write(name := f"{uuid.uuid4().hex}.jsonl", left_out_lines(records))
    kinds = Counter((each.kind, each.topic) for each in records)
    return (Tally(*key, "", number, folder.path(name)) for key, number in kinds.items())
