"""Articles by the batch. Those of a file that the store knows travel without their texts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import msgspec

from chronoglot.model.text.duplicates import Header, content_digest
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.cache_rows import shard_name
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import open_file
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.batches import Batch
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.ingest.article_shards import ShardFile
from chronoglot.transforms.packed import Packed
from chronoglot.transforms.readers.identity import part_identity
from chronoglot.transforms.readers.pieces import Part, Piece
from chronoglot.transforms.readers.reading import read_piece

BATCH_WEIGHT = 2_000_000
# A part's listing is held until its end, and all of the part is read again for one lost text.
_HEAVIEST_LISTED = 100_000_000
_WEIGHT_OF_A_RECORD = 500

Listing = tuple[list[Header], list[LeftOut]]
"""What a part of a file holds."""
Source = Part | ShardFile


@dataclass(frozen=True)
class ArticleBatch(Batch):
    listed: bytes
    """`Header`s in MessagePack, which is many times quicker than their pickles."""
    size: int
    texts: Packed
    """By digest, of the articles that were read in this run."""
    unread: tuple[Source, ...] = ()
    """Where the others are."""
    options: ReadOptions = field(default_factory=ReadOptions)
    given: str = ""
    """The input that its files came by, if that one is kept apart."""

    def __len__(self) -> int:
        return self.size

    @property
    def records(self) -> list[Article]:
        return self.articles(self.headers)

    @property
    def name(self) -> str:
        return shard_name(self.listed)

    @property
    def headers(self) -> list[Header]:
        return msgspec.msgpack.decode(self.listed, type=list[Header])

    def articles(self, headers: Sequence[Header]) -> list[Article]:
        texts = self.texts.unpack(dict[str, str])
        for source in self.unread if any(each.digest not in texts for each in headers) else ():
            texts |= _texts_in(source, self.options)
        if lost := [each.file for each in headers if each.digest not in texts]:
            raise ChronoglotError(f"{lost[0]} changed while it was being read. Run the job again.")
        return [each.with_text(texts[each.digest]) for each in headers]


def _texts_in(source: Source, options: ReadOptions) -> dict[str, str]:
    if isinstance(source, ShardFile):
        return source.texts()
    read = read_piece(Piece((source,)), options)
    return {content_digest(each): each.text for each in read if isinstance(each, Article)}


def batch_articles(articles: Iterable[Article]) -> Iterable[Any]:
    if isinstance(articles, ArticleBatch):
        return [articles]
    return in_batches(((Header.of(each), each.text) for each in articles), ReadOptions())


def read_batches(
    piece: tuple[Piece, ReadOptions], cache: Cache
) -> Iterator[ArticleBatch | LeftOut]:
    return in_batches(_records(*piece, cache), piece[1], piece[0].parts[0].given)


def in_batches(
    records: Iterable[tuple[Header, str | Source] | LeftOut], options: ReadOptions, given: str = ""
) -> Iterator[ArticleBatch | LeftOut]:
    def batch(some: list[tuple[Header, str | Source]]) -> ArticleBatch:
        listed = msgspec.msgpack.encode([header for header, _ in some])
        texts = {header.digest: text for header, text in some if isinstance(text, str)}
        unread = dict.fromkeys(part for _, part in some if not isinstance(part, str))
        return ArticleBatch(listed, len(some), Packed.of(texts), tuple(unread), options, given)

    waiting, weight = [], 0
    for record in records:
        if isinstance(record, LeftOut):
            yield record
            continue
        waiting.append(record)
        weight += record[0].characters + _WEIGHT_OF_A_RECORD
        if weight >= BATCH_WEIGHT:
            yield batch(waiting)
            waiting, weight = [], 0
    if waiting:
        yield batch(waiting)


def _records(
    piece: Piece, options: ReadOptions, cache: Cache
) -> Iterator[tuple[Header, str | Source] | LeftOut]:
    """Each header comes with its text or, if that was not read, with its part."""
    keys = [part_identity(part, options) if cache.store else "" for part in piece.parts]
    known: dict[str, Listing] = cache.find([key for key in keys if key])
    new: dict[str, Listing] = {}
    opened: Counter[str] = Counter()

    def open_counted(path: str) -> BinaryIO:
        opened[path] += 1
        return open_file(path)

    for part, key in zip(piece.parts, keys, strict=True):
        if key in known:
            yield from ((header, part) for header in known[key][0])
            yield from known[key][1]
            continue
        listing: Listing = ([], [])
        room = _HEAVIEST_LISTED if key else 0
        opened.clear()
        for record in read_piece(Piece((part,)), options, open_counted):
            room -= _WEIGHT_OF_A_RECORD
            if isinstance(record, LeftOut):
                listing[1].extend([record] * (room > 0))
                yield record
            else:
                room -= (header := Header.of(record)).characters
                listing[0].extend([header] * (room > 0))
                yield header, record.text
        # A stretch that looks at the rest of its file, for the order of its dates, depends on it.
        stands_alone = not part.span or opened.total() == 1
        if room > 0 and stands_alone and part_identity(part, options) == key:
            new[key] = listing
    cache.keep(new)
