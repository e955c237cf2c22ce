"""Cleaning: one copy of each article, split into marked sentences."""

import functools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.runtime.revisions import revisions
from chronoglot.model.text.documents import clean_article, content_digest, fingerprint
from chronoglot.model.text.duplicates import Copy, first_copy
from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.articles import Article, Document
from chronoglot.schemas.cache_rows import shard_name
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map, map_all
from chronoglot.transforms.ingest.reading import SetAside
from chronoglot.transforms.io.exports.safety import site_name
from chronoglot.transforms.io.files import parquet_bytes

_CHARACTERS_PER_BATCH = 2_000_000


@dataclass(eq=False)
class CleanArticles(Stage):
    """`Article`s in, `Document`s out. Duplicates and wordless articles go to `left_out`."""

    left_out: ErrorHandler | None = None
    store: str | os.PathLike[str] | None = None

    def expand(self, articles: PCollection) -> PCollection:
        code = revisions(
            "model.text", "model.languages", "schemas", "ftfy", "sentencex", "py3langid"
        )
        cache = Cache.of(self.store, "split", Document, code)
        return articles | DropDuplicates(self.left_out) | beam.FlatMap(_clean_batch, cache)


@dataclass(eq=False)
class DropDuplicates(Stage):
    """`Article`s in, lists of them out: the earliest of those in a topic that have one text.

    Text is shuffled in compressed batches. They keep the input's order, so that a batch finds
    its cached work in few shards.
    """

    left_out: ErrorHandler | None = None

    def expand(self, articles: PCollection) -> PCollection:
        size = _CHARACTERS_PER_BATCH
        listed = (
            articles
            | beam.BatchElements(size, size, element_size_fn=lambda each: len(each.text) + 200)
            | flat_map("deduplicate", _pack_and_list)
        )
        copies, batches = split_off(listed, _Batch)
        kept = (
            copies
            | beam.GroupByKey()
            | beam.FlatMapTuple(lambda _, same: first_copy(same))
            | SetAside(self.left_out)
        )
        return (
            (batches | beam.Map(lambda batch: (batch.name, batch.packed)), kept)
            | beam.CoGroupByKey()
            | beam.Values()
            | beam.FlatMapTuple(_unpack_kept)
        )


@dataclass(frozen=True)
class _Batch:
    name: str
    packed: bytes


def _pack_and_list(articles: list[Article]) -> Iterator[_Batch | tuple[str, object]]:
    packed = parquet_bytes(to_table(articles, Article))
    yield _Batch(name := shard_name(packed), packed)
    for place, article in enumerate(articles):
        yield fingerprint(article) + article.topic, (Copy.of(article), (name, place))


def _unpack_kept(packed: Iterable[bytes], kept: Iterable[int]) -> Iterator[list[Article]]:
    if places := sorted(kept):
        table = pq.ParquetFile(pa.BufferReader(next(iter(packed)))).read()
        yield from_table(table.take(places), Article, "a batch of articles")


def _clean_batch(articles: list[Article], cache: Cache) -> Iterator[Document]:
    cleaned = cache.get(
        articles, functools.partial(map_all, "split", clean_article), content_digest
    )
    for article, document in zip(articles, cleaned, strict=True):
        name = article.id or fingerprint(article)
        outlet = article.outlet or site_name(article.url)
        yield replace(document, id=name, topic=article.topic, url=article.url, outlet=outlet)
