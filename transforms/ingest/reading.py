"""Reading articles, and setting aside the records that cannot be used."""

import functools
import logging
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.runtime.revisions import revisions
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import count, flat_map
from chronoglot.transforms.files import open_raw
from chronoglot.transforms.ingest.batches import Listing, read_batches
from chronoglot.transforms.readers.identity import part_identity
from chronoglot.transforms.readers.pieces import Piece
from chronoglot.transforms.readers.planning import plan_reading
from chronoglot.transforms.readers.reading import read_piece

_log = logging.getLogger("chronoglot")

_RECORDS_PER_PIECE, _SAMPLED_PARTS = 500, 12
_PARSERS = (
    *("babel", "dateparser", "feedparser", "lxml", "openpyxl", "pyarrow", "python-docx"),
    *("striprtf", "trafilatura", "warcio"),
)


@dataclass(eq=False)
class ReadArticles(Stage):
    """Gives an `Article` for each record of the files, folders or globs in `paths`.

    A bad record goes to the `left_out` handler as a `LeftOut`. With no handler, it is logged.
    """

    paths: Sequence[str | os.PathLike[str]] | str | os.PathLike[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    left_out: ErrorHandler | None = None

    @functools.cached_property
    def pieces(self) -> list[Piece]:
        """What each worker reads in one go."""
        return plan_reading(self.paths, self.options)

    def expand(self, begin: PCollection) -> PCollection:
        read = flat_map("read", read_piece, self.options, open_raw)
        records = begin | beam.Create(self.pieces) | read
        return records | SetAside(self.left_out)


@dataclass(eq=False)
class ReadBatches(Stage):
    """As `articles`, but in `Batch`es. What the store has listed is not parsed again."""

    articles: ReadArticles
    left_out: ErrorHandler | None = None
    store: str | os.PathLike[str] | None = None

    def expand(self, begin: PCollection) -> PCollection:
        read = flat_map("read", read_batches, self.articles.options, _listings(self.store))
        return begin | beam.Create(self.articles.pieces) | read | SetAside(self.left_out)


def unread_bytes(articles: ReadArticles, store: str | None) -> int:
    """About how much of the input the store has not listed, judged by a sample of its parts."""
    parts = [part for piece in articles.pieces for part in piece.parts]
    total = sum(part.size for part in parts)
    if not (store and total):
        return total
    sample = random.Random(0).choices(parts, [part.size for part in parts], k=_SAMPLED_PARTS)
    keys = {part: part_identity(part, articles.options, open_raw) for part in set(sample)}
    known = _listings(store).find(list(filter(None, keys.values())))
    return total * sum(keys[part] not in known for part in sample) // _SAMPLED_PARTS


def _listings(store: str | os.PathLike[str] | None) -> Cache:
    code = revisions("transforms.readers", "model", "schemas", *_PARSERS)
    return Cache.of(store, "read", Listing, code)


@dataclass(eq=False)
class CreateArticles(Stage):
    """As `ReadArticles`, for records that the launcher holds."""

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
        kept, left_out = split_off(records, LeftOut)
        counted = left_out | beam.Map(_count_left_out, self.handler is None)
        if self.handler is not None:
            self.handler.add_error_pcollection(counted)
        return kept


def _count_left_out(record: LeftOut, log: bool) -> LeftOut:
    count("articles", **{record.kind: 1})
    if log and record.kind == "rejected":
        _log.warning("Rejected %s, %s: %s", record.file, record.position, record.reason)
    return record
