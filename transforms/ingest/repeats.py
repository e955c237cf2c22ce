"""Finding the sentences that come out more than once."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator

import apache_beam as beam
import numpy as np

from chronoglot.model.events.repeats import Repeat, recurring, sightings
from chronoglot.schemas.articles import Document
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import flat_map_batches
from chronoglot.transforms.counters import flat_map

_BUCKETS, _MOST_IN_A_BUCKET = 256, 2000


class CountRepeats(Stage):
    """`Document`s in, the pairs that `discount_repeats` takes out: the most copied, to a bound."""

    def expand(self, documents: PCollection) -> PCollection:
        sighted = documents | flat_map_batches("repeats", _sightings)
        return sighted | beam.GroupByKey() | flat_map("repeats", _repeats)


def _sightings(documents: Iterable[Document]) -> Iterator[tuple[int, bytes]]:
    """(sentence, day) pairs, packed by bucket: Beam would take longer over each than we do."""
    buckets: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for document in documents:
        for pair in sightings(document):
            buckets[pair[0] % _BUCKETS].extend(pair)
    return ((bucket, pairs.tobytes()) for bucket, pairs in buckets.items())


def _repeats(bucket: tuple[int, Iterable[bytes]]) -> Iterable[tuple[int, Repeat]]:
    repeats = recurring(np.frombuffer(b"".join(bucket[1]), np.int64).reshape(-1, 2))
    return sorted(repeats.items(), key=lambda each: -each[1].copies)[:_MOST_IN_A_BUCKET]
