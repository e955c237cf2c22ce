"""Bytes and lines from a file, in bounded memory."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from chronoglot.transforms.readers.faults import (
    MAX_FILE_SIZE,
    MAX_RECORD_SIZE,
    MAX_UNPACKED_RATIO,
    MAX_UNPACKED_SIZE,
    MIB,
    DamagedFileError,
)

_CHUNK = 1 << 16
# A line costs about as much to handle as this many bytes, so a bomb of line ends is caught too.
_LINE_COST = 200
_UNDECODED = re.compile("[\udc80-\udcff]")


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > max(MAX_UNPACKED_SIZE, MAX_UNPACKED_RATIO * packed):
        raise DamagedFileError(
            f"it unpacks to more than the limit of {MAX_UNPACKED_SIZE // MIB} MiB "
            f"and {MAX_UNPACKED_RATIO} times its size"
        )


class Content:
    """An open file. If it is zipped and damaged, it ends at the damage, which `damage` then holds.

    So whatever comes before can be read, however far a reader looks ahead.
    """

    def __init__(self, raw: BinaryIO) -> None:
        self.raw = raw
        self.damage: Exception | None = None
        self.ends_in_a_line = False

    def binary(self) -> BinaryIO:
        self.raw.seek(0)
        zipped = self.raw.read(2) == b"\x1f\x8b"
        self.raw.seek(0)
        chunks = self._unzipped() if zipped else iter(lambda: self.raw.read(_CHUNK), b"")
        return io.BufferedReader(_Chunks(chunks))

    def whole(self) -> bytes:
        """For a format that cannot be read a record at a time."""
        if len(content := self.binary().read(MAX_FILE_SIZE + 1)) > MAX_FILE_SIZE:
            raise DamagedFileError(f"it is larger than the limit of {MAX_FILE_SIZE // MIB} MiB")
        return content

    def text(self, encoding: str, span: tuple[int, int] | None = None) -> TextIO:
        """All of it, or the lines that start within a span of bytes.

        Undecodable bytes pass as surrogates, so that `is_undecodable` can name their record.
        """
        if not span:
            return io.TextIOWrapper(self.binary(), encoding, "surrogateescape")
        start, end = (_line_start(self.raw, offset) for offset in span)
        self.raw.seek(start)
        part = io.BufferedReader(_Chunks(_chunks(self.raw, end - start)))
        return io.TextIOWrapper(part, encoding, "surrogateescape")

    def _unzipped(self) -> Iterator[bytes]:
        cost = 0
        try:
            with gzip.GzipFile(fileobj=self.raw, mode="rb") as unzipped:
                while chunk := unzipped.read1(_CHUNK):
                    cost += len(chunk) + _LINE_COST * chunk.count(b"\n")
                    check_unpacked_size(cost, self.raw.tell())
                    self.ends_in_a_line = not chunk.endswith(b"\n")
                    yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            self.damage = error


def check_archive(raw: BinaryIO, size: int) -> None:
    """For the zip files that Office writes."""
    with zipfile.ZipFile(raw) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()), size)
        if damaged := archive.testzip():
            raise DamagedFileError(f"its part {damaged!r} is corrupt")


def is_undecodable(text: str) -> bool:
    # UTF-16 read as UTF-8 is mostly valid, but every other character is a null.
    return "\x00" in text[:4] or (not text.isascii() and _UNDECODED.search(text) is not None)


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
