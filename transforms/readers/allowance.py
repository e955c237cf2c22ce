"""How much a file may unpack to, with all the files inside it."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from chronoglot.transforms.readers.faults import (
    MAX_ROWS,
    MAX_UNPACKED_RATIO,
    MAX_UNPACKED_SIZE,
    MIB,
    DamagedFileError,
    PastAllowanceError,
)

_TAGS_IN_A_ROW = 10


@dataclass
class Allowance:
    stored: int
    """The size of the outermost file."""
    size: int = 0
    rows: int = 0

    def spend(self, size: int, rows: int = 0) -> None:
        self.size += size
        self.rows += rows
        if self.size > max(MAX_UNPACKED_SIZE, MAX_UNPACKED_RATIO * self.stored):
            raise PastAllowanceError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_SIZE // MIB} MiB "
                f"and {MAX_UNPACKED_RATIO} times its size"
            )
        if self.rows > max(MAX_ROWS, self.stored):
            raise PastAllowanceError(
                f"it unpacks to more than the limit of {MAX_ROWS:,} rows "
                "and one row for each byte of its size"
            )


def rows_in(chunk: bytes) -> int:
    """Lines, objects or tags. Each takes time to read, however short it is."""
    return max(*map(chunk.count, (b"\n", b"\r", b"{")), chunk.count(b"<") // _TAGS_IN_A_ROW)


def member_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise DamagedFileError("it is protected by a password")
    # The other methods unpack a whole block at once, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DamagedFileError("it is packed by another method than deflate. Unpack it first")
    with archive.open(member) as file:
        yield from iter(lambda: file.read(MIB), b"")
