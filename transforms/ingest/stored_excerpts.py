"""A short cut through cleaning and tagging, for a job that needs only excerpts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

import apache_beam as beam

from chronoglot.model.dates import tagger_revision
from chronoglot.model.events.excerpts import excerpt
from chronoglot.model.runtime.revisions import revisions
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import dated_key
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map, flat_map_batches
from chronoglot.transforms.ingest.batches import Batch, listed
from chronoglot.transforms.ingest.cleaning import (
    SplitArticles,
    in_place_of,
    split_code,
    text_key_of,
)
from chronoglot.transforms.ingest.tagging import TagDates


@dataclass(eq=False)
class ExcerptArticles(Stage):
    """`Batch`es in, tagged `Document`s out, each cut to its excerpt."""

    tagger: str
    store: str | os.PathLike[str] | None = None

    def expand(self, batches: PCollection) -> PCollection:
        code = (split_code(), tagger_revision(self.tagger), revisions("model.events"))
        cache = Cache.of(self.store, "excerpt", Document, code)
        stored, others = split_off(batches | flat_map("excerpt", _look_up, cache), Batch)
        tagged = others | SplitArticles(self.store) | TagDates(self.tagger, self.store)
        new = tagged | flat_map_batches("excerpt", _cut_and_keep, cache)
        return (stored, new) | beam.Flatten()


def _look_up(batch: Batch, cache: Cache) -> Iterator[Document | Batch]:
    """The excerpts that the store has, and then a batch of the other articles."""
    keyed = [(text_key_of(copy), copy) for copy in batch.copies]
    found = cache.find([key for key, _ in keyed])
    yield from (in_place_of(copy, found[key]) for key, copy in keyed if key in found)
    if others := [copy for key, copy in keyed if key not in found]:
        yield replace(batch, listed=listed(others))


def _cut_and_keep(documents: list[Document], cache: Cache) -> list[Document]:
    excerpts = list(map(excerpt, documents))
    cache.keep({dated_key(each.digest, each.published): each for each in excerpts})
    return excerpts
