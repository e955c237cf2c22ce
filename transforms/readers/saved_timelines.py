"""Reads saved timelines: our JSON, the field's text format and news-tls JSON Lines."""

import datetime as dt
import itertools
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import DatedSummaries
from chronoglot.schemas.timeline_json import TIMELINE_FORMAT, read_saved_text
from chronoglot.schemas.warnings import unmarked

MAX_ENTRIES = 5_000
MAX_NESTING = 32
# ROUGE-L is quadratic in these two.
MAX_SENTENCES = 10_000
MAX_SENTENCE_CHARACTERS = 20_000

_DAY = re.compile(r"(\d{4})-(\d{1,2})-(\d{1,2})(?:[T ]\d\d:\d\d[\d:.+Z-]{0,24})?", re.ASCII)
_RULE = re.compile(r"-(?: ?-){3,}+")
# The closing quote is optional so that an unfinished string is scanned only once.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')

_log = logging.getLogger("chronoglot")


class _RawEntry(NamedTuple):
    place: str
    day: str
    sentences: list[str]


def read_timelines(path: str | os.PathLike[str]) -> list[DatedSummaries]:
    """The timelines in a file or at an fsspec URL, oldest day first, repeated days merged."""
    name = os.fspath(path)
    return parse_timelines(read_saved_text(name), name)


def parse_timelines(text: str, name: str) -> list[DatedSummaries]:
    """Like `read_timelines`, for the text of the file `name`. The content tells the format."""
    opening = text.lstrip()[:1]
    if opening == "{":
        groups: Iterable[Iterator[_RawEntry]] = [_own_entries(text, name)]
    elif opening == "[":
        groups = (_news_tls_entries(line, name, number) for number, line in _lines(text))
    else:
        groups = [_text_entries(text)]

    timelines, room = [], MAX_ENTRIES
    for group in groups:
        entries = list(itertools.islice(group, room + 1))
        room -= len(entries)
        if room < 0:
            raise InputError(f"{name}: more than the limit of {MAX_ENTRIES:,} timeline entries")
        # Our own JSON may be an empty result; in the other formats, no day means a wrong file.
        if opening != "{" and not any(_parse_day(entry.day) for entry in entries):
            raise InputError(
                f"{name}: found a timeline with no dated entry. Expected timeline.json, news-tls "
                "timelines.jsonl, or text with a YYYY-MM-DD line above each day's sentences"
            )
        timelines.append(_merge(entries, name))
    return timelines


def _merge(entries: Iterable[_RawEntry], name: str) -> DatedSummaries:
    merged: dict[dt.date, list[str]] = {}
    for place, written, sentences in entries:
        if any(len(sentence) > MAX_SENTENCE_CHARACTERS for sentence in sentences):
            limit = f"the limit of {MAX_SENTENCE_CHARACTERS:,} characters"
            raise InputError(f"{name}, {place}: a sentence is longer than {limit}")
        if day := _parse_day(written):
            merged.setdefault(day, []).extend(filter(None, map(str.strip, sentences)))
        else:
            _log.warning("%s, %s: %r is not a valid day; entry left out", name, place, written[:40])
    if sum(map(len, merged.values())) > MAX_SENTENCES:
        raise InputError(
            f"{name}: a timeline has more than the limit of {MAX_SENTENCES:,} sentences"
        )
    return {day: tuple(merged[day]) for day in sorted(merged)}


def _parse_day(written: str) -> dt.date | None:
    match = _DAY.fullmatch(written.strip())
    try:
        return dt.date(int(match[1]), int(match[2]), int(match[3])) if match else None
    except ValueError:
        return None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    # Not splitlines(): it also breaks at characters that scraped sentences contain.
    for number, line in enumerate(text.split("\n"), start=1):
        if stripped := line.strip():
            yield number, stripped


def _text_entries(text: str) -> Iterator[_RawEntry]:
    entry = None
    for number, line in _lines(text):
        is_rule = _RULE.fullmatch(line)
        if entry and not is_rule and not _DAY.fullmatch(line):
            entry.sentences.append(unmarked(line))
            continue
        if entry:
            yield entry
        entry = None if is_rule else _RawEntry(f"line {number}", line, [])
    if entry:
        yield entry


def _news_tls_entries(line: str, name: str, number: int) -> Iterator[_RawEntry]:
    items = _parse_json(line, name, number)
    for index, item in enumerate(items if isinstance(items, list) else [None], start=1):
        place = f"line {number}, entry {index}"
        match item:
            case [day, list(sentences)] if all(isinstance(text, str) for text in sentences):
                yield _RawEntry(place, str(day), sentences)
            case _:
                raise InputError(f"{name}, {place}: expected [time, [sentence, ...]]")


def _own_entries(text: str, name: str) -> Iterator[_RawEntry]:
    match _parse_json(text, name, 1):
        case {"format": int(version)} if version > TIMELINE_FORMAT:
            raise InputError(
                f"{name}: format {version} is newer than this version of Chronoglot reads "
                f"(format {TIMELINE_FORMAT}); upgrade Chronoglot"
            )
        case {"format": 1, "entries": list(entries)}:
            pass
        case _:
            raise InputError(f'{name}: not a timeline.json, which has "format": 1 and "entries"')
    for index, entry in enumerate(entries, start=1):
        match entry:
            case {"date": day, "sentences": list(sentences)} if all(map(_has_text, sentences)):
                yield _RawEntry(f"entry {index}", str(day), [each["text"] for each in sentences])
            case _:
                raise InputError(
                    f'{name}, entry {index}: expected a "date", and "sentences" with a "text" each'
                )


def _has_text(sentence: Any) -> bool:
    return isinstance(sentence, dict) and isinstance(sentence.get("text"), str)


def _parse_json(text: str, name: str, first_line: int) -> Any:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_NESTING:
            raise InputError(f"{name}: JSON nested deeper than the limit of {MAX_NESTING} levels")
    try:
        return json.loads(text)
    except ValueError as error:
        line = first_line - 1 + getattr(error, "lineno", 1)
        cause = getattr(error, "msg", error)
        raise InputError(f"{name}, line {line}: not valid JSON: {cause}") from error
