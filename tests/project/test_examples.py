"""The Python in docs/ and examples/, run as it is written."""

import re
import runpy
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.dam_story import chronoglot, needs_apertium

from chronoglot.model.translation import planning
from chronoglot.schemas import read_timeline

ROOT = Path(__file__).parents[2]

pytestmark = needs_apertium


@pytest.fixture(autouse=True)
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # "auto" would download a neural translator, and take minutes over these sentences.
    monkeypatch.setattr(planning._Planner, "best", planning._Planner.apertium)
    assert chronoglot("sample", "sample") == 0


def test_the_python_page(capsys):
    page = (ROOT / "docs/python.md").read_text("utf-8")
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(block, names)
    printed = capsys.readouterr().out
    assert len(re.findall(r"^2024-\d\d-\d\d .+ https://example.org/", printed, re.MULTILINE)) == 5
    assert "no-such-folder: no such file or folder" in printed
    assert (names["english"].language, names["spanish"].language) == ("en", "es")
    for folder in ("own", "stages"):
        timeline = read_timeline(f"{folder}/calvessa-fiction/en/timeline.json")
        assert [bool(entry.sentences) for entry in timeline.entries] == [True] * 5


def test_own_pipeline(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["own_pipeline.py", "sample/articles.jsonl", "out"])
    runpy.run_path(str(ROOT / "examples/own_pipeline.py"), run_name="__main__")
    assert pq.read_table("out/documents").num_rows == 38
    for target in ("en", "es"):
        assert len(read_timeline(f"out/calvessa-fiction/{target}/timeline.json").entries) == 8
