"""Adding up what a topic's documents say of each day."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from chronoglot.schemas.articles import Document
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import flat_map_batches

Counts = Iterable[tuple[Any, list[int]]]


@dataclass(eq=False)
class SumByTopic(Stage):
    """`Document`s in, (topic, sorted (key, sums) pairs) out. `counts` gives a document's pairs.

    A batch is summed before Beam sees it, since Beam spends far longer on an element than that.
    """

    stage: str
    counts: Callable[[Document], Counts]

    def expand(self, documents: PCollection) -> PCollection:
        return (
            documents
            | flat_map_batches(self.stage, _sum_batch, self.counts)
            | beam.CombinePerKey(_add_up)
        )


def _sum_batch(
    documents: Iterable[Document], counts: Callable[[Document], Counts]
) -> Iterator[tuple[str, Counts]]:
    by_topic: dict[str, list[tuple[Any, list[int]]]] = defaultdict(list)
    for document in documents:
        by_topic[document.topic] += counts(document)
    return ((topic, _add_up([pairs])) for topic, pairs in by_topic.items() if pairs)


def _add_up(parts: Iterable[Counts]) -> Counts:
    sums: dict[Any, list[int]] = {}
    for part in parts:
        for key, numbers in part:
            sums[key] = list(map(operator.add, sums[key], numbers)) if key in sums else numbers
    return sorted(sums.items())
