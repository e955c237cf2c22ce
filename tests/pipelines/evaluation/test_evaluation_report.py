import datetime as dt
import itertools
import re

import pyarrow.parquet as pq
import pytest
from support.results import read_results

from chronoglot.model.metrics.enrichment import date_enrichment
from chronoglot.model.metrics.significance import randomization_test
from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.evaluation.report import write_report
from chronoglot.pipelines.evaluation.results import results_parquet
from chronoglot.pipelines.evaluation.survey import PublicationDay
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.scores import Result
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Coverage

ONE, TWO, THREE = (dt.date(2030, 5, day) for day in (1, 2, 3))
REFERENCE = {ONE: ["cede presa"], TWO: ["dimite alcalde"]}
TOPICS = ("dam", "flood", "storm")
DAYS = {"es": {ONE: 3}, "fr": {ONE: 5, TWO: 1}}
SYSTEMS = {
    ("single", "elsa"): {ONE: ["nada"]},
    ("single", "submodular"): {ONE: ["cede presa"]},
    ("single", "textrank-bm25"): {ONE: ["cede presa"]},
    ("early", "submodular"): REFERENCE,
    ("early", "textrank-bm25"): REFERENCE,
    ("fusion", "a|<b>"): {TWO: ["dimite alcalde"]},
}


def results(days=DAYS, systems=SYSTEMS):
    published = {language: set(own) for language, own in days.items()}
    return [
        Result(
            topic=topic,
            reference=topic,
            target="es",
            method=method,
            summarizer=summarizer,
            ranker="in-degree",
            scores=score_timeline(
                predicted, [REFERENCE], "es", "classic", published, measures=["rouge1", "rouge2"]
            ),
        )
        for ((method, summarizer), predicted), topic in itertools.product(systems.items(), TOPICS)
    ]


def tasks():
    request = TimelineRequest(target="es", dates=2, sentences=1, start=ONE, end=TWO)
    return [Task(topic, "es", topic, REFERENCE, (), request) for topic in TOPICS]


def report(folder, cells, days=DAYS, notes=()):
    published = [
        PublicationDay(topic, Coverage(day, language, 1), sentences, "")
        for topic, language in itertools.product(TOPICS, days)
        for day, sentences in days[language].items()
    ]
    write_report(cells, tasks(), published, Folder(str(folder)), notes, "floods")
    return (folder / "report.md").read_text("utf-8")


def test_randomization_is_exact_on_few_pairs():
    # Of the sums ±1 ±2 ±3, two reach 6 and four reach 4.
    assert randomization_test([1, 2, 3], [0, 0, 0]) == 2 / 8
    assert randomization_test([1, 0, 0], [0, 2, 3]) == 4 / 8
    assert randomization_test([0.1, 0.2], [0.1, 0.2]) == 1


def test_randomization_on_many_pairs_is_close_to_the_sign_test_and_repeatable():
    wins = [1.0] * 15 + [-1.0] * 5
    p = randomization_test(wins, [0] * 20)
    assert p == pytest.approx(2 * 21_700 / 2**20, abs=0.005)
    assert p == randomization_test([0] * 20, wins[::-1])


def test_date_enrichment_by_hand():
    own, other = {ONE: 6}, {ONE: 9, TWO: 2, dt.date(2030, 6, 1): 50}
    assert date_enrichment([ONE, TWO, THREE], own, other) == 1 / 3
    assert date_enrichment([ONE, TWO, THREE], own, other, weighted=True) == 2 / 8
    assert date_enrichment([THREE], own, other, weighted=True) == 0


def test_the_report_has_the_papers_tables_and_figures(tmp_path):
    text = report(tmp_path, results(), notes=["A note."])
    for expected in [
        "A note.",
        "### Target: Spanish",
        "| single | submodular | in-degree | 3 | 0.6667 | 0.6667 | 0.5000 | 0.6667 | 0.6667 |",
        "| early | submodular | in-degree | 3 | **1.0000** |",
        r"| fusion | a\|\<b\> |",
        # ELSA ran with one method only, which leaves 3 references by 2 summarizers: p = 2 / 2⁶.
        "| single | early | submodular, textrank-bm25 | 6 | -0.3333 | **0.0312** |",
        " | 3 | +0.3333 | 0.2500 |",
        "| Spanish | Tie: early (submodular, in-degree); early (textrank-bm25, in-degree) | ",
        "| Spanish | single | ",
        "| Spanish | early | submodular | in-degree" + " | 1.0000" * 8,
    ]:
        assert expected in text
    pictures = re.findall(r"!\[.*\]\((.*)\)", text)
    assert pictures == ["enrichment.png", "enrichment-weighted.png", "fcl.png", "ecl.png"]
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in pictures)
    stored = read_results(tmp_path / "results.parquet")
    assert stored == sorted(results(), key=lambda result: result.labels)


@pytest.mark.parametrize(
    ("grid", "shared"),
    [
        ("single/elsa single/corerank early/elsa fusion/fusion", "elsa"),
        ("single/elsa fusion/fusion", "none"),
        ("single/elsa single/corerank", "none"),
        ("single/elsa early/elsa late-skip/submodular late-translate/submodular", "none"),
    ],
)
def test_only_summarizers_that_methods_share_are_listed_as_shared(tmp_path, grid, shared):
    systems = {tuple(each.split("/")): REFERENCE for each in grid.split()}
    assert f"Shared: {shared}.\n" in report(tmp_path, results(systems=systems))


def test_a_one_language_report_has_no_cross_lingual_parts_and_ignores_order(tmp_path):
    days = {"es": DAYS["es"]}
    forward = report(tmp_path, results(days), days)
    assert forward == report(tmp_path, results(days)[::-1], days)
    assert re.findall("^## .*", forward, re.M) == [
        "## Scores (Tables III to VI)",
        "## Significance",
    ]


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({"chronoglot.format": "2"}, "format 2 are newer"), ({}, "not a table of evaluation results")],
)
def test_other_tables_are_refused(tmp_path, metadata, message):
    path = tmp_path / "results.parquet"
    path.write_bytes(results_parquet(results()[:1]))
    pq.write_table(pq.read_table(path).replace_schema_metadata(metadata), path)
    with pytest.raises(InputError, match=message):
        read_results(path)
