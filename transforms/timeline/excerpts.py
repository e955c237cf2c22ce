"""Cutting documents down to their leads and dated sentences."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import apache_beam as beam
import numpy as np

from chronoglot.model.events.excerpts import (
    discount_repeats,
    excerpt,
    keep_lead,
    recurring,
    sentence_key,
)
from chronoglot.schemas.articles import Document
from chronoglot.transforms.base import PCollection, Stage, in_batches
from chronoglot.transforms.counters import flat_map, map_each

_BUCKETS = 256


@dataclass(eq=False)
class ExcerptDocuments(Stage):
    """Keeps each `Document`'s lead and dated sentences, and marks what its site repeats."""

    def expand(self, documents: PCollection) -> PCollection:
        excerpts = documents | map_each("excerpt", excerpt)
        copies = (
            excerpts
            | in_batches()
            | flat_map("excerpt", _sightings)
            | beam.GroupByKey()
            | flat_map("excerpt", _repeats)
        )
        return excerpts | map_each("excerpt", discount_repeats, beam.pvalue.AsDict(copies))


@dataclass(eq=False)
class KeepLeads(Stage):
    """Marks as unfit the undated sentences after each `Document`'s first `sentences`."""

    sentences: int

    def expand(self, documents: PCollection) -> PCollection:
        return documents | map_each("excerpt", keep_lead, self.sentences)


def _sightings(documents: Iterable[Document]) -> Iterator[tuple[int, bytes]]:
    """(sentence, day) pairs, packed by bucket: Beam would take longer over each than we do."""
    buckets: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for document in documents:
        day = document.published.toordinal() if document.published else 0
        for key in {sentence_key(document.topic, sentence) for sentence in document.sentences}:
            buckets[key % _BUCKETS].extend((key, day))
    return ((bucket, pairs.tobytes()) for bucket, pairs in buckets.items())


def _repeats(bucket: tuple[int, Iterable[bytes]]) -> Iterable[tuple[int, int]]:
    return recurring(np.frombuffer(b"".join(bucket[1]), np.int64).reshape(-1, 2)).items()
