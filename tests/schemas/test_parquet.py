"""A thread of Arrow's that still holds a Python object when Python ends aborts the process."""

import subprocess
import sys

import pytest

COUNTING_THREADS = """
import dataclasses, os
from chronoglot.transforms import records
from chronoglot.transforms.cache import key_index
from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.parquet import parquet_bytes, read_table

@dataclasses.dataclass(frozen=True)
class Pair:
    name: str
    number: int

open("pairs", "wb").write(parquet_bytes(to_table([Pair("one", 1)], Pair)))
run = key_index.run_file(key_index.entries(["ab" * 32], "shard"))[1]
open("run", "wb").write(run)

before = set(os.listdir("/proc/self/task"))
assert len(read_table("pairs")) == len(records._read_row_group(("pairs", 0), Pair)) == 1
assert len(key_index.read_run(run)) == len(key_index._read_group("run", 0)[0]) == 1
print(len(set(os.listdir("/proc/self/task")) - before))
"""


def test_reading_parquet_starts_no_thread(tmp_path):
    if sys.platform != "linux":
        pytest.skip("needs Linux's list of threads")
    said = subprocess.check_output([sys.executable, "-c", COUNTING_THREADS], cwd=tmp_path)
    assert int(said) == 0
