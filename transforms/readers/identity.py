"""Telling whether a part of a file has been read before, without parsing it."""

import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from chronoglot.schemas.files import open_file
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.faults import MAX_RECORD_SIZE, MIB
from chronoglot.transforms.readers.pieces import Part
from chronoglot.transforms.readers.tables.parquet_rows import stored_groups

_LARGEST_PART = 100 * MIB
_BYTES_PER_CHARACTER = 4


def part_identity(part: Part, options: ReadOptions) -> str:
    """A hash of its place, its bytes and how it is read. Empty if it is too large or unreadable."""
    if part.fault or not part.format or part.size > _LARGEST_PART:
        return ""
    digest = hashlib.sha256(repr((part, options)).encode())
    try:
        with open_file(part.path) as raw:
            for chunk in _stored_bytes(raw, part):
                digest.update(chunk)
    # Reading the part reports the fault.
    except Exception:
        return ""
    return digest.hexdigest()[:32]


def _stored_bytes(raw: BinaryIO, part: Part) -> Iterator[bytes]:
    if not part.span:
        yield from iter(lambda: raw.read(MIB), b"")
    elif part.format == "parquet":
        yield from stored_groups(raw, *part.span)
    else:
        # A stretch has the lines that start in it, which the byte before it helps to tell.
        raw.seek(start := max(0, part.span[0] - 1))
        yield raw.read(part.span[1] - start)
        yield raw.readline(_BYTES_PER_CHARACTER * (MAX_RECORD_SIZE + 1))
