"""Reading the pieces of a plan, and records that are already in memory."""

import contextlib
import functools
import gzip
import io
import itertools
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, BinaryIO

from chronoglot.schemas.articles import Article, LeftOut, Omission
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import open_file
from chronoglot.schemas.read_options import DateOrder, ReadOptions
from chronoglot.transforms.readers.allowance import Allowance
from chronoglot.transforms.readers.discovery import find_member
from chronoglot.transforms.readers.faults import (
    MAX_ARCHIVE_NESTING,
    BadRecordError,
    DamagedFileError,
    MissingFieldError,
    NotAnArticleError,
    UndecodableError,
)
from chronoglot.transforms.readers.formats import FORMATS
from chronoglot.transforms.readers.layout import locate_member
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Member, Part, Piece, Rows
from chronoglot.transforms.readers.records.article_maker import ArticleMaker
from chronoglot.transforms.readers.records.days import settle_order
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.records.markup import storable
from chronoglot.transforms.readers.streams import Content

_EMPTY = "the file holds no records"
_TOO_NESTED = f"it lies inside more than the limit of {MAX_ARCHIVE_NESTING} archives"
# More than the records in any stretch of a file.
_STRETCH = 1 << 22

Opener = Callable[[str], AbstractContextManager[BinaryIO]]
Read = Iterator[Article | LeftOut]


def read_piece(piece: Piece, options: ReadOptions, opener: Opener = open_file) -> Read:
    """Each record of the piece, as an article or with the reason why it is not one."""
    fields = Fields(options.columns, options.keep_columns)
    for part in piece.parts:
        numbers = itertools.count(part.span[0] * _STRETCH if part.span else 0)
        yield from _read_part(part, options, fields, numbers, opener)


def read_records(records: Iterable[Mapping[str, Any]], options: ReadOptions | None = None) -> Read:
    """Articles from dictionaries, with the field names and values that files may have."""
    options = options or ReadOptions()
    part = Part(path="<records>", format="json", size=0)
    fields = Fields(options.columns, options.keep_columns)
    rows = [(f"record {number}", record) for number, record in enumerate(records, 1)]
    order = functools.cache(
        lambda: options.date_order or settle_order(part.path, dates_of(rows, fields))
    )
    maker = ArticleMaker(part, options, fields, order)
    return (_made(maker, *row, number) for number, row in enumerate(rows))


def _read_part(
    part: Part,
    options: ReadOptions,
    fields: Fields,
    numbers: Iterator[int],
    opener: Opener,
    within: tuple[Allowance, ...] = (),
) -> Read:
    """`within` has an entry for each archive around the part."""
    path = storable(part.path)
    if part.fault:
        yield LeftOut(path, WHOLE_FILE, part.fault, is_damage=part.fault != _EMPTY)
        return
    if not part.format:
        yield LeftOut(path, WHOLE_FILE, "its ending is unknown", "filtered")
        return
    part = replace(part, date_order=options.date_order) if options.date_order else part
    may_stop = FORMATS[part.format].has_columns and not within
    order = _order_once(functools.partial(file_order, part, options, opener), may_stop)
    maker = ArticleMaker(part, options, fields, order)
    broken: list[LeftOut] = []
    for position, record in part_rows(part, options.encoding, fields, opener, *within[-1:]):
        yield from broken
        broken = []
        if isinstance(record, Member):
            yield from _read_member(position, record, maker, numbers, within)
        elif isinstance(made := _made(maker, position, record, next(numbers)), LeftOut) and (
            _may_be_damage(record)
        ):
            broken = [made]
        else:
            yield made
    yield from (replace(each, is_damage=part.ends_its_file) for each in broken)


def _read_member(
    name: str,
    member: Member,
    outer: ArticleMaker,
    numbers: Iterator[int],
    within: tuple[Allowance, ...],
) -> Read:
    """As a file in a folder, but its records are listed under the archive's name."""
    size = member.file.seek(0, io.SEEK_END)
    if not (found := find_member(outer.part.path, name, size, member.beside)):
        return
    part = locate_member(found, outer.part)
    part = replace(part, fault=_TOO_NESTED) if len(within) >= MAX_ARCHIVE_NESTING else part
    within = (*within, member.allowance)
    for each in _read_part(
        part, outer.options, outer.fields, numbers, _lending(member.file), within
    ):
        position = name if each.position == WHOLE_FILE else f"{name}, {each.position}"
        yield replace(each, file=storable(outer.part.path), position=storable(position))


