"""Every example in the docs of a release still runs. Copies are in released/*/docs."""

import csv
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from support.dam_story import ARTICLES, chronoglot, needs_apertium

from chronoglot.model.translation import planning
from chronoglot.pipelines import cli
from chronoglot.schemas import read_timeline

DOCS = [Path(__file__).with_name("released") / each / "docs" for each in ("d19d84e", "a09985f")]


def each_once(name, split=lambda text: [text]):
    """The parts of a file of every release, in order. Each comes with the folder that has it."""
    return {part: docs for docs in DOCS for part in split((docs / name).read_text("utf-8"))}


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # "auto" would download a neural translator, and take minutes over these sentences.
    monkeypatch.setattr(planning._Planner, "best", planning._Planner.apertium)
    assert chronoglot("sample", "sample") == 0


@needs_apertium
@pytest.mark.usefixtures("beside_the_sample")
def test_the_python_blocks_run_one_after_another(capsys):
    with open("articles.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([ARTICLES[0], ARTICLES[0].values()])
    names, written = {}, []
    for block in each_once("python.md", python_blocks):
        exec(block, names)
        for folder in re.findall(r'WriteTimeline\("(\w+)"\)', block):
            timeline = read_timeline(f"{folder}/calvessa-fiction/en/timeline.json")
            written.append([bool(entry.sentences) for entry in timeline.entries])
            shutil.rmtree(folder)
    assert written == [[True] * 5] * 3
    printed = capsys.readouterr().out
    assert len(re.findall(r"^2024-\d\d-\d\d .+ https://example.org/", printed, re.MULTILINE)) == 5
    assert "no-such-folder: no such file or folder" in printed
    assert (names["english"].language, names["spanish"].language) == ("en", "es")


@needs_apertium
@pytest.mark.usefixtures("beside_the_sample")
@pytest.mark.parametrize(
    "docs", each_once("own_pipeline.py").values(), ids=lambda docs: docs.parent.name
)
def test_own_pipeline(docs, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["own_pipeline.py", "sample/articles.jsonl", "out"])
    runpy.run_path(str(docs / "own_pipeline.py"), run_name="__main__")
    assert pq.read_table("out/documents").num_rows == 38
    for target in ("en", "es"):
        assert len(read_timeline(f"out/calvessa-fiction/{target}/timeline.json").entries) == 8


@pytest.mark.parametrize("docs", DOCS, ids=lambda docs: docs.parent.name)
def test_every_command_line_is_still_accepted(docs, monkeypatch):
    monkeypatch.chdir(docs)
    beams = PipelineOptions([]).get_all_options()
    lines = Path("commands.txt").read_text("utf-8").splitlines()
    assert len(lines) > 15
    for line in lines:
        _, args = cli._parse(shlex.split(line)[1:])
        # The parser hands on what it does not know, as it would a flag of ours that had gone.
        handed_on = {flag[2:].partition("=")[0] for flag in getattr(args, "beam_flags", ())}
        assert handed_on <= beams.keys(), line
