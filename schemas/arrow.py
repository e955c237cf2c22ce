"""Arrow schemas for records, derived from their annotations, and conversion both ways."""

import contextlib
import dataclasses
import datetime as dt
import functools
import itertools
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import msgspec
import pyarrow as pa

from chronoglot.schemas.errors import InputError

Record = TypeVar("Record")

RECORDS_FORMAT = 1
FORMAT_KEY = b"chronoglot.format"
_RECORD_KEY = b"chronoglot.record"

_PLAIN_TYPES = {
    str: pa.string(),
    bytes: pa.binary(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    dt.date: pa.date32(),
    dt.datetime: pa.timestamp("us", "UTC"),
}


def record_schema(record: type) -> pa.Schema:
    metadata = {FORMAT_KEY: str(RECORDS_FORMAT), _RECORD_KEY: record.__name__}
    return pa.schema(list(_column(record).type), metadata=metadata)


def to_table(records: Iterable[Record], record: type[Record]) -> pa.Table:
    schema, column = record_schema(record), _column(record)
    rows = column.pack(list(records))
    return pa.Table.from_arrays(rows.flatten(), schema=schema)


def from_table(table: pa.Table, record: type[Record], name: str) -> list[Record]:
    """The rows as records. `name` says where the table came from, for errors."""
    metadata = table.schema.metadata or {}
    if (held := metadata.get(_RECORD_KEY, b"").decode()) not in ("", record.__name__):
        raise InputError(f"{name}: holds {held} records, not {record.__name__} records")
    if (found := int(metadata.get(FORMAT_KEY, 0))) > RECORDS_FORMAT:
        raise InputError(
            f"{name}: format {found} is newer than this version of "
            f"Chronoglot reads (format {RECORDS_FORMAT}); upgrade Chronoglot"
        )
    if not table.schema.equals(record_schema(record)):
        return _from_rows(table, record, name)
    unpack = _column(record).unpack
    return [each for batch in table.to_batches() for each in unpack(batch.to_struct_array())]


def _from_rows(table: pa.Table, record: type[Record], name: str) -> list[Record]:
    """For a table that another program has saved, or that lacks a field with a default."""
    stored, records = _column(record).type, []
    for number, row in enumerate(table.to_pylist(), 1):
        try:
            records.append(msgspec.convert(_as_stored(row, stored), record))
        except msgspec.ValidationError as error:
            cause = (
                str(error).replace("`$.", "the column `").replace("required field", "the column")
            )
            raise InputError(f"{name}, row {number}: not a {record.__name__}: {cause}") from None
    return records


def _as_stored(value: Any, stored: pa.DataType) -> Any:
    """pandas makes maps into lists or objects, days into times, and empty values into nulls."""
    if pa.types.is_struct(stored) and isinstance(value, dict):
        given = {each.name: _as_stored(value.get(each.name), each.type) for each in stored}
        optional = {each.name for each in stored if each.name in value and each.type == pa.date32()}
        return {key: cell for key, cell in given.items() if cell is not None or key in optional}
    if pa.types.is_map(stored) and isinstance(value, list | dict):
        with contextlib.suppress(TypeError, ValueError):
            return {key: cell for key, cell in dict(value).items() if cell is not None}
    elif pa.types.is_list(stored) and isinstance(value, list):
        return [_as_stored(each, stored.value_type) for each in value]
    if isinstance(value, dt.datetime) and pa.types.is_timestamp(stored):
        return dt.datetime.fromtimestamp(value.timestamp(), dt.UTC) if value.tzinfo else None
    return value.date() if isinstance(value, dt.datetime) else value


class _Column(NamedTuple):
    """Converts a whole column at a time, which is several times faster than row by row."""

    type: pa.DataType
    pack: Callable[[list[Any]], pa.Array]
    unpack: Callable[[pa.Array], list[Any]]


def _column(hint: Any) -> _Column:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return _column(type(arguments[0]))
    if origin is types.UnionType:
        column = _column(arguments[0])
        return column if arguments[0] in _PLAIN_TYPES else _optional_column(column)
    if origin is tuple and arguments[1:] == (...,):
        return _list_column(_column(arguments[0]))
    if origin is Mapping:
        kind = pa.map_(*(_PLAIN_TYPES[argument] for argument in arguments))
        return _Column(
            kind,
            lambda values: pa.array([list(value.items()) for value in values], kind),
            lambda array: list(map(dict, array.to_pylist())),
        )
    if hasattr(hint, "__dataclass_fields__"):
        return _record_column(hint)
    if hint not in _PLAIN_TYPES:
        raise TypeError(f"{hint} has no Arrow type")
    plain = _PLAIN_TYPES[hint]
    return _Column(plain, lambda values: pa.array(values, plain), lambda array: array.to_pylist())


def _optional_column(item: _Column) -> _Column:
    def pack(values: list[Any]) -> pa.Array:
        place = itertools.count()
        places = pa.array([None if each is None else next(place) for each in values], pa.int64())
        return item.pack([each for each in values if each is not None]).take(places)

    def unpack(array: pa.Array) -> list[Any]:
        present = iter(item.unpack(array.drop_null()))
        return [next(present) if valid else None for valid in array.is_valid().to_pylist()]

    return _Column(item.type, pack, unpack)


def _list_column(item: _Column) -> _Column:
    def pack(values: list[Any]) -> pa.Array:
        offsets = pa.array([0, *itertools.accumulate(map(len, values))], pa.int32())
        items = item.pack(list(itertools.chain.from_iterable(values)))
        return pa.ListArray.from_arrays(offsets, items)

    def unpack(array: pa.Array) -> list[Any]:
        items = tuple(item.unpack(array.flatten()))
        offsets = (array.offsets.to_numpy() - array.offsets[0].as_py()).tolist()
        return [items[start:end] for start, end in itertools.pairwise(offsets)]

    return _Column(pa.list_(item.type), pack, unpack)


@functools.cache
def _record_column(record: type) -> _Column:
    hints = typing.get_type_hints(record)
    fields = dataclasses.fields(record)
    columns = {field.name: _column(hints[field.name]) for field in fields}
    by_keyword = any(field.kw_only for field in fields)

    def pack(values: list[Any]) -> pa.Array:
        arrays = [c.pack(list(map(attrgetter(name), values))) for name, c in columns.items()]
        return pa.StructArray.from_arrays(arrays, names=list(columns))

    def unpack(array: pa.Array) -> list[Any]:
        stored = zip(columns.items(), array.flatten(), strict=True)
        values = {name: column.unpack(cells) for (name, column), cells in stored}
        if not by_keyword:
            return list(map(record, *values.values()))
        rows = zip(*values.values(), strict=True)
        return [record(**dict(zip(values, row, strict=True))) for row in rows]

    return _Column(pa.struct([(name, c.type) for name, c in columns.items()]), pack, unpack)
