"""Records from Parquet."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from chronoglot.transforms.readers.faults import DamagedFileError
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content, check_unpacked_size

_BATCH_ROWS = 32


def row_group_sizes(raw: BinaryIO) -> list[int]:
    """The stored bytes of each row group."""
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(raw)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [
        sum(group.column(index).total_compressed_size for index in range(group.num_columns))
        for group in groups
    ]


def parquet_rows(content: Content, part: Part, encoding: str, fields: Fields) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(
            content.raw, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        first, last = part.span or (0, len(groups))
        check_unpacked_size(sum(group.total_byte_size for group in groups[first:last]), part.size)
        names = file.schema_arrow.names
        found = fields.among(names)
        needed = {name for columns in found.values() for name in columns}
        # With no text column, all are read, to see whether the text is under another name.
        columns = [name for name in names if name in needed or "text" not in found]
        number = sum(group.num_rows for group in groups[:first])
        for group in range(first, last):
            for batch in file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False):
                for record in _records(batch, needed, encoding):
                    number += 1
                    yield f"row {number}", dict.fromkeys(names) | record
    except UnicodeError:
        raise
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise DamagedFileError(f"it is truncated or not sound Parquet ({error})") from error


def _records(batch: Any, needed: set[str], encoding: str) -> list[dict[str, object]]:
    import pyarrow as pa

    columns = {}
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if pa.types.is_timestamp(column.type):  # Python's times have no nanoseconds.
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
        columns[name] = column.to_pylist()
        if name in needed and pa.types.is_binary(column.type):  # Text, to older writers.
            columns[name] = [cell and cell.decode(encoding) for cell in columns[name]]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def stored_groups(raw: BinaryIO, first: int, last: int) -> Iterator[bytes]:
    """All that the rows of these groups, and their numbers, depend on."""
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(raw)
    groups = [metadata.row_group(index) for index in range(last)]
    yield repr((metadata.schema.to_arrow_schema(), [each.num_rows for each in groups])).encode()
    for column in (each.column(n) for each in groups[first:] for n in range(each.num_columns)):
        raw.seek(column.dictionary_page_offset or column.data_page_offset)
        yield raw.read(column.total_compressed_size)
