"""Articles by the batch. Those of a file that the store knows travel without their texts."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

import msgspec

from chronoglot.model.text.documents import content_digest
from chronoglot.model.text.duplicates import Copy
from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.cache_rows import shard_name
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.files import open_raw
from chronoglot.transforms.packed import Packed
from chronoglot.transforms.readers.identity import part_identity
from chronoglot.transforms.readers.pieces import Part, Piece
from chronoglot.transforms.readers.reading import read_piece

BATCH_WEIGHT = 2_000_000
# A part's listing is held until its end, and all of the part is read again for one lost text.
_HEAVIEST_LISTED = 100_000_000
_WEIGHT_OF_A_RECORD = 500

Listing = tuple[list[Copy], list[LeftOut]]
"""What a part of a file holds."""


@dataclass(frozen=True)
class Batch:
    listed: bytes
    """`Copy`s in MessagePack, which is many times quicker than their pickles."""
    packed: Packed | None
    """The articles that were read in this run."""
    unread: tuple[Part, ...] = ()
    """Where the others are."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Batch":
        return cls(listed(map(Copy.of, articles)), Packed.of(articles))

    @property
    def name(self) -> str:
        return shard_name(self.listed)

    @property
    def copies(self) -> list[Copy]:
        return msgspec.msgpack.decode(self.listed, type=list[Copy])

    def articles(self, copies: Sequence[Copy]) -> list[Article]:
        """For each copy, an article with its text."""
        known = _by_digest(self.packed.records(Article)) if self.packed else {}
        for part in self.unread if any(each.digest not in known for each in copies) else ():
            known |= _by_digest(read_piece(Piece((part,)), self.options, open_raw))
        if lost := [each.file for each in copies if each.digest not in known]:
            raise ChronoglotError(f"{lost[0]} changed while it was being read. Run the job again.")
        return [known[each.digest] for each in copies]


def listed(copies: Iterable[Copy]) -> bytes:
    return msgspec.msgpack.encode(list(copies))


def weight(article: Article) -> int:
    return len(article.text) + _WEIGHT_OF_A_RECORD


def read_batches(piece: Piece, options: ReadOptions, cache: Cache) -> Iterator[Batch | LeftOut]:
    copies: list[Copy] = []
    articles: list[Article] = []
    unread: dict[Part, None] = {}
    total = 0

    def batch() -> Batch:
        return Batch(listed(copies), Packed.of(articles) if articles else None, (*unread,), options)

    for record in _records(piece, options, cache):
        if isinstance(record, LeftOut):
            yield record
            continue
        copy, source = record
        copies.append(copy)
        if isinstance(source, Article):
            articles.append(source)
        else:
            unread[source] = None
        if (total := total + copy.characters + _WEIGHT_OF_A_RECORD) >= BATCH_WEIGHT:
            yield batch()
            copies, articles, unread, total = [], [], {}, 0
    if copies:
        yield batch()


def _records(
    piece: Piece, options: ReadOptions, cache: Cache
) -> Iterator[tuple[Copy, Article | Part] | LeftOut]:
    """Each copy comes with its article or, if that was not read, with its part."""
    identity = functools.partial(part_identity, options=options, open_file=open_raw)
    keys = [identity(part) if cache.store else "" for part in piece.parts]
    known: dict[str, Listing] = cache.find([key for key in keys if key])
    new: dict[str, Listing] = {}
    opened: Counter[str] = Counter()

    def open_counted(path: str) -> BinaryIO:
        opened[path] += 1
        return open_raw(path)

    for part, key in zip(piece.parts, keys, strict=True):
        if key in known:
            yield from ((copy, part) for copy in known[key][0])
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
                room -= (copy := Copy.of(record)).characters
                listing[0].extend([copy] * (room > 0))
                yield copy, record
        # A stretch that looks at the rest of its file, for the order of its dates, depends on it.
        stands_alone = not part.span or opened.total() == 1
        if room > 0 and stands_alone and identity(part) == key:
            new[key] = listing
    cache.keep(new)


def _by_digest(records: Iterable[Article | LeftOut]) -> dict[str, Article]:
    return {content_digest(each): each for each in records if isinstance(each, Article)}
