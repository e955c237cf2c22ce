"""Reads pairs and summaries from JSON Lines or Parquet, and from line-aligned text files."""

import dataclasses
import logging
import zlib
from collections.abc import Iterator, Mapping, Sequence

from chronoglot.schemas.articles import LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import open_file
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.readers.decoding import has_bad_bytes
from chronoglot.transforms.readers.discovery import find_files, names_in
from chronoglot.transforms.readers.faults import TOO_LARGE, BadRecordError, DamagedFileError
from chronoglot.transforms.readers.formats import FORMAT_BY_ENDING
from chronoglot.transforms.readers.pieces import Part
from chronoglot.transforms.readers.reading import part_rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import (
    Content,
    bounded_lines,
)

_log = logging.getLogger("chronoglot")
_TABLE_ENDINGS = tuple(ending for ending, name in FORMAT_BY_ENDING.items() if name != "text")
_COLUMNS = [field.name for field in dataclasses.fields(Pair)]


class _AllColumns(Fields):
    """Finds no article among the columns, so that the readers give every record whole."""

    def among(self, columns: object) -> Mapping[str, list[object]]:
        return {}


def read_pairs(paths: Sequence[str]) -> Iterator[Pair | LeftOut]:
    """Tables with `text` and `summary`, or exactly two text files with one pair to a line."""
    if len(paths) == 2 and all(map(is_text_file, paths)):
        for number, (text, summary) in enumerate(read_aligned(*paths), 1):
            yield _pair({"text": text, "summary": summary}, paths[0], f"line {number}")
        return
    for file, position, record in _rows(paths, "pairs"):
        yield _pair(record, file, position)


def read_references(paths: Sequence[str]) -> list[Pair]:
    pairs = []
    for record in read_pairs(paths):
        if isinstance(record, LeftOut):
            raise InputError(f"{record.file}, {record.position}: {record.reason}")
        pairs.append(record)
    if not pairs:
        raise InputError(f"There are no references in {', '.join(paths)}.")
    return pairs


def read_summaries(path: str, pairs: Sequence[Pair]) -> list[str]:
    """The summary of each pair. An article that has none gets an empty one, which scores 0."""
    if is_text_file(path):
        if len(lines := read_lines(path)) != len(pairs):
            raise InputError(f"{path} has {len(lines):,} lines for {len(pairs):,} references.")
        return lines
    found = {}
    for file, position, record in _rows([path], "summaries"):
        if isinstance(record, BadRecordError):
            raise InputError(f"{file}, {position}: {record}")
        if not isinstance(record, Mapping) or not isinstance(record.get("summary"), str):
            raise InputError(f"{file}, {position}: it has no summary.")
        if article_id := _article_id(record):
            found[article_id] = record["summary"]
    missing = sum(pair.article_id not in found for pair in pairs)
    if missing == len(pairs):
        raise InputError(
            f"No summary in {path} has the id of a reference. Give the references an `id` field, "
            "and summarize that same file."
        )
    if missing:
        _log.warning("%s of the references have no summary, and score 0.", f"{missing:,}")
    return [found.get(pair.article_id, "") for pair in pairs]


def _rows(paths: Sequence[str], kind: str) -> Iterator[tuple[str, str, object]]:
    """A job's output folder stands for its subfolder of this `kind`."""
    for file in find_files(f"{p}/{kind}" if kind in names_in(p) else p for p in paths):
        if file.format not in ("json", "parquet"):
            raise InputError(
                f"{file.path}: pairs are read from JSON Lines or Parquet, or from exactly two "
                "line-aligned text files: the texts, then the summaries."
            )
        part = Part(path=file.path, format=file.format, size=file.size)
        for position, record in part_rows(part, "", _AllColumns({})):
            yield file.path, position, record


def _article_id(record: Mapping[str, object]) -> str:
    return next((str(record[k]) for k in ("article_id", "id") if record.get(k) is not None), "")


def read_aligned(first: str, second: str) -> list[tuple[str, str]]:
    left, right = read_lines(first), read_lines(second)
    if len(left) != len(right):
        raise InputError(
            f"{first} has {len(left)} lines and {second} has {len(right)}, so they are not aligned."
        )
    return list(zip(left, right, strict=True))


def is_text_file(path: str) -> bool:
    """Line-aligned files come with any ending, such as train.en or test.source."""
    name = path.rstrip("/").rpartition("/")[2]
    is_table = name.lower().removesuffix(".gz").endswith(_TABLE_ENDINGS)
    return not is_table and names_in(path) == [name]


def read_lines(path: str) -> list[str]:
    lines = []
    try:
        with open_file(path) as raw:
            for number, line in enumerate(bounded_lines(Content(raw).text()), 1):
                if line is None or has_bad_bytes(line):
                    cause = TOO_LARGE if line is None else "its bytes are not text"
                    raise InputError(f"{path}, line {number}: {cause}.")
                lines.append(line.strip())
    except (OSError, EOFError, zlib.error, DamagedFileError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    return lines


def _pair(record: object, file: str, position: str) -> Pair | LeftOut:
    if isinstance(record, BadRecordError):
        return LeftOut(file, position, str(record))
    if not isinstance(record, Mapping):
        return LeftOut(file, position, "it is not an object with text and summary")
    for name in ("text", "summary"):
        if name not in record:
            found = ", ".join(map(str, record))[:200]
            return LeftOut(file, position, f"it has no {name!r}; its fields are: {found}")
        if not isinstance(record[name], str) or not record[name].strip():
            return LeftOut(file, position, f"its {name} is empty or not text")
    values = {name: str(record[name]) for name in _COLUMNS if record.get(name) is not None}
    values["article_id"] = _article_id(record)
    if any(map(_has_surrogates, values.values())):
        return LeftOut(file, position, "it holds half of a surrogate pair")
    return Pair(**values)


def _has_surrogates(text: str) -> bool:
    return not text.isascii() and text.encode(errors="replace").decode() != text
