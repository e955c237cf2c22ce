"""Weighing documents by how much they bear on their story."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.transforms import combiners

from chronoglot.model.events.query_relevance import Queries
from chronoglot.model.events.subject import (
    Subject,
    find_subject,
    opening,
    weigh_by_subject,
)
from chronoglot.model.events.weights import Relevance
from chronoglot.schemas.articles import Document
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map, map_each

Collection = tuple[str, str]
"""A topic and a language."""


@dataclass(eq=False)
class WeighBySubject(Stage):
    """Weighs each `Document`'s sentences by the words of its topic, if the topic has no query."""

    requests: Sequence[TimelineRequest]

    def expand(self, documents: PCollection) -> PCollection:
        subjects = (
            documents
            | flat_map("relevance", _openings, Queries.of(self.requests))
            | combiners.Top.SmallestPerKey(Relevance.SAMPLED_LEADS)
            | map_each("relevance", _subject)
        )
        return documents | map_each("relevance", _weigh_by_subject, beam.pvalue.AsDict(subjects))


def _openings(document: Document, queries: Queries) -> Iterator[tuple[Collection, tuple[str, str]]]:
    if not queries.own(document.topic):
        # The smallest digests are a sample that is the same in any order, and from night to night.
        yield (document.topic, document.language), (document.digest, opening(document))


def _subject(
    sample: tuple[Collection, list[tuple[str, str]]],
) -> tuple[Collection, Subject]:
    (topic, language), openings = sample
    return (topic, language), find_subject((text for _, text in openings), language)


def _weigh_by_subject(document: Document, subjects: Mapping[Collection, Subject]) -> Document:
    return weigh_by_subject(document, subjects.get((document.topic, document.language), Subject()))
