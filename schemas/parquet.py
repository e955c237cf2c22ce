"""Arrow tables as Parquet files."""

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


def table_in(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True).read()


def read_table(path: str) -> pa.Table:
    with open_file(path) as file:
        return table_in(file.read())


def records_in(path: str, record: type[Record]) -> list[Record]:
    return from_table(read_table(path), record, path)


def parquet_files(folder: str) -> list[str]:
    """Those directly in a folder, which need not exist."""
    return [each.path for each in Folder(folder).items() if each.path.endswith(".parquet")]
