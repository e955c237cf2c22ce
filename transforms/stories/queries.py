"""Keeping the documents that a query asks for."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.query_relevance import Queries, choose_articles, keep_relevant
from chronoglot.schemas.articles import Document, LeftOut
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.stories import Sketch
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.files import write_bytes
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.ingest.reading import SetAside
from chronoglot.transforms.stories.decide_by_topic import DecideByTopic

_log = logging.getLogger("chronoglot")

_DOCUMENTS_PER_BATCH = 1000


@dataclass(eq=False)
class FocusOnQuery(Stage):
    """Keeps the `Document`s of the story that each topic's query asks for, and weighs them by it.

    An article whose own topic was not asked for joins each topic whose query it is about. The
    rest go to `left_out`. A query that finds nothing is logged, or written to `absences`.
    """

    requests: Sequence[TimelineRequest]
    models: Models
    left_out: ErrorHandler | None = None
    absences: str | None = None

    def expand(self, documents: PCollection) -> PCollection:
        queries = Queries.of(self.requests)
        if not any(queries.by_topic.values()):
            return documents
        choose = functools.partial(_choose, queries, self.models, self.absences)
        asked = documents | "Asked" >> beam.Filter(
            lambda d: any(queries.asked_of(d.topic).values())
        )
        others = documents | "Others" >> beam.Filter(
            lambda d: not any(queries.asked_of(d.topic).values())
        )
        focused = (
            asked
            | DecideByTopic(choose, self.models, queries.named_in)
            | RunModel(
                "relevance",
                functools.partial(load_embed, self.models),
                functools.partial(_weigh, queries=queries),
                len,
                _DOCUMENTS_PER_BATCH,
                self.models.accelerator,
            )
            | SetAside(self.left_out)
        )
        return (focused, others) | beam.Flatten()


def _choose(
    queries: Queries,
    models: Models,
    absences: str | None,
    topic: str,
    sketches: Sequence[Sketch],
    named: Sequence[frozenset[str]],
) -> list[Mapping[str, float]]:
    chosen, absent = choose_articles(sketches, named, queries.asked_of(topic), load_embed(models))
    for each in absent:
        if absences:
            write_bytes(f"{absences}/{text_key(repr((topic, each)))}", msgspec.json.encode(each))
        else:
            _log.warning("%s", each)
    return chosen


def _weigh(
    batches: Sequence[list[tuple[Document, Mapping[str, float]]]], embed: Embed, queries: Queries
) -> list[Document | LeftOut]:
    return keep_relevant([each for batch in batches for each in batch], embed, queries)
