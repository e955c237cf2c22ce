import gzip
import json
import logging
import shutil

import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import (
    ARTICLES,
    DAM_BROKE,
    MAYOR_LEFT,
    chronoglot,
    needs_apertium,
    run_report,
)
from support.results import read_results

METHODS = ("single", "early", "mid", "late-translate", "late-skip")
REFERENCE = f"2031-05-05\n{DAM_BROKE}\n-----\n2031-05-08\nThe army brings water.\n-----\n"
ENGLISH = [
    {"time": each["date"], "text": each["text"]} for each in ARTICLES if each["language"] == "en"
]


def evaluate(dataset, output, *flags, summarizer="centroid-opt"):
    flags = ("--summarizers", summarizer, "--translator", "apertium", *flags)
    return chronoglot("evaluate", dataset, "--output", output, *flags)


def pipelines_run(output):
    return [name for name in run_report(output)["elapsed"] if "-in-degree-" in name]


class InterruptAt(logging.Filter):
    def __init__(self, opening):
        self.opening = opening

    def filter(self, record):
        if record.getMessage().startswith(self.opening):
            raise KeyboardInterrupt
        return True


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    """A data set in ML-Crisis's layout, evaluated with a Ctrl-C before its third step."""
    root = tmp_path_factory.mktemp("grid")
    for each in ARTICLES:
        day = root / "data" / each["language"] / "dam" / each["date"]
        write(day / f"{each['id']}.txt", each["text"])
        write(day / f"{each['id']}.tokenized.timeml", "<TimeML>Not an article.</TimeML>")
    write(root / "data/en/reference/dam.txt", REFERENCE)
    call = (root / "data", root / "out", "--methods", ",".join(METHODS))
    log, interrupt = logging.getLogger("chronoglot"), InterruptAt("Step 3 of 5")
    log.addFilter(interrupt)
    try:
        assert evaluate(*call) == 130
    finally:
        log.removeFilter(interrupt)
    assert not (root / "out/report.md").exists()
    assert evaluate(*call) == 0
    return root


@pytest.fixture(scope="module")
def scores(grid):
    return {each.method: each.scores for each in read_results(grid / "out/results.parquet")}


@needs_apertium
def test_the_window_and_length_come_from_the_reference(scores):
    # Only the 5th and the 8th lie in the window, and English published on the 5th alone.
    found = {method: scores[method]["date"]["f1"] for method in METHODS}
    assert found == pytest.approx(dict.fromkeys(METHODS, 1) | {"single": 2 / 3})


@needs_apertium
@pytest.mark.parametrize("method", METHODS)
def test_only_methods_that_translate_earn_ecl_rouge(scores, method):
    earned = scores[method]["ecl"]["align+m:1"]["rouge1"]["f1"]
    assert earned == 0 if method in ("single", "late-skip") else earned > 0
    assert scores[method]["fcl"]["align+m:1"]["rouge1"]["f1"] == 1


@needs_apertium
def test_the_report_has_the_papers_tables_and_figures(grid):
    report = (grid / "out/report.md").read_text()
    assert "Translators: apertium es\\>en." in report
    assert "| single | centroid-opt | in-degree | 1 | 0.6667 |" in report
    assert "| early | late-skip | centroid-opt | 1 |" in report
    for name in ("enrichment", "enrichment-weighted", "ecl", "fcl"):
        assert f"]({name}.png)" in report
        assert (grid / f"out/{name}.png").read_bytes().startswith(b"\x89PNG")
    for method in METHODS:
        assert pq.read_table(grid / f"out/predictions/{method}-in-degree-en.parquet").num_rows == 1


@needs_apertium
def test_a_resumed_run_repeats_no_step_tagging_or_translation(grid):
    report = run_report(grid / "out")
    assert pipelines_run(grid / "out") == [f"{method}-in-degree-en" for method in METHODS[2:]]
    assert report["counts"]["reused"] == report["counts"]["used"] == len(ARTICLES)
    assert report["counters"]["translate"]["reused"] > 0
    assert report["counters"]["translate"].get("sentences", 0) == 0
    assert report["counters"]["embed"]["reused"] > 0


