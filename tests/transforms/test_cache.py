"""Looking keys up in a store, through its index."""

import datetime as dt
import random

import pytest

from chronoglot.pipelines.runtime import store_index
from chronoglot.pipelines.runtime.store import compact_store, open_store
from chronoglot.pipelines.runtime.store_index import index_runs, merge_indexes
from chronoglot.schemas.cache_rows import dated_key, text_key
from chronoglot.transforms.cache import key_index
from chronoglot.transforms.cache.cache import Cache

DAYS = [dt.date(2031, 1, 1) + dt.timedelta(n) for n in range(40)]


@pytest.fixture
def store(tmp_path, monkeypatch):
    for module in (key_index, store_index):
        monkeypatch.setattr(module, "KEYS_PER_GROUP", 10)
    key_index._read_group.cache_clear()
    return open_store(str(tmp_path))


def opened(store):
    return Cache.of(store.url, "test", int)


def of_day(day):
    return {dated_key(str(n), day): n for n in range(25)}


def test_a_look_up_reads_the_keys_of_its_own_day_and_runs_stay_few(store):
    for day in DAYS:
        opened(store).keep(of_day(day))
        merge_indexes(store)
    [runs] = index_runs(store).values()
    sizes = [int(name.partition("-")[0]) for name in runs]
    assert sum(sizes) == 1000
    assert all(size > 2 * sum(sizes[:place]) for place, size in enumerate(sizes))
    assert opened(store).find(list(of_day(DAYS[7]))) == of_day(DAYS[7])
    # 25 keys lie in three or four of the 100 groups of ten.
    assert key_index._read_group.cache_info().misses in (3, 4)


@pytest.mark.parametrize("seed", range(3))
def test_what_was_kept_is_found_through_merges_and_compactions(store, seed):
    dice, kept = random.Random(seed), {}
    every_key = [text_key(str(n)) for n in range(300)]
    for _ in range(12):
        new = {every_key[n]: n for n in dice.sample(range(300), dice.randint(1, 40))}
        opened(store).keep(new)
        kept |= new
        dice.choice([merge_indexes, lambda each: compact_store(each.url), bool])(store)
        assert opened(store).find(every_key) == kept


def test_a_damaged_index_finds_nothing_wrong_and_compaction_rebuilds_it(store, tmp_path):
    opened(store).keep(values := of_day(DAYS[0]))
    [run] = tmp_path.glob("index/test/*/*.parquet")
    run.write_bytes(run.read_bytes()[:-30])
    assert opened(store).find(list(values)) == {}
    compact_store(store.url)
    assert opened(store).find(list(values)) == values
