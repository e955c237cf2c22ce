"""Records from Parquet."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from chronoglot.transforms.readers.allowance import Allowance
from chronoglot.transforms.readers.faults import MIB, DamagedFileError
from chronoglot.transforms.readers.pieces import Part, Rows
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.streams import Content
from chronoglot.transforms.readers.tables.table_rows import size_of

_BATCH_ROWS, _USUAL_RATIO = 32, 20


def row_group_sizes(raw: BinaryIO) -> list[int]:
    """The stored bytes of each row group."""
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(raw)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [
        sum(group.column(index).total_compressed_size for index in range(group.num_columns))
        for group in groups
    ]


def parquet_rows(content: Content, part: Part, fields: Fields) -> Rows:
    # A dictionary stores a value once, so only the rows themselves show how large they are.
    return content.within_limits(
        lambda: _rows(content, part, fields), lambda row: (size_of(row[1]), 0), lambda: part.size
    )


def _rows(content: Content, part: Part, fields: Fields) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(
            content.raw, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        first, last = part.span or (0, len(groups))
        names = file.schema_arrow.names
        found = fields.among(names)
        needed = {name for columns in found.values() for name in columns}
        # With no text column, all are read, to see whether the text is under another name.
        columns = [name for name in names if name in needed or "text" not in found]
        _check_stated_size(groups[first:last], columns, Allowance(content.allowance.stored))
        number = sum(group.num_rows for group in groups[:first])
        encoding = content.given_encoding or "utf-8"
        for group in range(first, last):
            rows = 1 if any(map(_is_dense, _chunks(groups[group], columns))) else _BATCH_ROWS
            for batch in file.iter_batches(rows, [group], columns, use_threads=False):
                for record in _records(batch, needed, encoding):
                    number += 1
                    yield f"row {number}", dict.fromkeys(names) | record
    except UnicodeError:
        raise
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise DamagedFileError(f"it is truncated or not sound Parquet ({error})") from error


def _check_stated_size(groups: list[Any], columns: list[str], allowance: Allowance) -> None:
    for group in groups:
        chunks = _chunks(group, columns)
        # The values of a list are all made at once, and each may be its whole dictionary.
        lists = [each for each in chunks if each.num_values > group.num_rows and _is_dense(each)]
        at_once = sum(
            e.total_uncompressed_size * e.num_values // (group.num_rows or 1) for e in lists
        )
        values = max((each.num_values for each in chunks), default=0)
        allowance.spend(group.total_byte_size + at_once, max(group.num_rows, values))


def _chunks(group: Any, columns: list[str]) -> list[Any]:
    every = map(group.column, range(group.num_columns))
    return [c for c in every if {c.path_in_schema, c.path_in_schema.split(".")[0]} & set(columns)]


def _is_dense(chunk: Any) -> bool:
    return bool(
        chunk.total_uncompressed_size > max(MIB, _USUAL_RATIO * chunk.total_compressed_size)
    )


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
