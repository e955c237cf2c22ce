import datetime as dt
import itertools
import os
import shutil
import signal

import msgspec
import pyarrow.parquet as pq
import pytest
from support.faults import Trap, chronoglot, shown, start

from chronoglot.pipelines.runtime import store as stores
from chronoglot.pipelines.runtime.store import Compaction, compact_store, open_store
from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.cache_rows import CacheRow, StoreUse, shard_name, text_key
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.parquet import parquet_bytes
from chronoglot.transforms.cache.cache import Cache

TABLE = "cache/translate/0123456789abcdef"


def add_shard(folder, rows):
    content = parquet_bytes(to_table(rows, type(rows[0])))
    Folder(str(folder)).write(shard_name(content), content)
    return folder / shard_name(content)


def add_texts(store, texts, days_ago=None):
    if days_ago is not None:
        day = dt.date.today().toordinal() - days_ago
        add_shard(store / TABLE / "used", [StoreUse(text_key(text), day) for text in texts])
    return add_shard(
        store / TABLE, [CacheRow(text_key(t), msgspec.msgpack.encode(t.upper())) for t in texts]
    )


def values(store):
    tables = map(pq.read_table, (store / TABLE).glob("*.parquet"))
    return "".join(sorted(msgspec.msgpack.decode(v.as_py()) for t in tables for v in t["value"]))


@pytest.fixture
def store(tmp_path):
    folder = tmp_path / "store"
    open_store(str(folder))
    add_texts(folder, "ab", days_ago=31)
    add_texts(folder, "bc", days_ago=30)
    add_texts(folder, "d")
    return folder


def test_shards_merge_and_doubled_rows_go(store):
    done = chronoglot("compact", store)
    assert done.stdout == "3 shards became 1: 4 rows kept, 1 dropped.\n"
    assert values(store) == "ABCD"
    assert compact_store(str(store)) == Compaction(1, 1, 4, 0)
    assert values(store) == "ABCD"


def test_keep_days_drops_only_what_was_not_used(store):
    compact_store(str(store))
    assert compact_store(str(store), keep_days=30).rows_dropped == 1
    assert values(store) == "BCD"
    cache = Cache("test", str, str(store), TABLE.removeprefix("cache/"))
    assert cache.get(["c"], None, text_key) == ["C"]
    compact_store(str(store), keep_days=29)
    assert values(store) == "CD"


def test_a_full_shard_is_not_rewritten(store, monkeypatch):
    monkeypatch.setattr(stores, "_SHARD_BYTES", 600)
    full = add_texts(store, "nopqrstuvwxyz")
    inode = full.stat().st_ino
    assert compact_store(str(store)).shards_after == 2
    assert full.stat().st_ino == inode


def test_a_kill_at_any_step_loses_no_row(store):
    for step in itertools.count(1):
        copy = shutil.copytree(store, store.with_name(f"cut-{step}"))
        trap = Trap(r"os\.(rename|remove) .*\.parquet'", nth=step)
        child = start("compact", copy, trap=trap).wait()
        if child.status == 0:
            assert values(copy) == "ABCD"
            break
        assert child.status == -signal.SIGKILL, child.stderr
        assert set(values(copy)) == set("ABCD")
        compact_store(str(copy), keep_days=30)
        assert values(copy) == "BCD"
    assert step > 5


def test_only_the_stores_own_files_are_deleted(store):
    foreign = ["notes.txt", f"{TABLE}/mine.parquet", f"other/{'0' * 16}/{'0' * 32}.parquet"]
    abandoned, fresh = (f"{TABLE}/{digit * 32}.parquet.0123abcd.unfinished" for digit in "12")
    damaged = f"{TABLE}/{'3' * 32}.parquet"
    for name in (*foreign, abandoned, fresh, damaged):
        Folder(str(store)).write(name, b"x")
        if name != fresh:
            os.utime(store / name, (0, 0))
    done = chronoglot("compact", store, "--keep-days", "0")
    assert f"Dropping the damaged shard {store / damaged}" in done.stderr
    assert {name for name, each in shown(store).items() if each == b"x"} == {*foreign, fresh}


def test_a_folder_that_is_no_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a Chronoglot store"):
        compact_store(str(tmp_path))
