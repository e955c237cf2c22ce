"""What differs from one machine to the next: separators, and the temporary folder."""

import ntpath
import os
import subprocess
import sys
import types

import pytest
from support.faults import NO_MODELS, SAMPLE

from chronoglot.schemas import files


@pytest.fixture
def windows(monkeypatch):
    """Windows's own path functions, and folders below the top joined as its `os.walk` does."""

    def walk(top):
        for folder, folders, names in os.walk(top):
            yield top + folder.removeprefix(top).replace("/", "\\"), folders, names

    seen = types.SimpleNamespace(sep="\\", path=ntpath, fspath=os.fspath, walk=walk)
    monkeypatch.setattr(files, "os", seen)


def test_windows_paths_get_slashes(windows):
    assert files.absolute("C:\\news\\..\\out\\site") == "C:/out/site"
    assert files.absolute("\\\\server\\share\\out") == "//server/share/out"


def test_files_are_listed_with_slashes_on_windows(windows, tmp_path):
    (tmp_path / "libya/en").mkdir(parents=True)
    (tmp_path / "libya/en/timeline.json").touch()
    (tmp_path / "run.json").touch()
    assert files.Folder(str(tmp_path)).files() == ["libya/en/timeline.json", "run.json"]


@pytest.mark.parametrize(
    "flags",
    [(), ("--direct_num_workers=2", "--direct_running_mode=multi_processing"), ("--dry_run",)],
)
def test_a_run_leaves_nothing_in_the_temporary_folder(tmp_path, flags):
    (scratch := tmp_path / "tmp").mkdir()
    job = ("timeline", SAMPLE, *NO_MODELS, "--output", tmp_path / "out", *flags)
    environment = {**os.environ, "TMPDIR": str(scratch)}
    subprocess.run(
        [sys.executable, "-m", "chronoglot.pipelines", *job], env=environment, check=True
    )
    assert list(scratch.iterdir()) == []