@needs_apertium
def test_a_step_is_reused_by_another_grid_until_an_article_changes(grid, tmp_path):
    shutil.copytree(grid, tmp_path, dirs_exist_ok=True)
    call = (tmp_path / "data", tmp_path / "out", "--methods", "single")
    assert evaluate(*call) == 0
    assert pipelines_run(tmp_path / "out") == []
    write(tmp_path / "data/en/dam/2031-05-08/new.txt", "The army brings water to the valley today.")
    assert evaluate(*call) == 0
    [result] = read_results(tmp_path / "out/results.parquet")
    assert result.scores["date"]["f1"] == 1


def test_timeline17_and_news_tls_layouts(tmp_path, capsys):
    both_days = [["2031-05-05T00:00:00", [DAM_BROKE]], ["2031-05-12T00:00:00", [MAYOR_LEFT]]]
    stray = {"time": "2031-05-06", "text": "The home team won the football cup after extra time."}
    files = {
        "t17/articles.jsonl.gz": gzip.compress(json_lines(ENGLISH).encode()),
        "t17/reference/daily.txt": REFERENCE,
        "tls/articles.jsonl": json_lines([*ENGLISH, stray]),
        "tls/keywords.json": '["dam"]',
        "tls/timelines.jsonl": f"{json.dumps(both_days)}\n{json.dumps(both_days[:1])}\n",
    }
    for name, content in files.items():
        write(tmp_path / "data" / name, content)
    flags = ("--methods", "single", "--language", "English")
    assert evaluate(tmp_path / "data", tmp_path / "out", *flags, summarizer="elsa") == 0
    results = read_results(tmp_path / "out/results.parquet")
    assert {(r.topic, r.reference): r.scores["date"]["f1"] for r in results} == pytest.approx(
        {("t17", "daily"): 2 / 3, ("tls", "timelines-1"): 1, ("tls", "timelines-2"): 1}
    )
    # Precision is 1 and recall (1/2 + 1 + 1) / 3, whose F1 is 10/11.
    assert "en single elsa in-degree 0.909" in " ".join(capsys.readouterr().out.split())


def test_each_cell_is_scored_in_the_pipeline_and_one_with_no_timeline_scores_0(tmp_path):
    # Both references have one day and one sentence, so they share a request and its timeline.
    lines = [[["2031-05-05", [text]]] for text in (DAM_BROKE, MAYOR_LEFT)]
    for topic, articles in (("dam", ENGLISH), ("undated", [{"text": MAYOR_LEFT}])):
        write(tmp_path / f"data/{topic}/articles.jsonl", json_lines(articles))
        write(tmp_path / f"data/{topic}/timelines.jsonl", json_lines(lines))
    call = (tmp_path / "data", tmp_path / "out", "--methods", "single")
    assert evaluate(*call, summarizer="elsa,corerank") == 0
    found = {}
    for each in read_results(tmp_path / "out/results.parquet"):
        found.setdefault((each.topic, each.reference), []).append(each.scores["date"]["f1"])
    assert found == {
        ("dam", "timelines-1"): [1, 1],
        ("dam", "timelines-2"): [1, 1],
        ("undated", "timelines-1"): [0, 0],
        ("undated", "timelines-2"): [0, 0],
    }
    assert run_report(tmp_path / "out")["counters"]["score"]["out"] == 8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--targets fr", "has no target fr, only en"),
        ("--topics fire", "has no topic fire, only dam"),
        ("--language klingonese", "--language klingonese: unknown"),
        ("--methods best", "Unknown method 'best'"),
        ("--methods early,late-skip", "None of the summarizers or rankers given suits late-skip"),
        ("--methods single --rankers fusion", "has no ranker 'fusion'"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_work(tmp_path, capsys, flags, message):
    write(tmp_path / "dam/articles.jsonl", json_lines(ENGLISH))
    write(tmp_path / "dam/reference.txt", REFERENCE)
    assert evaluate(tmp_path / "dam", tmp_path / "out", *flags.split(), summarizer="elsa") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
