"""Cleaning: one copy of each article, split into marked sentences."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import Header, first_copy
from chronoglot.schemas.articles import Article, Document, LeftOut
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import Batch, Unbatch, flat_map_batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map, map_all
from chronoglot.transforms.ingest.article_batches import ArticleBatch, batch_articles
from chronoglot.transforms.ingest.deferred import DeferredDocuments
from chronoglot.transforms.ingest.reading import SetAside

_BUCKETS = 128

Placed = list[tuple[int, Header]]


@dataclass(eq=False)
class CleanArticles(Stage):
    """Keeps the earliest of a topic's articles that have one text, and splits it into sentences.

    Duplicates and wordless articles go to `left_out`.
    """

    takes, gives, follows = (Article,), Document, "ReadArticles(paths)"

    left_out: ErrorHandler | None = None
    store: str | os.PathLike[str] | None = None

    def expand(self, articles: PCollection) -> PCollection:
        batches = articles | flat_map_batches("deduplicate", batch_articles)
        kept = (
            batches
            | flat_map("deduplicate", _by_text)
            | beam.GroupByKey()
            | flat_map("deduplicate", _first_copies)
            | SetAside(self.left_out)
        )
        named = batches | beam.Map(lambda batch: (batch.name, batch))
        split = flat_map("batches", _split, Cache.of(self.store, "split", Document, clean_article))
        documents = (named, kept) | beam.CoGroupByKey() | beam.Values() | split | Unbatch()
        documents.is_untagged = True
        return documents


def _by_text(batch: ArticleBatch) -> Iterator[tuple[int, tuple[str, bytes]]]:
    """By bucket, since Beam would take longer over each article than we do."""
    buckets: dict[int, Placed] = defaultdict(list)
    for place, header in enumerate(batch.headers):
        buckets[int(header.fingerprint[:8], 16) % _BUCKETS].append((place, header))
    name = batch.name
    return ((bucket, (name, msgspec.msgpack.encode(some))) for bucket, some in buckets.items())


def _first_copies(
    bucket: tuple[int, Iterable[tuple[str, bytes]]],
) -> Iterator[tuple[str, list[int]] | LeftOut]:
    same, decode = defaultdict(list), msgspec.msgpack.Decoder(Placed).decode
    for name, some in bucket[1]:
        for place, header in decode(some):
            same[header.topic, header.fingerprint].append((header, (name, place)))
    places = defaultdict(list)
    for fate in (each for copies in same.values() for each in first_copy(copies)):
        if isinstance(fate, LeftOut):
            yield fate
        else:
            places[fate[0]].append(fate[1])
    yield from places.items()


def _split(
    both: tuple[Iterable[ArticleBatch], Iterable[list[int]]], cache: Cache
) -> Iterator[Batch]:
    batch, places = next(iter(both[0])), sorted(place for some in both[1] for place in some)
    headers = batch.headers

    def split(new: Sequence[Header]) -> list[Document]:
        return map_all("split", clean_article, batch.articles(new))

    documents = DeferredDocuments([headers[place] for place in places], split).stored_in(cache)
    yield documents if cache.store else Batch(documents)
