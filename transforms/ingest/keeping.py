"""Putting articles into a dossier, and reading them from it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.text.duplicates import Header
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.dossier import ArticleShard, Forgotten
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import Batch, Unbatch, flat_map_batches
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.ingest.article_batches import (
    BATCH_WEIGHT,
    ArticleBatch,
    batch_articles,
    in_batches,
)
from chronoglot.transforms.ingest.article_shards import ShardFile, describe
from chronoglot.transforms.ingest.reading import SetAside


@dataclass(frozen=True)
class KeptShard:
    shard: ArticleShard
    given: str
    topic: str
    """The topic that its articles were read under, if any."""


@dataclass(eq=False)
class KeepArticles(Stage):
    """`Article`s in, a `KeptShard` for each batch out. One that is `known` is not written again."""

    dossier: str
    known: Collection[str] = field(repr=False)
    forgotten: Forgotten = field(repr=False)
    left_out: ErrorHandler

    def expand(self, articles: PCollection) -> PCollection:
        keep = flat_map_batches("keep", _keep, self.dossier, frozenset(self.known), self.forgotten)
        return articles | keep | SetAside(self.left_out)


@dataclass(eq=False)
class ReadKeptArticles(Stage):
    """Gives the `Article`s of some `topics`, whose texts are read only if a step needs them."""

    gives = Article

    dossier: str
    shards: Sequence[ArticleShard] = field(repr=False)
    topics: Collection[str] = field(repr=False)
    as_topic: str = ""

    def expand(self, begin: PCollection) -> PCollection:
        groups: list[list[ShardFile]] = []
        room = 0
        for shard in self.shards:
            if room <= 0:
                groups.append([])
                room = BATCH_WEIGHT // 2
            groups[-1].append(ShardFile(self.dossier, shard.name))
            room -= shard.characters
        load = flat_map("load", _load, frozenset(self.topics), self.as_topic)
        return begin | beam.Create(groups) | load | Unbatch()


def _keep(
    articles: Batch, dossier: str, known: Collection[str], forgotten: Forgotten
) -> Iterator[KeptShard | LeftOut]:
    batch: ArticleBatch
    for batch in batch_articles(articles):
        headers = []
        for each in batch.headers:
            if forgotten.has(each.id, each.url, each.date, each.fingerprint):
                yield each.left_out("it was forgotten", "filtered")
            else:
                headers.append(each)
        if headers:
            if (shard := describe(headers)).name not in known:
                ShardFile(dossier, shard.name).write(headers, batch.articles(headers))
            yield KeptShard(shard, batch.given, batch.options.topic)


def _load(files: Sequence[ShardFile], topics: Collection[str], as_topic: str) -> Iterator[object]:
    def own(file: ShardFile) -> Iterator[Header]:
        wanted = (each for each in file.headers() if each.topic in topics)
        return (each._replace(topic=as_topic) if as_topic else each for each in wanted)

    return in_batches(((each, file) for file in files for each in own(file)), ReadOptions())
