"""Keeping the documents that a query asks for."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.query_relevance import (
    Queries,
    Standing,
    choose_articles,
    keep_relevant,
)
from chronoglot.schemas.articles import FOCUSED, Document, LeftOut
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.files import Folder
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.stories import Sketch
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.ingest.reading import SetAside
from chronoglot.transforms.stories.decide_by_topic import DecideByTopic

_log = logging.getLogger("chronoglot")

_DOCUMENTS_PER_BATCH = 1000


@dataclass(eq=False)
class FocusOnQuery(Stage):
    """Keeps the documents of the story that each topic's query asks for, and weighs them by it.

    An article whose own topic was not asked for joins each topic whose query it is about. The
    rest go to `left_out`. A query that finds nothing is logged, or written to `absences`.
    """

    takes, gives, follows = (Document,), Document, "CleanArticles()"

    requests: Sequence[TimelineRequest]
    models: Models
    left_out: ErrorHandler | None = None
    absences: str | None = None

    def expand(self, documents: PCollection) -> PCollection:
        queries = Queries.of(self.requests)
        if not any(queries.by_topic.values()):
            return documents
        choose = functools.partial(_choose, queries, self.models, self.absences)
        mark = f"{FOCUSED} {text_key(repr(sorted(map(repr, queries.by_topic.items()))))[:8]}"

        def is_asked(document: Document) -> bool:
            return mark not in document.steps and any(queries.asked_of(document.topic).values())

        others, asked = split_off(documents, is_asked)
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
        return (focused, others) | beam.Flatten() | beam.Map(_marked, mark)


def _marked(document: Document, mark: str) -> Document:
    """Focusing it on the same queries again then changes nothing."""
    steps = dict.fromkeys([*document.steps, FOCUSED, mark])
    return replace(document, steps=tuple(steps))


def _choose(
    queries: Queries,
    models: Models,
    absences: str | None,
    topic: str,
    sketches: Sequence[Sketch],
    named: Sequence[frozenset[str]],
) -> list[Mapping[str, Standing]]:
    chosen, absent = choose_articles(sketches, named, queries.asked_of(topic), load_embed(models))
    for each in absent:
        if absences:
            Folder(absences).write(text_key(repr((topic, each))), msgspec.json.encode(each))
        else:
            _log.warning("%s", each)
    return chosen


def _weigh(
    batches: Sequence[list[tuple[Document, Mapping[str, Standing]]]], embed: Embed, queries: Queries
) -> list[Document | LeftOut]:
    return keep_relevant([each for batch in batches for each in batch], embed, queries)
