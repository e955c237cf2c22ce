"""Arrow tables as Parquet files."""

from collections.abc import Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.schemas.arrow import Record, from_table
from chronoglot.schemas.files import Folder, open_file


def parquet_bytes(table: pa.Table) -> bytes:
    # Most columns are prose, which a dictionary only slows down.
    buffer = pa.BufferOutputStream()
    pq.write_table(
        table, buffer, compression="zstd", use_dictionary=False, write_page_checksum=True
    )
    return bytes(buffer.getvalue())


def table_in(
    source: bytes | BinaryIO, group: int | None = None, as_dictionary: Sequence[str] = ()
) -> pa.Table:
    """All of a file, or one row group, read on the calling thread alone.

    Arrow's own threads let go of `source` some time after a read has returned, and need the GIL
    for that. If Python is ending by then, the process aborts.
    """
    file = pq.ParquetFile(
        pa.BufferReader(source) if isinstance(source, bytes) else source,
        read_dictionary=as_dictionary,
        pre_buffer=False,
        page_checksum_verification=True,
    )
    if group is None:
        return file.read(use_threads=False)
    return file.read_row_group(group, use_threads=False)


def read_table(path: str) -> pa.Table:
    with open_file(path) as file:
        return table_in(file.read())


def records_in(path: str, record: type[Record]) -> list[Record]:
    return from_table(read_table(path), record, path)


def parquet_files(folder: str) -> list[str]:
    """Those directly in a folder, which need not exist."""
    return [each.path for each in Folder(folder).items() if each.path.endswith(".parquet")]
