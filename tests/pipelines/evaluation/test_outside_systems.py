import datetime as dt
import gzip
import json

import pytest
from support.article_files import json_lines, write
from support.dam_story import ARTICLES, DAM_BROKE, chronoglot, run_report
from support.results import read_results

from chronoglot.pipelines.evaluation.datasets import load_dataset
from chronoglot.pipelines.evaluation.outside_systems import load_systems
from chronoglot.pipelines.jobs.model_choice import ModelChoice

FIFTH = f"2031-05-05\n{DAM_BROKE}\n-----\n"
EIGHTH = "2031-05-08\nThe army brings water.\n-----\n"
ENTRY = {"date": "2031-05-05", "sentences": [{"text": DAM_BROKE}]}


def news_tls(*days):
    return json_lines([[f"2031-05-{day:02}", [DAM_BROKE]]] for day in days)


def lay_out(root, files):
    root.mkdir()
    for name, content in files.items():
        write(root / name, content)
    return root


def first_days(tmp_path, references, files):
    """The day of the timeline that was found, by reference."""
    tasks = load_dataset(lay_out(tmp_path / "dam", {"articles.jsonl": "", **references}))
    systems = load_systems([str(lay_out(tmp_path / "run=1", files))], tasks, [])
    assert list(systems) == ["run=1"]
    return {task.name: min(days) for task, days in systems["run=1"]}


@pytest.fixture
def data(tmp_path, monkeypatch):
    """English published on the 5th, and only Spanish on the 8th."""
    monkeypatch.chdir(tmp_path)
    files = {f"{a['language']}/dam/{a['date']}/a.txt": a["text"] for a in ARTICLES}
    return lay_out(tmp_path / "data", files | {"en/reference/dam.txt": FIFTH + EIGHTH})


@pytest.mark.parametrize(
    "files",
    [
        {
            "dam/en/timeline.json": json.dumps({"format": 1, "entries": [ENTRY]}),
            "dam/en/timeline.txt": EIGHTH,
        },
        {"dam/en/timeline.txt": FIFTH, "dam/es/timeline.txt": EIGHTH},
        {"en/dam.txt": FIFTH, "es/dam.txt": EIGHTH},
        {"dam.txt.gz": gzip.compress(FIFTH.encode())},
        {"dam.jsonl": news_tls(5)},
        {"dam/timelines.jsonl": news_tls(5, 5)},
    ],
)
def test_layouts(tmp_path, files):
    found = first_days(tmp_path, {"reference/a.txt": EIGHTH, "reference/b.txt": EIGHTH}, files)
    assert found == dict.fromkeys("ab", dt.date(2031, 5, 5))


def test_a_file_for_each_reference(tmp_path):
    references = {"reference/a.txt": FIFTH, "reference/b.co.uk.txt": FIFTH}
    found = first_days(tmp_path, references, {"dam/a.txt": EIGHTH, "dam/b.co.uk.txt": FIFTH})
    assert found == {"a": dt.date(2031, 5, 8), "b.co.uk": dt.date(2031, 5, 5)}


@pytest.mark.parametrize("count", [2, 11])
def test_each_line_answers_the_reference_on_the_same_line(tmp_path, count):
    days = range(1, count + 1)
    references = {"timelines.jsonl": news_tls(*[20] * count)}
    found = first_days(tmp_path, references, {"dam/timelines.jsonl": news_tls(*days)})
    assert found == {f"timelines-{day}": dt.date(2031, 5, day) for day in days}


