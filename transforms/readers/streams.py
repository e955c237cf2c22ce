"""Bytes and lines from a file, in bounded memory."""

import functools
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, TextIO, TypeVar

from chronoglot.transforms.readers.allowance import Allowance, rows_in
from chronoglot.transforms.readers.decoding import detect_encoding
from chronoglot.transforms.readers.faults import (
    MAX_FILE_SIZE,
    MAX_RECORD_SIZE,
    MIB,
    DamagedFileError,
)

_CHUNK = 1 << 16
# News unpacks to about three times its size. A row takes as long to read as so many bytes.
_UNUSUAL_RATIO, _ROW_COST = 20, 200

Item = TypeVar("Item")


class Content:
    """An open file. If it is zipped and damaged, it ends at the damage, which `damage` then holds.

    So whatever comes before can be read, however far a reader looks ahead.
    """

    def __init__(
        self, raw: BinaryIO, encoding: str = "", allowance: Allowance | None = None
    ) -> None:
        self.raw = raw
        self.given_encoding = encoding
        self.allowance = allowance or Allowance(raw.seek(0, io.SEEK_END))
        self.damage: Exception | None = None
        self.ends_in_a_line = False
        self._charged, self._is_measured = (0, 0), False

    @functools.cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        binary = self.binary()
        return detect_encoding(iter(lambda: binary.readline(MAX_RECORD_SIZE), b""))

    def binary(self) -> BinaryIO:
        self.raw.seek(0)
        zipped = self.raw.read(2) == b"\x1f\x8b"
        self.raw.seek(0)
        chunks = (
            self.within_limits(self._unzipped, lambda c: (len(c), rows_in(c)), self.raw.tell)
            if zipped
            else iter(lambda: self.raw.read(_CHUNK), b"")
        )
        return io.BufferedReader(_Chunks(chunks))

    def whole(self) -> bytes:
        """For a format that cannot be read a record at a time."""
        if len(content := self.binary().read(MAX_FILE_SIZE + 1)) > MAX_FILE_SIZE:
            raise DamagedFileError(f"it is larger than the limit of {MAX_FILE_SIZE // MIB} MiB")
        return content

    def text(self, span: tuple[int, int] | None = None) -> TextIO:
        """All of it, or the lines that start within a span of bytes.

        Undecodable bytes pass as surrogates, so that `has_bad_bytes` can name their record.
        """
        encoding = self.encoding
        if not span:
            return io.TextIOWrapper(self.binary(), encoding, "surrogateescape")
        start, end = (_line_start(self.raw, offset) for offset in span)
        self.raw.seek(start)
        part = io.BufferedReader(_Chunks(_chunks(self.raw, end - start)))
        return io.TextIOWrapper(part, encoding, "surrogateescape")

    def within_limits(
        self,
        unpack: Callable[[], Iterator[Item]],
        measure: Callable[[Item], tuple[int, int]],
        stored: Callable[[], int],
    ) -> Iterator[Item]:
        """What `unpack` gives, charged by `measure` in bytes and rows.

        If that far outgrows the `stored` bytes behind it, all of it is measured before more is
        given. So a file that is past a limit is refused before any time goes into its rows.
        """
        size = rows = 0
        for item in unpack():
            more = measure(item)
            size, rows = size + more[0], rows + more[1]
            self.allowance.spend(max(0, size - self._charged[0]), max(0, rows - self._charged[1]))
            self._charged = max(self._charged, (size, rows))
            if not self._is_measured and size + _ROW_COST * rows > _UNUSUAL_RATIO * stored():
                self._is_measured, place = True, self.raw.tell()
                for _ in self.within_limits(unpack, measure, stored):
                    pass
                self.raw.seek(place)
            yield item

    def _unzipped(self) -> Iterator[bytes]:
        self.raw.seek(0)
        try:
            with gzip.GzipFile(fileobj=self.raw, mode="rb") as unzipped:
                while chunk := unzipped.read1(_CHUNK):
                    self.ends_in_a_line = not chunk.endswith(b"\n")
                    yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            self.damage = error


def bounded_lines(text: TextIO) -> Iterator[str | None]:
    """The lines, with None in place of one that is past the size limit."""
    while line := text.readline(MAX_RECORD_SIZE + 1):
        if len(line) <= MAX_RECORD_SIZE:
            yield line.removeprefix("\ufeff")
            continue
        yield None
        while line and not line.endswith("\n"):
            line = text.readline(MIB)


def _line_start(raw: BinaryIO, offset: int) -> int:
    """Where the first line at or after `offset` starts."""
    if offset == 0:
        return 0
    offset -= 1
    raw.seek(offset)
    while chunk := raw.read(_CHUNK):
        if (found := chunk.find(b"\n")) >= 0:
            return offset + found + 1
        offset += len(chunk)
    return offset


def _chunks(raw: BinaryIO, size: int) -> Iterator[bytes]:
    while size > 0 and (chunk := raw.read(min(size, _CHUNK))):
        size -= len(chunk)
        yield chunk


class _Chunks(io.RawIOBase):
    """A stream over chunks of bytes. Closing it leaves their file open."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size
