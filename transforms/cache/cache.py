"""The one look-up into a store.

A store only ever saves time. Its shards are immutable and keyed by content, so a shard that is
missing, doubled, damaged or from a killed run cannot change a result.
"""

import datetime as dt
import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from chronoglot.model.runtime.revisions import revision
from chronoglot.schemas.arrow import from_table, record_schema, to_table
from chronoglot.schemas.cache_rows import (
    CACHE,
    INDEX,
    KEY,
    SHARD_NAME,
    USE_LOG,
    CacheRow,
    StoreUse,
    shard_name,
    text_key,
)
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.parquet import parquet_bytes, table_in
from chronoglot.transforms.cache.key_index import KeyIndex
from chronoglot.transforms.counters import count, timed

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Cache:
    """One stage's results, of type `kind`. With no `store`, everything is computed."""

    stage: str
    kind: Any
    store: str | None
    table: str
    keeps_empty: bool = True

    @classmethod
    def of(
        cls, store: str | os.PathLike[str] | None, stage: str, kind: Any, *recipe: object
    ) -> "Cache":
        """`recipe` is all else that results depend on: models, settings and code.

        A function or class in it stands for its module, and for all that this imports.
        """
        if not store:
            return cls(stage, kind, None, "")
        code = revision(*(each.__module__ for each in recipe if callable(each)))
        settings = repr([each for each in recipe if not callable(each)])
        return cls(stage, kind, absolute(store), f"{stage}/{text_key(code + settings)[:16]}")

    def get(
        self,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[Value]],
        key: Callable[[Item], str] = lambda item: text_key(repr(item)),
    ) -> list[Value]:
        """A value for each item. Those that the store lacks are computed in one call, and kept."""
        if not self.store or not items:
            return list(compute(list(items))) if items else []
        keys = list(map(key, items))
        values = self.find(keys)
        if missing := {k: item for k, item in zip(keys, items, strict=True) if k not in values}:
            new = dict(zip(missing, compute(list(missing.values())), strict=True))
            self.keep(new)
            values |= new
        return [values[k] for k in keys]

    def find(self, keys: Sequence[str]) -> dict[str, Any]:
        """Those that the store has. All count as needed today."""
        if not self.store or not keys:
            return {}
        with timed("store"):
            values = dict(self._find(keys))
            days = [dt.date.today().toordinal()] * len(keys)
            _append(self._folder / USE_LOG, pa.table([keys, days], record_schema(StoreUse)))
        count(self.stage, reused=sum(map(values.__contains__, keys)))
        return values

    def keep(self, values: Mapping[str, object]) -> None:
        keys = [key for key, value in values.items() if value or self.keeps_empty]
        if self.store and keys:
            with timed("store"):
                rows = (CacheRow(key, msgspec.msgpack.encode(values[key])) for key in keys)
                shard = _append(self._folder, to_table(rows, CacheRow))
                self._index.add(keys, shard)
            self._added.update(dict.fromkeys(keys, shard))

    @property
    def _folder(self) -> Folder:
        return Folder(f"{self.store}/{CACHE}/{self.table}")

    @functools.cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(f"{self.store}/{INDEX}/{self.table}")

    @functools.cached_property
    def _added(self) -> dict[str, str]:
        """The shard of each key that this worker has added since it opened the index."""
        return {}

    def _find(self, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        wanted, decode = self._index.shards_of(keys), msgspec.msgpack.Decoder(self.kind).decode
        for key in filter(self._added.__contains__, keys):
            wanted.setdefault(self._added[key], []).append(key)
        for name, some in wanted.items():
            if re.fullmatch(SHARD_NAME, name) and (table := _intact(self._folder, name)):
                rows = from_table(
                    table.filter(pc.is_in(table[KEY], pa.array(some))), CacheRow, name
                )
                yield from ((row.key, decode(row.value)) for row in rows)


def _append(folder: Folder, rows: pa.Table) -> str:
    content = parquet_bytes(rows)
    try:
        folder.write(name := shard_name(content), content)
    except InputError as error:  # The store was sound at launch, so the call is not at fault.
        raise ChronoglotError(str(error)) from error
    return name


def _intact(folder: Folder, name: str) -> pa.Table | None:
    """None for a shard that is damaged, or that a compaction has just replaced."""
    try:
        content = folder.read(name)
    except FileNotFoundError:
        return None
    if shard_name(content) != name:
        count("store", damaged=1)
        return None
    return table_in(content)
