"""Weighing documents by how much they bear on their story."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.transforms import combiners

from chronoglot.model.events.relevance import keep_relevant
from chronoglot.model.events.subject import (
    SAMPLED_LEADS,
    Subject,
    find_subject,
    opening,
    weigh_by_subject,
)
from chronoglot.schemas.articles import Document
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.counters import flat_map, map_each
from chronoglot.transforms.inference import RunModel

Collection = tuple[str, str]
"""A topic and a language."""

_DOCUMENTS_PER_BATCH = 1000


@dataclass(eq=False)
class WeighBySubject(Stage):
    """Weighs each `Document`'s sentences by the words of its topic, if the topic has no query."""

    requests: Sequence[TimelineRequest]

    def expand(self, documents: PCollection) -> PCollection:
        subjects = (
            documents
            | flat_map("relevance", _openings, _queries(self.requests))
            | combiners.Top.SmallestPerKey(SAMPLED_LEADS)
            | map_each("relevance", _subject)
        )
        return documents | map_each("relevance", _weigh_by_subject, beam.pvalue.AsDict(subjects))


def _queries(requests: Sequence[TimelineRequest]) -> dict[str | None, str]:
    """By topic, with None for every other topic."""
    queries = {request.topic: request.query for request in requests}
    if any(queries[request.topic] != request.query for request in requests):
        raise InputError("The requests for one topic must all have the same query.")
    return queries


def _openings(
    document: Document, queries: Mapping[str | None, str]
) -> Iterator[tuple[Collection, tuple[str, str]]]:
    if not queries.get(document.topic, queries.get(None)):
        # The smallest digests are a sample that is the same in any order, and from night to night.
        yield (document.topic, document.language), (document.digest, opening(document))


def _subject(
    sample: tuple[Collection, list[tuple[str, str]]],
) -> tuple[Collection, Subject]:
    (topic, language), openings = sample
    return (topic, language), find_subject((text for _, text in openings), language)


def _weigh_by_subject(document: Document, subjects: Mapping[Collection, Subject]) -> Document:
    return weigh_by_subject(document, subjects.get((document.topic, document.language), Subject()))


@dataclass(eq=False)
class WeighByQuery(Stage):
    """Weighs each `Document` by its topic's query, and drops those that have no bearing on it.

    An article whose own topic was not asked for joins each topic whose query it is about.
    """

    requests: Sequence[TimelineRequest]
    models: Models

    def expand(self, documents: PCollection) -> PCollection:
        queries = _queries(self.requests)
        if not any(queries.values()):
            return documents
        return documents | RunModel(
            "relevance",
            functools.partial(load_embed, self.models),
            functools.partial(keep_relevant, queries=queries),
            lambda _: 1,
            _DOCUMENTS_PER_BATCH,
            self.models.accelerator,
        )
