"""Reading articles, and setting aside the records that cannot be used."""

import datetime as dt
import functools
import logging
import os
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.text.duplicates import Header
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.batches import Unbatch
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import count, flat_map
from chronoglot.transforms.ingest.article_batches import Listing, read_batches
from chronoglot.transforms.readers.identity import part_identity
from chronoglot.transforms.readers.pieces import Piece
from chronoglot.transforms.readers.planning import plan_reading
from chronoglot.transforms.readers.reading import read_piece

_log = logging.getLogger("chronoglot")

_RECORDS_PER_PIECE, _SAMPLED_PARTS = 500, 12

Paths = Sequence[str | os.PathLike[str]] | str | os.PathLike[str]


@dataclass(eq=False)
class ReadArticles(Stage):
    """Gives an `Article` for each record of the files, folders or globs in `paths`.

    A bad record goes to the `left_out` handler as a `LeftOut`. With no handler, it is logged.
    A file that the `store` has seen is parsed again only if a later step needs its texts.
    """

    gives = Article

    paths: Paths
    options: ReadOptions = field(default_factory=ReadOptions)
    left_out: ErrorHandler | None = None
    store: str | os.PathLike[str] | None = None
    topics: Mapping[str, Paths] = field(default_factory=dict)
    """Further inputs, whose articles all belong to the topic that they are listed under."""
    days: Mapping[str, Mapping[str, dt.date]] = field(default_factory=dict)
    """Further inputs and their days, by topic or "". Each may have no file, and shares no batch."""
    unreadable: Callable[[str, InputError], None] | None = None
    """Is told of a topic whose inputs cannot be used, in place of an error."""

    @functools.cached_property
    def pieces(self) -> list[tuple[Piece, ReadOptions]]:
        """What each worker reads in one go, and how."""
        pieces = []
        for topic in dict.fromkeys([*[""] * bool(self.paths), *self.topics, *self.days]) or [""]:
            how = replace(self.options, topic=topic or self.options.topic)
            paths = self.topics.get(topic, ()) if topic else self.paths
            try:
                planned = plan_reading(paths, how, days=self.days.get(topic))
                pieces += [(piece, how) for piece in planned]
            except InputError as error:
                if not self.unreadable:
                    raise
                self.unreadable(topic, error)
        return pieces

    def expand(self, begin: PCollection) -> PCollection:
        return (
            begin
            | beam.Create(self.pieces)
            | flat_map("read", read_batches, self._listings)
            | SetAside(self.left_out)
            | Unbatch()
        )

    def share_unread(self) -> float:
        """About how much of the input the store has not seen, judged by a sample of its parts."""
        parts = [(part, how) for piece, how in self.pieces for part in piece.parts if part.size]
        if not (self.store and parts):
            return 1.0
        sample = random.Random(0).choices(parts, [part.size for part, _ in parts], k=_SAMPLED_PARTS)
        keys = {part: part_identity(part, how) for part, how in dict(sample).items()}
        known = self._listings.find(list(filter(None, keys.values())))
        return sum(keys[part] not in known for part, _ in sample) / _SAMPLED_PARTS

    @property
    def _listings(self) -> Cache:
        return Cache.of(self.store, "read", Listing, read_piece, part_identity, Header)


@dataclass(eq=False)
class CreateArticles(Stage):
    """As `ReadArticles`, for records that the launcher holds."""

    gives = Article

    records: Sequence[Article | LeftOut] = field(repr=False)
    left_out: ErrorHandler | None = None

    def expand(self, begin: PCollection) -> PCollection:
        starts = range(0, len(self.records) or 1, _RECORDS_PER_PIECE)
        pieces = [list(self.records[n : n + _RECORDS_PER_PIECE]) for n in starts]
        return begin | beam.Create(pieces) | flat_map("read", iter) | SetAside(self.left_out)


@dataclass(eq=False)
class SetAside(Stage):
    """Sends each `LeftOut` to the handler, and passes the other elements on."""

    handler: ErrorHandler | None

    def expand(self, records: PCollection) -> PCollection:
        kept, left_out = split_off(records, lambda each: type(each) is LeftOut)
        counted = left_out | beam.Map(_count_left_out, self.handler is None)
        if self.handler is not None:
            self.handler.add_error_pcollection(counted)
        return kept


def _count_left_out(record: LeftOut, log: bool) -> LeftOut:
    count("articles", **{record.kind: 1})
    if log and record.kind == "rejected":
        _log.warning("Rejected %s, %s: %s", record.file, record.position, record.reason)
    return record
