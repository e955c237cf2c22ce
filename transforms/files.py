"""Files inside a pipeline, local or in a bucket, through Beam's file systems."""

import contextlib
import mimetypes
import os
import uuid
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from chronoglot.schemas.errors import ChronoglotError
from chronoglot.transforms.beam_internals import connect_to_emulator

UNFINISHED = ".unfinished"


# At import, so that it happens in every worker too.
connect_to_emulator()


def open_raw(path: str) -> BinaryIO:
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def write_bytes(path: str, content: bytes) -> None:
    """Write a file that appears whole or not at all, also when a bundle is retried."""
    try:
        if "://" in path:
            _upload(path, content)
        else:
            write_local(path, content)
    # Each file system has errors of its own, with no common base.
    except Exception as error:
        raise ChronoglotError(f"Cannot write {path}: {reason(error)}") from error


def _upload(path: str, content: bytes) -> None:
    with FileSystems.create(path, media_type(path), CompressionTypes.UNCOMPRESSED) as file:
        file.write(content)


def write_local(path: str, content: bytes) -> None:
    unfinished = f"{path}.{uuid.uuid4().hex[:8]}{UNFINISHED}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(unfinished, "wb") as file:
            file.write(content)
        os.replace(unfinished, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(unfinished)


def media_type(path: str) -> str:
    """A bucket serves a page as a page only if it is stored with its type."""
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind


def reason(error: BaseException) -> str:
    """The cause of a file system's error, in one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


def write_table(path: str, table: pa.Table) -> None:
    write_bytes(path, parquet_bytes(table))


def parquet_bytes(table: pa.Table, scratch: bool = False) -> bytes:
    """A `scratch` file does not outlive its job, so it does without what helps a later query."""
    buffer, helps = pa.BufferOutputStream(), not scratch
    options = {"use_dictionary": helps, "write_statistics": helps, "write_page_checksum": True}
    pq.write_table(table, buffer, compression="zstd", **options)
    return bytes(buffer.getvalue())


def read_table(path: str, columns: list[str] | None = None) -> pa.Table:
    with open_raw(path) as file:
        return pq.ParquetFile(file, page_checksum_verification=True).read(columns)


def parquet_files(folder: str) -> list[str]:
    """The Parquet files directly in a folder, which need not exist."""
    # Beam reads [, ? and * in a pattern as wildcards, and has no way to quote them.
    if "://" not in folder:
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return sorted(f"{folder}/{name}" for name in names if name.endswith(".parquet"))
    return sorted(each.path for each in FileSystems.match([f"{folder}/*.parquet"])[0].metadata_list)