def _lending(file: BinaryIO) -> Opener:
    """It may be opened again while it is being read, to settle the order of its dates."""

    @contextlib.contextmanager
    def lend(_: str) -> Iterator[BinaryIO]:
        place = file.tell()
        yield file
        file.seek(place)

    return lend


def _made(maker: ArticleMaker, position: str, record: object, number: int) -> Article | LeftOut:
    try:
        return maker.make(record, position, number)
    except BadRecordError as error:
        kind: Omission = "filtered" if isinstance(error, NotAnArticleError) else "rejected"
        return LeftOut(storable(maker.part.path), position, str(error), kind)


def _may_be_damage(record: object) -> bool:
    """If it is its file's last, more may be lost than this one."""
    is_sound = isinstance(record, NotAnArticleError | MissingFieldError)
    return isinstance(record, BadRecordError) and not is_sound and str(record) != _EMPTY


def part_rows(
    part: Part,
    encoding: str,
    fields: Fields,
    opener: Opener = open_file,
    allowance: Allowance | None = None,
) -> Generator[tuple[str, object], None, None]:
    """The part's records. Where the file gives out, the last of them is an error that says so."""
    position = ""
    try:
        with opener(part.path) as raw:
            file = Content(raw, encoding or part.encoding, allowance)
            records = Allowance(file.allowance.stored)
            for position, record in _before_damage(FORMATS[part.format].rows, file, part, fields):
                records.spend(0, 1)
                yield position, record
        if not position and not part.span:
            yield WHOLE_FILE, BadRecordError(_EMPTY)
        return
    except UnicodeError as error:
        fault: BadRecordError = UndecodableError(getattr(error, "encoding", encoding))
    except UndecodableError as error:
        fault = error
    except DamagedFileError as error:
        fault = BadRecordError(f"the file cannot be read{' to its end' * bool(position)}: {error}")
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        fault = BadRecordError(f"the file is truncated or corrupt: {error}")
    except BadRecordError as error:
        fault = error
    except OSError as error:
        # A bucket's error may pass, so it fails the work, which the runner then retries.
        if "://" in part.path:
            raise ChronoglotError(f"{part.path} could not be read: {error}") from error
        fault = BadRecordError(f"the file is corrupt or unreadable: {error.strerror or error}")
    yield f"after {position}" if position else WHOLE_FILE, fault


def _before_damage(
    read: Callable[[Content, Part, Fields], Rows], file: Content, part: Part, fields: Fields
) -> Rows:
    """A record that the damage cuts in two is not given, since it may look whole."""
    held: list[tuple[str, object]] = []
    try:
        for row in read(file, part, fields):
            yield from held
            held = [row]
            if isinstance(row[1], Member):  # It is open only until the next row.
                yield held.pop()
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
    fields = Fields(options.columns)
    rows = part_rows(replace(part, span=None), options.encoding, fields, opener)
    return settle_order(part.path, dates_of(rows, fields))


def _order_once(settle: Callable[[], DateOrder], may_stop: bool) -> Callable[[], DateOrder]:
    """An open order stops the run only for a table. Elsewhere it costs the records that need it."""

    @functools.cache
    def outcome() -> DateOrder | InputError:
        try:
            return settle()
        except InputError as error:
            if may_stop:
                raise
            return error

    def order() -> DateOrder:
        if isinstance(found := outcome(), InputError):
            raise BadRecordError(str(found).partition(": ")[2].removesuffix("."))
        return found

    return order


def dates_of(rows: Iterable[tuple[str, object]], fields: Fields) -> Iterator[tuple[str, object]]:
    for position, record in rows:
        if isinstance(record, Mapping):
            yield position, fields.of(record).first(record, "date")
