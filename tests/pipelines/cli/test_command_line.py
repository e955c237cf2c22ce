import argparse
import importlib
import json
import subprocess
import sys

import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from support.article_files import json_lines, write
from support.dam_story import ARTICLES, DAM_BROKE, chronoglot
from support.faults import undated

from chronoglot.pipelines import cli

CALL = "timeline a.jsonl --target en --output out"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.jsonl", json_lines(ARTICLES[:1]))
    write(tmp_path / "odd.csv", "Filed,Story\n2031-05-05,The dam broke.\n2031-05-06,It rained.\n")
    write(tmp_path / "undated.txt", DAM_BROKE)
    return tmp_path


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("timelin a.jsonl", "invalid choice: 'timelin'"),
        ("timeline a.jsonl --output out", "required: --target\n  See: chronoglot timeline --help"),
        ("timeline a.jsonl --taget en --output out", "--taget. Did you mean --target?"),
        ("timeline a.jsonl --target en --out out", "--out. Did you mean --output?"),
        ("timeline a.jsonl --target en fr --output out", "fr (inputs go together, and lists take"),
        ("timeline a.jsonl --target klingonese --output out", "klingonese: unknown language"),
        ("timeline a.jsonl --target , --output out", "--target names no language"),
        ("timeline b.jsonl --target en --output out", "b.jsonl: no such file"),
        ("timeline \x1b[2Jb --target en --output out", "\\x1b[2Jb: "),
        ("timeline odd.csv --target en --output out", "Story"),
        ("timeline undated.txt --target en --output out", "undated.txt, whole file: no date"),
        ("timeline a.jsonl --target en --output odd.csv", "odd.csv: Not a directory"),
        (f"{CALL} --runner=FlinkRunner --date=5", "Did you mean --dates?"),
        (f"{CALL} --colour blue", "unrecognized arguments: --colour=blue"),
        (f"{CALL} --dates 0", "0 is not a whole number of 1 or more"),
        (f"{CALL} --start May", "May is not a day such as"),
        (f"{CALL} --start 2031-06-01 --end 2031-05-01", "--start 2031-06-01 is after --end"),
        (f"{CALL} --start 2040-01-01", "The articles run from 2031-05-05 to 2031-05-05"),
        (f"{CALL} --columns text", "write FIELD=NAME"),
        (f"{CALL} --method late-skip --summarizer elsa", "does not work with --method late-skip"),
        (f"{CALL} --summarizer cgs --target fr", "With no --checkpoint, cgs writes en, not fr"),
        ("sample odd.csv", "odd.csv: is a file"),
    ],
)
def test_a_wrong_call_exits_2_with_its_cause(folder, capsys, call, message):
    assert chronoglot(*call.split(" ")) == 2
    printed = capsys.readouterr()
    assert message in "\n".join(undated(printed.err)).partition("chronoglot: error: ")[2]
    assert "Traceback" not in printed.err
    assert printed.out == ""
    assert not (folder / "out/run.json").exists()


@pytest.mark.parametrize("flag", ["--translator", "--embedder"])
def test_a_wrong_model_is_refused_before_any_article_is_read(capsys, flag):
    assert chronoglot(*CALL.split(), flag, "./none") == 2
    assert undated(capsys.readouterr().err) == [
        "chronoglot: error: There is no model folder './none'."
    ]


def test_a_failed_run_exits_1(folder, capsys):
    write(folder / "a.jsonl", json_lines(ARTICLES[:1]) + "{broken\n")
    assert chronoglot(*CALL.split(), "--max-rejected", "10%") == 1
    error = capsys.readouterr().err
    assert "1 of 2 records were rejected" in error
    assert "a.jsonl, line 2" in error


def test_verbose_gives_the_traceback_and_the_same_status(capsys):
    assert chronoglot(*CALL.replace("a.jsonl", "b.jsonl").split(), "--verbose") == 2
    assert "  Traceback (most recent call last):" in undated(capsys.readouterr().err)


def test_no_arguments_list_the_commands(capsys):
    with pytest.raises(SystemExit) as ended:
        chronoglot()
    assert ended.value.code == 2
    assert cli.COMMANDS["annotate"] in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize("command", ["timeline", "annotate", "summarize", "pairs", "evaluate"])
def test_none_of_beams_options_is_taken_for_a_slip(command):
    parser = argparse.ArgumentParser(exit_on_error=False)
    importlib.import_module(f"chronoglot.pipelines.cli.{command}").add_arguments(parser)
    beams = [f"--{name}=1" for name in PipelineOptions([]).get_all_options()]
    cli._refuse_misspelt(parser, beams)
    with pytest.raises(SystemExit):
        cli._refuse_misspelt(parser, [*beams, "--outptu=1"])


def test_the_sample_overwrites_nothing_else(folder, capsys):
    assert chronoglot("sample", "my story") == chronoglot("sample", "my story") == 0
    assert "chronoglot timeline 'my story' --target en" in capsys.readouterr().out
    mine = write(folder / "my story/articles.jsonl", "mine")
    assert chronoglot("sample", "my story") == 2
    assert mine.read_text() == "mine"


def test_results_go_to_stdout_and_only_our_progress_to_stderr(folder):
    command = [sys.executable, "-m", "chronoglot.pipelines", *CALL.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0
    assert DAM_BROKE in done.stdout
    assert done.stdout.endswith("Open out/all/en/timeline.html\n")
    ours = {"Reading", "Using", "Embedding", "Getting", "Downloading", "Converting", "Choosing"}
    said = {line.split()[0] for line in undated(done.stderr)} - {"Waiting"}
    assert {"Reading", "Choosing"} <= said <= ours
    assert json.loads((folder / "out/run.json").read_text())["warnings"] == []
