"""The files in a zip, and the checks for the zips that Office writes."""

import posixpath
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from chronoglot.transforms.readers.allowance import member_chunks, rows_in
from chronoglot.transforms.readers.faults import (
    MAX_COLUMNS,
    MAX_FILE_SIZE,
    TOO_WIDE,
    BadRecordError,
    DamagedFileError,
    PastAllowanceError,
)
from chronoglot.transforms.readers.pieces import Member, Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content

_CRAWL = re.compile(r"(?i)archive/.*\.warc(\.gz)?")
_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_MOST_TAGS_IN_A_ROW = 16 * MAX_COLUMNS
# Opening a file costs about as much as reading so many rows.
_ROWS_OF_A_FILE = 10


def zip_rows(file: Content, part: Part, fields: Fields) -> Rows:
    """A `Member` for each file. Nothing is written under a name that the archive gives."""
    with _opened(file) as archive:
        members = [each for each in archive.infolist() if not each.is_dir()]
        names = [posixpath.normpath("/" + each.filename.replace("\\", "/"))[1:] for each in members]
        # Beside its crawls, a WACZ has only lists of them.
        is_wacz = "datapackage.json" in names and any(map(_CRAWL.fullmatch, names))
        file.allowance.spend(0, _ROWS_OF_A_FILE * len(members))
        every = frozenset(names)
        for name, member in zip(names, members, strict=True):
            if not is_wacz or _CRAWL.fullmatch(name):
                yield from _member(file, archive, member, name, every)


def _member(
    file: Content,
    archive: zipfile.ZipFile,
    member: zipfile.ZipInfo,
    name: str,
    every: frozenset[str],
) -> Rows:
    with tempfile.SpooledTemporaryFile(MAX_FILE_SIZE) as copy:
        try:
            for chunk in member_chunks(archive, member):
                file.allowance.spend(0, rows_in(chunk))
                copy.write(chunk)
        except PastAllowanceError:
            raise
        except (DamagedFileError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            yield name, BadRecordError(f"the file cannot be unpacked: {error}")
        else:
            yield name, Member(cast(BinaryIO, copy), file.allowance, every)


def office_archive(file: Content) -> zipfile.ZipFile:
    """A Word or Excel file, once all its parts are known to be sound and within the limits."""
    file.raw.seek(0)
    if file.raw.read(4) == _OLD_OR_LOCKED_OFFICE:
        raise DamagedFileError("it is protected by a password, or in Office's older format")
    archive = _opened(file)
    for member in archive.infolist():
        chunks = member_chunks(archive, member)
        for chunk in _narrow(chunks) if "worksheets/" in member.filename else chunks:
            file.allowance.spend(0, rows_in(chunk))
    return archive


def _opened(file: Content) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file.raw)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from error
    file.allowance.spend(sum(member.file_size for member in archive.infolist()))
    return archive


def _narrow(sheet: Iterator[bytes]) -> Iterator[bytes]:
    """A row is held whole while it is parsed."""
    tags = 0
    for chunk in sheet:
        if (tags := 0 if b"row>" in chunk or b"row " in chunk else tags + chunk.count(b"<")) > (
            _MOST_TAGS_IN_A_ROW
        ):
            raise DamagedFileError(TOO_WIDE)
        yield chunk
