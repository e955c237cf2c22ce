"""Opening and compacting a store."""

import contextlib
import datetime as dt
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from chronoglot.pipelines.runtime.store_index import index_runs, replace_runs
from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.cache_rows import (
    CACHE,
    INDEX,
    KEY,
    SHARD_NAME,
    STORE_FORMAT,
    STORE_MARKER,
    USE_LOG,
    StoreUse,
    shard_name,
)
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import UNFINISHED, Folder, absolute
from chronoglot.schemas.parquet import parquet_bytes, table_in
from chronoglot.schemas.status import Code
from chronoglot.transforms.cache.key_index import entries

_log = logging.getLogger("chronoglot")

# Only names of this shape are the store's own, and so may be deleted.
_SHARD = re.compile(
    rf"{CACHE}/(?P<table>[a-z]+/[0-9a-f]{{16}})/(?P<log>{USE_LOG}/)?(?P<name>{SHARD_NAME})"
    rf"(?P<unfinished>\.[0-9a-f]{{8}}{re.escape(UNFINISHED)})?"
)
# In memory. A lookup reads whole shards, so larger ones would slow it down.
_SHARD_BYTES = 8_000_000
_ABANDONED_AFTER = dt.timedelta(days=1)


@dataclass
class Compaction:
    shards_before: int = 0
    shards_after: int = 0
    rows_kept: int = 0
    rows_dropped: int = 0


def open_store(path: str, create: bool = True) -> Folder:
    """Refuses a store that a later release wrote."""
    store = Folder(absolute(path))
    if not store.exists(STORE_MARKER):
        if not create:
            raise InputError(f"{path}: not a Chronoglot store (it has no {STORE_MARKER})")
        store.write(STORE_MARKER, json.dumps({"format": STORE_FORMAT}).encode())
    try:
        found = int(json.loads(store.read(STORE_MARKER))["format"])
    except (ValueError, KeyError, TypeError):
        # Its tables are named by the code that made them, so none can be misread.
        message = "%s was damaged, and is written again."
        _log.warning(message, store.path(STORE_MARKER), extra={"code": Code.STORE_DAMAGED})
        store.write(STORE_MARKER, json.dumps({"format": (found := STORE_FORMAT)}).encode())
    if found > STORE_FORMAT:
        raise InputError(
            f"{path}: a store of format {found} is newer than this version of Chronoglot reads "
            f"(format {STORE_FORMAT}); upgrade Chronoglot"
        )
    return store


def compact_store(path: str, keep_days: int | None = None) -> Compaction:
    """Merge small shards and drop doubled rows; with `keep_days`, also rows unused for longer.

    New shards are written before old ones go, so it is safe beside a run and under a kill.
    """
    store, summary = open_store(path, create=False), Compaction()
    oldest = dt.date.today().toordinal() - keep_days if keep_days is not None else 0
    # Listed first: a shard is written before its run, so each of these has its shard listed below.
    runs = index_runs(store)
    tables: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for match in filter(None, map(_SHARD.fullmatch, store.files())):
        if match["unfinished"]:
            _remove_if_abandoned(store, match[0])
        else:
            tables[match["table"]][bool(match["log"])].append(match["name"])
    for table, (shards, logs) in tables.items():
        index = (store / INDEX / table, runs.get(table, []))
        _compact_table(store / CACHE / table, shards, logs, index, oldest, summary)
    return summary


def _remove_if_abandoned(store: Folder, name: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        if dt.datetime.now(dt.UTC) - store.modified(name) > _ABANDONED_AFTER:
            store.remove(name)


def _compact_table(
    folder: Folder,
    shards: list[str],
    logs: list[str],
    index: tuple[Folder, list[str]],
    oldest: int,
    summary: Compaction,
) -> None:
    log_folder, today = folder / USE_LOG, dt.date.today().toordinal()
    last_use: dict[str, int] = {}
    for _, log in _tables(log_folder, logs):
        for key, day in zip(log[KEY].to_pylist(), log["day"].to_pylist(), strict=True):
            last_use[key] = max(day, last_use.get(key, 0))
    kept: dict[str, int] = {}
    staying: dict[str, list[str]] = {}

    def rows_to_merge() -> Iterator[pa.Table]:
        for name, table in _tables(folder, shards):
            rows = []
            for row, key in enumerate(table[KEY].to_pylist()):
                # A row with no logged use belongs to a run that is still going, or was killed.
                day = last_use.get(key, today)
                if key not in kept and day >= oldest:
                    kept[key] = day
                    rows.append(row)
            summary.rows_dropped += table.num_rows - len(rows)
            if len(rows) == table.num_rows and table.nbytes >= _SHARD_BYTES / 2:
                staying[name] = table[KEY].to_pylist()
            elif rows:
                yield table.take(rows)

    for merged in _merged(rows_to_merge()):
        staying[_write_shard(folder, merged)] = merged[KEY].to_pylist()
    replace_runs(*index, [entries(keys, name) for name, keys in staying.items()])
    uses = [StoreUse(*use) for use in sorted(kept.items())]
    new_log = _write_shard(log_folder, to_table(uses, StoreUse)) if uses else ""
    folder.each(folder.remove, set(shards) - set(staying))
    log_folder.each(log_folder.remove, set(logs) - {new_log})
    summary.shards_before += len(shards)
    summary.shards_after += len(staying)
    summary.rows_kept += len(kept)


def _tables(folder: Folder, names: list[str]) -> Iterator[tuple[str, pa.Table]]:
    for name in names:
        try:
            content = folder.read(name)
        except FileNotFoundError:
            continue
        if shard_name(content) == name:
            yield name, table_in(content)
        else:
            _log.warning("Dropping the damaged shard %s", folder.path(name))


def _merged(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    pending: list[pa.Table] = []
    size = 0
    for table in tables:
        pending.append(table)
        size += table.nbytes
        if size >= _SHARD_BYTES:
            yield pa.concat_tables(pending)
            pending, size = [], 0
    if pending:
        yield pa.concat_tables(pending)


def _write_shard(folder: Folder, table: pa.Table) -> str:
    content = parquet_bytes(table)
    folder.write(name := shard_name(content), content)
    return name
