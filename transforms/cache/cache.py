"""The one look-up into a store.

A store only ever saves time. Its shards are immutable and keyed by content, so a shard that is
missing, doubled, damaged or from a killed run cannot change a result.
"""

import contextlib
import datetime as dt
import functools
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from chronoglot.schemas.arrow import from_table, record_schema, to_table
from chronoglot.schemas.cache_rows import (
    CACHE,
    KEY,
    SHARD_NAME,
    USE_LOG,
    CacheRow,
    StoreUse,
    shard_name,
    text_key,
)
from chronoglot.transforms.counters import count, timed
from chronoglot.transforms.io.files import (
    absolute,
    open_raw,
    parquet_bytes,
    parquet_files,
    read_table,
    write_bytes,
)

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Cache:
    """One stage's results, of type `kind`. With no `folder`, everything is computed."""

    stage: str
    kind: Any
    folder: str | None
    keeps_empty: bool = True

    @classmethod
    def of(
        cls, store: str | os.PathLike[str] | None, stage: str, kind: Any, *recipe: object
    ) -> "Cache":
        """`recipe` is all else that results depend on: models, revisions and settings."""
        table = text_key(json.dumps(recipe, default=repr))[:16]
        return cls(stage, kind, f"{absolute(store)}/{CACHE}/{stage}/{table}" if store else None)

    def get(
        self,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[Value]],
        content: Callable[[Item], str] = repr,
    ) -> list[Value]:
        """A value for each item. Those that the store lacks are computed in one call, and kept."""
        if not self.folder or not items:
            return list(compute(list(items))) if items else []
        keys = [text_key(content(item)) for item in items]
        with timed("store"):
            values = dict(self._find(keys))
            days = [dt.date.today().toordinal()] * len(keys)
            _append(f"{self.folder}/{USE_LOG}", pa.table([keys, days], record_schema(StoreUse)))
        count(self.stage, reused=sum(key in values for key in keys))
        if missing := {k: item for k, item in zip(keys, items, strict=True) if k not in values}:
            new = dict(zip(missing, compute(list(missing.values())), strict=True))
            self._keep({key: value for key, value in new.items() if value or self.keeps_empty})
            values |= new
        return [values[key] for key in keys]

    def _keep(self, values: Mapping[str, object]) -> None:
        if rows := [CacheRow(key, msgspec.msgpack.encode(value)) for key, value in values.items()]:
            with timed("store"):
                shard = _append(str(self.folder), to_table(rows, CacheRow))
            self._shard_of.update(dict.fromkeys(values, shard))

    @functools.cached_property
    def _shard_of(self) -> dict[str, str]:
        paths = parquet_files(str(self.folder))
        shards = [path for path in paths if re.fullmatch(SHARD_NAME, os.path.basename(path))]
        return {key: shard for shard in shards for key in _keys(shard)}

    def _find(self, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        wanted, decode = defaultdict(list), msgspec.msgpack.Decoder(self.kind).decode
        for key in filter(self._shard_of.__contains__, keys):
            wanted[self._shard_of[key]].append(key)
        for shard, some in wanted.items():
            if table := _intact(shard):
                rows = from_table(
                    table.filter(pc.is_in(table[KEY], pa.array(some))), CacheRow, shard
                )
                yield from ((row.key, decode(row.value)) for row in rows)


def _append(folder: str, rows: pa.Table) -> str:
    content = parquet_bytes(rows)
    write_bytes(shard := f"{folder}/{shard_name(content)}", content)
    return shard


def _keys(shard: str) -> list[str]:
    """Unchecked, to spare reading the values: a wrong key only fails to be found."""
    with contextlib.suppress(Exception):
        return list(read_table(shard, [KEY])[KEY].to_pylist())
    table = _intact(shard)
    return [] if table is None else table[KEY].to_pylist()


def _intact(shard: str) -> pa.Table | None:
    """None for a shard that is damaged, or that a compaction has just replaced."""
    try:
        with open_raw(shard) as file:
            content = file.read()
    except Exception:
        # Each file system has its own error for a file that is gone.
        if FileSystems.exists(shard):
            raise
        return None
    if shard_name(content) != os.path.basename(shard):
        count("store", damaged=1)
        return None
    return pq.ParquetFile(pa.BufferReader(content)).read()
