"""Reading the pieces of a plan, and records that are already in memory."""

import functools
import gzip
import itertools
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from chronoglot.schemas.articles import Article, LeftOut, Omission
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import open_file
from chronoglot.schemas.read_options import DateOrder, ReadOptions
from chronoglot.transforms.readers.faults import (
    BadRecordError,
    DamagedFileError,
    NotAnArticleError,
    UndecodableError,
)
from chronoglot.transforms.readers.formats import FORMATS
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Piece, Rows
from chronoglot.transforms.readers.records.article_maker import ArticleMaker
from chronoglot.transforms.readers.records.days import settle_order
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.records.markup import storable
from chronoglot.transforms.readers.streams import (
    Content,
)

_EMPTY = "the file holds no records"
_END: tuple[str, object] = ("", None)

Opener = Callable[[str], BinaryIO]


def read_piece(
    piece: Piece, options: ReadOptions, opener: Opener = open_file
) -> Iterator[Article | LeftOut]:
    """Each record of the piece, as an article or with the reason why it is not one."""
    fields, plain_fields = (Fields(each, options.keep_columns) for each in (options.columns, {}))
    for part in piece.parts:
        if part.fault:
            yield LeftOut(
                storable(part.path), WHOLE_FILE, part.fault, is_damage=part.fault != _EMPTY
            )
            continue
        if not part.format:
            yield LeftOut(storable(part.path), WHOLE_FILE, "its ending is unknown", "filtered")
            continue
        own = fields if FORMATS[part.format].has_columns else plain_fields
        order = functools.cache(functools.partial(file_order, part, options, opener))
        rows = part_rows(part, options.encoding, own, opener)
        yield from _articles(rows, ArticleMaker(part, options, own, order))


def read_records(
    records: Iterable[Mapping[str, Any]], options: ReadOptions | None = None
) -> Iterator[Article | LeftOut]:
    """Articles from dictionaries, with the field names and values that files may have."""
    options = options or ReadOptions()
    part = Part(path="<records>", format="json", size=0)
    fields = Fields(options.columns, options.keep_columns)
    rows = [(f"record {number}", record) for number, record in enumerate(records, 1)]
    order = functools.cache(
        lambda: options.date_order or settle_order(part.path, dates_of(rows, fields))
    )
    return _articles(rows, ArticleMaker(part, options, fields, order))


def part_rows(
    part: Part, encoding: str, fields: Fields, opener: Opener = open_file
) -> Generator[tuple[str, object], None, None]:
    """The part's records. Where the file gives out, the last of them is an error that says so."""
    position = ""
    try:
        with opener(part.path) as raw:
            file = Content(raw)
            rows = FORMATS[part.format].rows(file, part, encoding, fields)
            for position, record in _before_damage(rows, file):
                yield position, record
        if not position and not part.span:
            yield WHOLE_FILE, BadRecordError(_EMPTY)
        return
    except (UnicodeError, UndecodableError):
        fault: BadRecordError = UndecodableError(encoding)
    except DamagedFileError as error:
        fault = BadRecordError(f"the file cannot be read to its end: {error}")
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        fault = BadRecordError(f"the file is truncated or corrupt: {error}")
    except OSError as error:
        # A bucket's error may pass, so it fails the work, which the runner then retries.
        if "://" in part.path:
            raise ChronoglotError(f"{part.path} could not be read: {error}") from error
        fault = BadRecordError(f"the file is corrupt or unreadable: {error.strerror or error}")
    yield f"after {position}" if position else WHOLE_FILE, fault


def _before_damage(rows: Rows, file: Content) -> Rows:
    """A record that the damage cuts in two is not given, since it may look whole."""
    held: list[tuple[str, object]] = []
    try:
        for row in rows:
            yield from held
            held = [row]
    except Exception as error:
        yield from held
        raise file.damage or error from None
    if not (file.damage and (file.ends_in_a_line or (held and held[0][0] == WHOLE_FILE))):
        yield from held
    if file.damage:
        raise file.damage


def file_order(part: Part, options: ReadOptions, opener: Opener = open_file) -> DateOrder:
    """Day-first or month-first, for the whole of the part's file."""
    if known := options.date_order or part.date_order:
        return known
    fields = Fields(options.columns if FORMATS[part.format].has_columns else {})
    rows = part_rows(replace(part, span=None), options.encoding, fields, opener)
    return settle_order(part.path, dates_of(rows, fields))


def dates_of(rows: Iterable[tuple[str, object]], fields: Fields) -> Iterator[tuple[str, object]]:
    for position, record in rows:
        if isinstance(record, Mapping):
            yield position, fields.first(record, "date")


def _articles(
    rows: Iterable[tuple[str, object]], maker: ArticleMaker
) -> Iterator[Article | LeftOut]:
    for (position, record), following in itertools.pairwise(itertools.chain(rows, [_END])):
        try:
            yield maker.make(record, position)
        except BadRecordError as error:
            kind: Omission = "filtered" if isinstance(error, NotAnArticleError) else "rejected"
            is_broken = record is error and kind == "rejected" and str(error) != _EMPTY
            is_damage = is_broken and following is _END and maker.part.ends_its_file
            file = storable(maker.part.path)
            yield LeftOut(file, position, str(error), kind, is_damage=is_damage)
