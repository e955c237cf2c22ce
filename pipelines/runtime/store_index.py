"""Keeping a store's indexes to a few runs each."""

import contextlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from chronoglot.schemas.cache_rows import INDEX, RUN_NAME, shard_name
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import Folder
from chronoglot.transforms.cache.key_index import KEYS_PER_GROUP, read_run, run_file

_log = logging.getLogger("chronoglot")

_RUN = re.compile(rf"(?P<table>[a-z]+/[0-9a-f]{{16}})/(?P<name>{RUN_NAME})")


def index_runs(store: Folder) -> dict[str, list[str]]:
    """The runs of each table, smallest first."""
    tables = defaultdict(list)
    for match in filter(None, map(_RUN.fullmatch, (store / INDEX).files())):
        tables[match["table"]].append(match["name"])
    return {table: sorted(names, key=_size) for table, names in tables.items()}


def merge_indexes(store: Folder) -> None:
    """Each run ends up over twice the size of all smaller ones, so a key is seldom rewritten."""
    try:
        for table, names in index_runs(store).items():
            total, end = 0, 0
            for place, size in enumerate(map(_size, names), 1):
                end = place if size <= max(2 * total, KEYS_PER_GROUP) else end
                total += size
            if end > 1:
                folder = store / INDEX / table
                replace_runs(folder, names[:end], list(_intact_runs(folder, names[:end])))
    except ChronoglotError as error:
        _log.warning("The next run will merge the store's index. %s", error)


def replace_runs(folder: Folder, old: Iterable[str], entries: Sequence[pa.Table]) -> None:
    name = ""
    if entries:
        name, content = run_file(*entries)
        folder.write(name, content)
    folder.each(folder.remove, set(old) - {name})


def _intact_runs(folder: Folder, names: Iterable[str]) -> Iterator[pa.Table]:
    for name in names:
        with contextlib.suppress(FileNotFoundError):
            if name.endswith(shard_name(content := folder.read(name))):
                yield read_run(content)


def _size(name: str) -> int:
    return int(name.partition("-")[0])
