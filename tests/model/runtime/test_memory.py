import sys

import pytest

from chronoglot.model.runtime import memory


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/pod/job", {"pod/memory.max": "1000000", "pod/job/memory.max": "max"}),
        ("4:memory:/job", {"memory/job/memory.limit_in_bytes": "1000000"}),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="needs control groups")
def test_a_containers_limit_counts(tmp_path, monkeypatch, line, files):
    for name, content in {"own": line, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    assert memory.usable_memory() == 1_000_000
