"""Cleaning: one copy of each article, split into marked sentences."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import Header, first_copy, stubs_among
from chronoglot.model.text.versions import Version, replaced, shared_names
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
Named = list[tuple[str, Version, int, str]]
Bucket = tuple[int, Iterable[tuple[str, bytes]]]
Kept = tuple[int, bool]
"""An article's place in its batch, and whether only its headline is used."""


@dataclass(frozen=True)
class Outdated:
    batch: str
    place: int
    by: str


@dataclass(eq=False)
class CleanArticles(Stage):
    """Keeps an article's latest version and a text's earliest copy, and splits it into sentences.

    The others, and wordless articles, go to `left_out`.
    """

    takes, gives, follows = (Article,), Document, "ReadArticles(paths)"

    left_out: ErrorHandler | None = None
    store: str | os.PathLike[str] | None = None

    def expand(self, articles: PCollection) -> PCollection:
        batches = articles | flat_map_batches("deduplicate", batch_articles)
        outdated = (
            batches
            | flat_map("deduplicate", _by_name)
            | "GroupVersions" >> beam.GroupByKey()
            | flat_map("deduplicate", _outdated)
        )
        kept = (
            (batches | flat_map("deduplicate", _by_text), outdated)
            | beam.Flatten()
            | beam.GroupByKey()
            | flat_map("deduplicate", _first_copies)
            | SetAside(self.left_out)
        )
        named = batches | beam.Map(lambda batch: (batch.name, batch))
        split = flat_map("batches", _split, Cache.of(self.store, "split", Document, clean_article))
        documents = (named, kept) | beam.CoGroupByKey() | beam.Values() | split | Unbatch()
        documents.is_untagged = True
        return documents


def _by_name(batch: ArticleBatch) -> Iterator[tuple[int, tuple[str, bytes]]]:
    """By bucket, since Beam would take longer over each article than we do."""
    buckets: dict[int, Named] = defaultdict(list)
    for place, header in enumerate(batch.headers):
        version = header.version()
        for name in shared_names(header.id, header.url):
            key = f"{header.topic}\n{name}"
            buckets[zlib.crc32(key.encode()) % _BUCKETS].append((key, version, place, header.id))
    return _packed(batch.name, buckets)


def _outdated(bucket: Bucket) -> Iterator[tuple[int, Outdated]]:
    """Each goes to the bucket of its text, where it is left out before copies are compared."""
    same, decode = defaultdict(list), msgspec.msgpack.Decoder(Named).decode
    for name, some in bucket[1]:
        for key, version, place, article_id in decode(some):
            same[key].append((version, (version.fingerprint, name, place, article_id)))
    for versions in (each for each in same.values() if len(each) > 1):
        for (fingerprint, name, place, _), (*_, later) in replaced(versions):
            yield _bucket_of(fingerprint), Outdated(name, place, later)


def _by_text(batch: ArticleBatch) -> Iterator[tuple[int, tuple[str, bytes]]]:
    buckets: dict[int, Placed] = defaultdict(list)
    for place, header in enumerate(batch.headers):
        buckets[_bucket_of(header.fingerprint)].append((place, header._replace(sketch=b"")))
    return _packed(batch.name, buckets)


def _bucket_of(fingerprint: str) -> int:
    return int(fingerprint[:8], 16) % _BUCKETS


def _packed(name: str, buckets: Mapping[int, object]) -> Iterator[tuple[int, tuple[str, bytes]]]:
    return ((bucket, (name, msgspec.msgpack.encode(some))) for bucket, some in buckets.items())


def _first_copies(
    bucket: tuple[int, Iterable[tuple[str, bytes] | Outdated]],
) -> Iterator[tuple[str, list[Kept]] | LeftOut]:
    outdated: dict[tuple[str, int], str] = {}
    listed, decode = [], msgspec.msgpack.Decoder(Placed).decode
    for each in bucket[1]:
        if isinstance(each, Outdated):
            outdated[each.batch, each.place] = min(
                each.by, outdated.get((each.batch, each.place), each.by)
            )
        else:
            listed += [(header, (each[0], place)) for place, header in decode(each[1])]
    same = defaultdict(list)
    for header, where in listed:
        if where in outdated:
            yield header.left_out(f"{outdated[where]} is a later version of it", "duplicate")
        else:
            same[header.topic, header.fingerprint].append((header, where))
    places = defaultdict(list)
    for copies in same.values():
        stubs = stubs_among(header for header, _ in copies) if copies[1:] else ()
        alike = defaultdict(list)
        for header, (name, place) in copies:
            is_a_stub = header.title in stubs
            alike[header.title if is_a_stub else ""].append((header, (name, (place, is_a_stub))))
        for fate in (each for some in alike.values() for each in first_copy(some)):
            if isinstance(fate, LeftOut):
                yield fate
            else:
                places[fate[0]].append(fate[1])
    yield from places.items()


def _split(
    both: tuple[Iterable[ArticleBatch], Iterable[list[Kept]]], cache: Cache
) -> Iterator[Batch]:
    batch, places = next(iter(both[0])), sorted(place for some in both[1] for place in some)
    headers = batch.headers
    stubs = [
        headers[place].with_text(headers[place].title) for place, is_a_stub in places if is_a_stub
    ]
    headlines = {Header.of(each): each for each in stubs}

    def split(new: Sequence[Header]) -> list[Document]:
        whole = iter(batch.articles([each for each in new if each not in headlines]))
        return map_all("split", clean_article, [headlines.get(each) or next(whole) for each in new])

    kept = [*(headers[place] for place, is_a_stub in places if not is_a_stub), *headlines]
    documents = DeferredDocuments(kept, split).stored_in(cache)
    yield documents if cache.store else Batch(documents)
