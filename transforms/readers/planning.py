"""Checking the input at launch, and cutting it into pieces."""

import codecs
import contextlib
import datetime as dt
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from chronoglot.schemas.articles import Article, LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import open_file
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.discovery import find_files
from chronoglot.transforms.readers.faults import (
    MIB,
    BadRecordError,
    MissingFieldError,
    UndecodableError,
)
from chronoglot.transforms.readers.formats import FORMATS
from chronoglot.transforms.readers.layout import locate_parts
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Piece, group_parts
from chronoglot.transforms.readers.reading import dates_of, file_order, part_rows, read_piece
from chronoglot.transforms.readers.records.article_maker import ArticleMaker
from chronoglot.transforms.readers.records.days import needs_order
from chronoglot.transforms.readers.records.fields import Fields, plain_name
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.tables.json_rows import is_json_lines
from chronoglot.transforms.readers.tables.parquet_rows import row_group_sizes

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

_PROBED_RECORDS = 50
# JSON files this small hold an article or so, and come by the thousand.
_ONE_ARTICLE_SIZE = 1 << 16


def plan_reading(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    days: Mapping[str, dt.date] | None = None,
    piece_size: int = 4 * MIB,
) -> list[Piece]:
    """Pieces of about `piece_size` bytes that cover the files, folders and globs.

    Only the first records of each file are read, unless its day and month order must be settled.
    `days` are further inputs with their days. They may have no file, and share no piece.
    """
    options, days = options or ReadOptions(), days or {}
    files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths, days)
    parts: list[Part] = []
    columns: dict[str, None] = {}
    unknown = [file for file in files if not file.format]
    files = [file for file in files if file.format]
    for file, part in zip(files, locate_parts(files), strict=True):
        small_json = part.format == "json" and part.size < _ONE_ARTICLE_SIZE
        if FORMATS[part.format].has_columns and not (small_json and len(files) > 100):
            top = _first_rows(part, options)
            columns |= {name: None for _, row in top if isinstance(row, dict) for name in row}
            # One bad day must not stop the nights after it.
            is_needed = len(files) == 1 or (file.named and not file.given)
            part = _checked(part, top, options, needed=is_needed)
        part = replace(part, given=file.given, delivered=days.get(file.given))
        parts += _split(part, options, piece_size)
    if columns:
        _check_columns(options, list(columns))
    parts += [Part(path=file.path, format="", size=0, given=file.given) for file in unknown]
    return list(group_parts(parts, piece_size))


def read_articles(paths: Paths, options: ReadOptions | None = None) -> Iterator[Article | LeftOut]:
    """Each record of the files, folders and globs, as an article or with why it is not one."""
    options = options or ReadOptions()
    pieces = plan_reading(paths, options)
    return (record for piece in pieces for record in read_piece(piece, options))


def _check_columns(options: ReadOptions, found: list[str]) -> None:
    fields, names = Fields(options.columns, options.keep_columns), set(map(plain_name, found))
    for field, column in fields.mapped.items():
        if not fields.mapped_name(field, names):
            flag = "--keep-columns" if field in fields.kept else ""
            raise InputError(f"The input has {MissingFieldError(field, found, column, flag)}.")


def _first_rows(part: Part, options: ReadOptions) -> list[tuple[str, object]]:
    rows = part_rows(part, options.encoding, Fields(options.columns))
    with contextlib.closing(rows):
        return list(itertools.islice(rows, _PROBED_RECORDS))


def _checked(part: Part, top: list[tuple[str, object]], options: ReadOptions, needed: bool) -> Part:
    """The part with its date order. A stray file in a folder is left out; a `needed` one raises."""
    if top and top[0][0] == WHOLE_FILE and not isinstance(top[0][1], UndecodableError):
        return replace(part, fault=str(top[0][1]))
    fields = Fields(options.columns)
    maker = ArticleMaker(part, options, fields, lambda: "day-first")
    missing, undecodable = [], []
    for position, record in top:
        try:
            maker.make(record, position)
        except MissingFieldError as error:
            missing += [error] * (record is not error)
        except UndecodableError as error:
            undecodable.append(f"{part.path}, {position}: {error}.")
        except BadRecordError:
            continue
    # A table has one writer and one encoding, but JSON gets joined from many sources.
    if undecodable and (part.format == "csv" or 2 * len(undecodable) > len(top)):
        raise InputError(undecodable[0])
    # The sheets of a workbook, and tables that were joined, each stand or fall alone.
    layouts = {tuple(record) for _, record in top if isinstance(record, dict)}
    missing = (
        missing if part.format == "json" or len(layouts) == 1 or len(missing) == len(top) else []
    )
    if missing and len(missing) > (len(top) - 1 if part.format == "json" else len(top) // 2):
        if needed and (len(top) > 1 or part.format != "json"):
            raise InputError(f"{part.path}: {missing[0]}.")
        if len(top) < _PROBED_RECORDS or part.format != "json":
            return replace(part, fault=str(missing[0]))
    if any(needs_order(date) for _, date in dates_of(top, fields)):
        return replace(part, date_order=file_order(part, options))
    return part


def _split(part: Part, options: ReadOptions, piece_size: int) -> list[Part]:
    if part.size < 2 * piece_size or part.fault or part.format not in ("json", "parquet"):
        return [part]
    try:
        with open_file(part.path) as raw:
            if part.format == "parquet":
                return list(_row_group_parts(part, row_group_sizes(raw), piece_size))
            if raw.read(2) == b"\x1f\x8b":
                return [part]
            file = Content(raw, options.encoding)
            if not (_splits_at_line_feeds(file.encoding) and is_json_lines(file, part.path)):
                return [part]
            part = replace(part, encoding=file.encoding)
    except (OSError, ValueError):
        return [part]  # Reading it whole reports the damage.
    edges = [*range(0, part.size - piece_size // 2, piece_size), part.size]
    return [
        replace(part, span=(start, end), size=end - start, ends_its_file=end == part.size)
        for start, end in itertools.pairwise(edges)
    ]


def _row_group_parts(part: Part, sizes: list[int], piece_size: int) -> Iterator[Part]:
    first = size = 0
    for end, group_size in enumerate(sizes, 1):
        size += group_size
        if size >= piece_size or end == len(sizes):
            yield replace(part, span=(first, end), size=size)
            first, size = end, 0


def _splits_at_line_feeds(encoding: str) -> bool:
    return not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32", "utf-7", "iso2022"))
