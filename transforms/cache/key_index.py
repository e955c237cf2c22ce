"""Which shard holds a key, told without reading all of a table's keys.

An index is a few sorted files, called runs. A look-up reads the row groups that its keys fall in.
It is only a hint: the shard has the whole key, and a run that is lost only costs time.
"""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from chronoglot.schemas.cache_rows import RUN_NAME, shard_name
from chronoglot.schemas.files import Folder, open_file
from chronoglot.schemas.parquet import parquet_files, table_in

KEYS_PER_GROUP = 4096
_GROUPS_IN_MEMORY = 1024
_STORED = pa.schema({"start": pa.uint64(), "shard": pa.string()})

Group = tuple[NDArray[np.uint64], pa.Array]


@dataclass(frozen=True)
class KeyIndex:
    folder: str

    def add(self, keys: Sequence[str], shard: str) -> None:
        Folder(self.folder).write(*run_file(entries(keys, shard)))

    def shards_of(self, keys: Sequence[str]) -> dict[str, list[str]]:
        """The keys that each shard may hold, of the shards that were there at the first call."""
        wanted, found = _starts(keys), defaultdict(list)
        for run, (least, most) in self._runs.items():
            groups = np.searchsorted(most, wanted).clip(max=len(most) - 1)
            inside = (least[groups] <= wanted) & (wanted <= most[groups])
            for group in np.unique(groups[inside]).tolist():
                for place, shard in _matches(_read_group(run, group), wanted):
                    found[shard].append(keys[place])
        return found

    @functools.cached_property
    def _runs(self) -> dict[str, NDArray[np.uint64]]:
        paths = parquet_files(self.folder)
        runs = (path for path in paths if re.fullmatch(RUN_NAME, posixpath.basename(path)))
        return {run: ranges.T for run in runs if len(ranges := _ranges(run))}


def entries(keys: Sequence[str], shard: str) -> pa.Table:
    shards = pa.DictionaryArray.from_arrays(np.zeros(len(keys), np.int32), [shard])
    return pa.table({"start": _starts(keys), "shard": shards})


def run_file(*tables: pa.Table) -> tuple[str, bytes]:
    """A name, which tells how many keys the run has, and its bytes."""
    table, buffer = pa.concat_tables(tables).sort_by("start"), pa.BufferOutputStream()
    # As plain strings, since every row group would repeat the whole of Arrow's dictionary.
    with pq.ParquetWriter(
        buffer, _STORED, compression="zstd", use_dictionary=["shard"], write_page_checksum=True
    ) as writer:
        for first in range(0, len(table), KEYS_PER_GROUP):
            writer.write_table(table.slice(first, KEYS_PER_GROUP).cast(_STORED))
    content = bytes(buffer.getvalue())
    return f"{len(table)}-{shard_name(content)}", content


def read_run(content: bytes) -> pa.Table:
    return table_in(content, as_dictionary=["shard"])


def _starts(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([int(key[:16], 16) for key in keys], np.uint64)


def _matches(group: Group | None, wanted: NDArray[np.uint64]) -> Iterator[tuple[int, str]]:
    if group:
        starts, shards = group
        first, end = np.searchsorted(starts, wanted), np.searchsorted(starts, wanted, "right")
        for place in np.flatnonzero(end > first).tolist():
            yield from ((place, shards[row].as_py()) for row in range(first[place], end[place]))


def _ranges(run: str) -> NDArray[np.uint64]:
    """The least and the greatest key of each row group."""
    try:
        with open_file(run) as file:
            facts = pq.ParquetFile(file).metadata
        groups = [facts.row_group(n).column(0).statistics for n in range(facts.num_row_groups)]
        return np.array([(each.min, each.max) for each in groups], np.uint64)
    # Damaged, or merged away by another run. Each file system has its own error for that.
    except Exception:
        return np.array([], np.uint64)


@functools.lru_cache(maxsize=_GROUPS_IN_MEMORY)
def _read_group(run: str, number: int) -> Group | None:
    try:
        with open_file(run) as file:
            table = table_in(file, number, as_dictionary=["shard"])
    except Exception:
        return None
    return table["start"].to_numpy(), table["shard"].combine_chunks()