def test_outside_systems_alone_need_no_model_and_their_names_stay_text(data, monkeypatch):
    for name in ("check", "settle"):
        monkeypatch.delattr(ModelChoice, name)
    write(data.parent / "half/dam.txt", FIFTH)
    write(data.parent / "whole/en/dam.txt", FIFTH + EIGHTH)
    name = r"_a|<b>$\x$~"
    flags = ("--system", "half/", "--system", f"{name}=whole", "--methods", "none")
    assert chronoglot("evaluate", data, "--output", "out", *flags) == 0

    scores = {each.method: each.scores for each in read_results("out/results.parquet")}
    assert scores["half"]["date"] == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert [scores["half"][days]["date"]["f1"] for days in ("ecl", "fcl")] == [0, 1]
    assert scores[name]["ecl"]["date"]["f1"] == 1
    assert run_report(data.parent / "out")["models"] == {}
    report, shown = (data.parent / "out/report.md").read_text("utf-8"), r"\_a\|\<b\>\$\\x\$\~"
    assert f"| English | {shown} | half | 1.0000 |" in report
    assert f"| {shown} | half | – | 1 | +" in report
    assert "<b>" not in report
    assert "Shared: none." in report


def test_outside_systems_stand_beside_the_methods(data):
    write(data.parent / "theirs/dam.txt", FIFTH)
    grid = ("--methods", "single", "--summarizers", "elsa,corerank", "--output", "out")
    assert chronoglot("evaluate", data, *grid, "--system", "a=theirs", "--system", "b=theirs") == 0
    report = (data.parent / "out/report.md").read_text("utf-8")
    # All four give the first article's only sentence on the 5th.
    assert "| Tie: single (corerank, in-degree); single (elsa, in-degree); a; b |" in report
    assert "| a | – | – | 1 | **0.6667** |" in report
    assert "| single | a | corerank, elsa against – | 1 | 0.0000 | 1.0000 |" in report
    assert "Shared: none." in report


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({}, "", "dam in en (reference dam). Looked for dam/en/timeline, en/dam, dam, dam/time"),
        ({"en/dam.txt": FIFTH, "dam.txt": FIFTH}, "", "s/en/dam.txt, s/dam.txt. Keep one"),
        ({"dam.txt": FIFTH, "dam.jsonl": news_tls(5)}, "", "s/dam.txt, s/dam.jsonl. Keep one"),
        ({"dam.txt": "No dates."}, "", "s/dam.txt: found a timeline with no dated entry"),
        ({"dam.json": "{"}, "", "s/dam.json, line 1: not valid JSON"),
        ({"dam.jsonl": news_tls(5, 8)}, "", "s/dam.jsonl: holds 2 timelines. Expected 1."),
        ({"dam/timelines.jsonl": news_tls(5, 8)}, "", "Expected 1, one for each reference"),
        ({"dam.txt": FIFTH}, "--system s", "the name s is taken"),
        ({"dam.txt": FIFTH}, "--system early=s", "the name early is taken"),
        ({"dam.txt": FIFTH}, "--system =s", "give it a printable name"),
        ({"dam.txt": FIFTH}, "--system a=s/dam.txt", "'s/dam.txt' is not a local folder"),
        ({"dam.txt": FIFTH}, "--methods none --rankers pagerank", "takes no --summarizers or"),
        ({"dam.txt": FIFTH}, "--methods fusion --summarizers fusion,llm:x", "does not run llm:x"),
    ],
)
def test_a_wrong_system_is_refused_before_any_work(data, capsys, files, flags, message):
    lay_out(data.parent / "s", files)
    assert chronoglot("evaluate", data, "--output", "out", "--system", "s", *flags.split()) == 2
    assert message in capsys.readouterr().err
    assert not (data.parent / "out").exists()


def test_one_file_is_not_scored_in_two_languages(data, capsys):
    write(data / "es/reference/dam.txt", EIGHTH)
    write(data.parent / "s/dam.txt", FIFTH)
    call = ("evaluate", data, "--output", "out", "--methods", "none")
    assert chronoglot(*call) == 2
    assert "--methods none needs --system" in capsys.readouterr().err
    assert chronoglot(*call, "--system", "s") == 2
    assert "names no language, and dam has references in en, es" in capsys.readouterr().err
    assert chronoglot(*call, "--system", "s", "--targets", "en") == 0
