"""Records from JSON Lines, and from JSON documents of any size."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import TextIO

from chronoglot.transforms.readers.decoding import has_bad_bytes
from chronoglot.transforms.readers.faults import (
    MAX_RECORD_SIZE,
    TOO_DEEP,
    TOO_LARGE,
    BadRecordError,
    DamagedFileError,
    UndecodableError,
)
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content, bounded_lines
from chronoglot.transforms.readers.tables.wrappers import WRAPPER_DEPTH, unwrapped

# Not strict, so that a raw tab in a text does not cost the article.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n\ufeff]+")
_STRUCTURE = re.compile(r'(?:\\.)++|[\\"]|[\[{]+|[\]}]+|[^\\"\[\]{}]+', re.DOTALL)
_LINES_NAME = re.compile(r"\.(jsonl|ndjson|jl)(\.gz)?$", re.IGNORECASE)
_WINDOW = 1 << 16


def json_rows(file: Content, part: Part, fields: Fields) -> Rows:
    if part.span or is_json_lines(file, part.path):
        return _lines(file.text(part.span), part, file.encoding, fields)
    return _document(_Scanner(file.text(), file.encoding), fields)


def is_json_lines(file: Content, path: str) -> bool:
    """Whether a record is a line. Names mislead: Spark calls its JSON Lines .json."""
    head = file.text().read(_WINDOW).removeprefix("\ufeff")
    lines = filter(None, map(str.strip, head.split("\n")))
    first, second = next(lines, ""), next(lines, "")
    if _LINES_NAME.search(path):
        return not (first in ("{", "[") or (first.startswith("[{") and not second.startswith("{")))
    return first.startswith("{") and first.endswith("}") and second.startswith("{")


def _lines(text: TextIO, part: Part, encoding: str, fields: Fields) -> Rows:
    # A later stretch of a split file cannot know how many lines came before it.
    after = f" after byte {part.span[0]}" if part.span and part.span[0] else ""
    for number, line in enumerate(bounded_lines(text), 1):
        position = f"line {number}{after}"
        if line is None:
            yield position, BadRecordError(TOO_LARGE)
        elif has_bad_bytes(line):
            yield position, UndecodableError(encoding)
        elif line.strip():
            try:
                value = _DECODER.decode(line.strip())
            except RecursionError:
                yield position, BadRecordError(TOO_DEEP)
            except ValueError as error:
                cut = "" if line.endswith("\n") else "; the file may be truncated"
                yield position, BadRecordError(f"not valid JSON: {_cause(error)}{cut}")
            else:
                yield from ((position, record) for record in unwrapped(value, fields))


def _cause(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return "a number is too long"


def _document(scanner: "_Scanner", fields: Fields) -> Rows:
    numbers = itertools.count(1)
    while scanner.peek():
        for record in _values(scanner, fields, WRAPPER_DEPTH):
            yield f"record {next(numbers)}", record


def _values(scanner: "_Scanner", fields: Fields, depth: int) -> Iterator[object]:
    """The records of the next value. Arrays, and objects too large for a record, are streamed."""
    if scanner.peek() == "[":
        for _ in scanner.items("]"):
            try:
                yield from unwrapped(scanner.value(), fields)
            except _PastLimitError as error:
                yield BadRecordError(str(error))
                scanner.skip_value()
        return
    try:
        value = scanner.value()
    except _PastLimitError:
        if scanner.peek() != "{" or not depth:
            raise
        for _ in scanner.items("}"):
            scanner.value()
            scanner.expect(":")
            if scanner.peek() in ("[", "{"):
                yield from _values(scanner, fields, depth - 1)
            else:
                scanner.value()
    else:
        yield from unwrapped(value, fields)


class _PastLimitError(DamagedFileError):
    pass


class _Scanner:
    """Hands one value at a time to the json module, holding no more than a record's text."""

    def __init__(self, text: TextIO, encoding: str) -> None:
        self._text, self._encoding = text, encoding
        self._buffer, self._at, self._lines_before = "", 0, 0

    def peek(self) -> str:
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"expecting {mark!r}", self._at)
        self._at += 1

    def items(self, closing: str) -> Iterator[None]:
        """Steps through an array or object; the caller consumes each item."""
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise _PastLimitError(TOO_DEEP) from None
            except ValueError as error:
                at = getattr(error, "pos", self._at)
                cut_short = at > len(self._buffer) - 12 or _cause(error) == "unterminated string"
                if cut_short and len(self._buffer) - self._at > MAX_RECORD_SIZE:
                    raise _PastLimitError(TOO_LARGE) from None
                if not (cut_short and self._read_more()):
                    raise self._invalid(_cause(error), at) from None
            else:
                if end < len(self._buffer) or not self._read_more():
                    self._at = end
                    return value

    def skip_value(self) -> None:
        """Steps over a value that is past a limit, by its brackets and quotation marks alone."""
        depth, in_string = 0, False
        while True:
            for found in _STRUCTURE.finditer(self._buffer, self._at):
                mark = found[0]
                if mark == "\\":  # What it escapes is yet to be read.
                    self._at = found.start()
                    break
                if mark == '"':
                    in_string = not in_string
                elif not in_string and mark[0] in "[{]}":
                    depth += len(mark) if mark[0] in "[{" else -len(mark)
                if depth <= 0 and not in_string:
                    self._at = found.end() + depth
                    return
            else:
                self._at = len(self._buffer)
            if not self._read_more():
                raise self._invalid("a record never ends", self._at)

    def _read_more(self) -> bool:
        more = self._text.read(max(_WINDOW, len(self._buffer) - self._at))
        if has_bad_bytes(more):
            raise UndecodableError(self._encoding)
        if more:
            self._lines_before += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, cause: str, at: int) -> DamagedFileError:
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        return DamagedFileError(f"it is truncated or not valid JSON ({cause}, line {line})")
