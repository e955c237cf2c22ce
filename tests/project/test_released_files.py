"""What each release wrote must open whole. released/README.md says how the files were made."""

import datetime as dt
import json
import shutil
from pathlib import Path

import apache_beam as beam
import msgspec
import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import (
    ARTICLES,
    SAMPLE,
    chronoglot,
    collect,
    needs_apertium,
    run_report,
    sample_articles,
)
from support.faults import FUSION, NO_MODELS, TIMELINE
from support.results import read_results

from chronoglot.pipelines import BuildTimelines, choose_models
from chronoglot.schemas import ArticleSummary, Document, TimelineRequest, read_timeline
from chronoglot.transforms import ReadRecords

RELEASED = Path(__file__).with_name("released")
FIRST, SECOND = RELEASED / "d19d84e", RELEASED / "a09985f"
SITES = ["d19d84e/site", "a09985f/site", "a09985f/stories-site"]
SHAPE = ("--sentences=1", "--more=1", "--today=2024-04-04")


def as_far_as(stored, found):
    """`found` in plain values, without the fields that were added after `stored` was written."""
    if isinstance(stored, dict):
        return {name: as_far_as(value, found[name]) for name, value in stored.items()}
    if isinstance(stored, list):
        return [as_far_as(*pair) for pair in zip(stored, found, strict=True)]
    return found


def assert_holds(stored, found):
    stored, found = (json.loads(msgspec.json.encode(each)) for each in (stored, found))
    assert stored
    assert as_far_as(stored, found) == stored


def assert_opens_whole(stored, path):
    record = json.loads(stored.read_bytes())
    assert record.pop("format") == 1
    assert_holds(record, read_timeline(path))


def timelines_in(site):
    return {str(path.parent.relative_to(site)) for path in site.glob("*/*/timeline.json")}


def days(folder):
    return [str(entry.date) for entry in read_timeline(folder / "timeline.json").entries]


def changes(folder):
    found = json.loads((folder / "changes.json").read_bytes())
    assert not found["first_run"]
    return {kind: [each["date"] for each in found[kind]] for kind in ("new", "gone")}


def copied(tmp_path, folders):
    """The flags for a build on copies of old folders. `folders` has each by its flag."""
    for flag, folder in folders.items():
        shutil.copytree(RELEASED / folder, tmp_path / flag)
    store = ("--store", tmp_path / "store") * ("store" in folders)
    return ("--output", tmp_path / "output", *store)


@pytest.mark.parametrize(
    "path",
    sorted(RELEASED.rglob("timeline.json")),
    ids=lambda path: str(path.relative_to(RELEASED)),
)
def test_a_timeline_opens_with_every_field(path):
    assert_opens_whole(path, path)


@pytest.mark.parametrize("site", SITES)
def test_a_build_of_another_topic_loses_no_timeline(tmp_path, site):
    old, output = RELEASED / site, tmp_path / "output"
    articles = write(tmp_path / "a.jsonl", json_lines(each | {"topic": "dam"} for each in ARTICLES))
    assert chronoglot("timeline", articles, *NO_MODELS, *copied(tmp_path, {"output": site})) == 0
    assert timelines_in(output) == {*timelines_in(old), "dam/en"} != {"dam/en"}
    for name in timelines_in(old):
        assert_opens_whole(old / name / "timeline.json", output / name / "timeline.json")
        assert f"{name}/timeline.html" in (output / "index.html").read_text("utf-8")
    before, after = (pq.read_table(each / "timelines").to_pylist() for each in (old, output))
    assert_holds(before, [row for row in after if row["topic"] != "dam"])
    assert list(output.rglob("*.kept-*")) == []


@needs_apertium
@pytest.mark.parametrize(
    "folders",
    [
        {"output": "a09985f/site", "store": "a09985f/store"},
        {"output": "a09985f/site"},
    ],
    ids="+".join,
)
def test_the_next_night_keeps_the_days_and_the_edits(tmp_path, folders):
    news = [each for each in sample_articles() if each["id"] in ("en-06", "es-05")]
    inputs = (SECOND / "articles", write(tmp_path / "third.jsonl", json_lines(news)))
    # With no --edits, only the folder's own page can tell what they were.
    flags = (
        *FUSION,
        *SHAPE,
        "--dates=5",
        *("--edits", SECOND / "edits.toml") * ("store" in folders),
    )
    assert chronoglot("timeline", *inputs, *flags, *copied(tmp_path, folders)) == 0
    folder = tmp_path / "output" / TIMELINE
    assert days(folder) == [*days(SECOND / "site" / TIMELINE), "2024-04-02"]
    entries = read_timeline(folder / "timeline.json").entries
    assert [each.sentences[0].edited for each in entries] == ["", "written", "corrected", "", ""]
    assert run_report(tmp_path / "output")["edits"]["unmatched"] == []
    assert changes(folder) == {"new": ["2024-04-02"], "gone": []}


@needs_apertium
def test_the_first_releases_folder_is_built_again_in_place(tmp_path):
    places = copied(tmp_path, {"output": "d19d84e/site"})
    assert chronoglot("timeline", SECOND / "articles", *FUSION, *SHAPE, "--dates=4", *places) == 0
    assert set(days(FIRST / "site" / TIMELINE)) < set(days(tmp_path / "output" / TIMELINE))
    assert list(tmp_path.rglob("*.kept-*")) == []


@needs_apertium
@pytest.mark.parametrize("compacted", [False, True])
def test_a_job_runs_on_the_first_releases_store(tmp_path, compacted):
    places = copied(tmp_path, {"store": "d19d84e/store"})
    if compacted:
        assert chronoglot("compact", tmp_path / "store") == 0
    assert chronoglot("timeline", SAMPLE, *FUSION, *SHAPE, "--dates=4", *places) == 0
    folder = tmp_path / "output" / TIMELINE
    assert len(days(folder)) == 4
    assert json.loads((folder / "changes.json").read_bytes())["first_run"]


@pytest.mark.parametrize("store", ["d19d84e/store", "a09985f/store", "a09985f/stories-store"])
def test_compaction_drops_nothing_from_a_store(tmp_path, capsys, store):
    copy = shutil.copytree(RELEASED / store, tmp_path / "store")
    assert chronoglot("compact", copy) == 0
    said = capsys.readouterr()
    assert (said.out.endswith(" rows kept, 0 dropped.\n"), said.err) == (True, "")
    assert timelines_in(copy / "latest") == timelines_in(RELEASED / store / "latest") != set()


@needs_apertium
@pytest.mark.parametrize(
    "folders",
    [
        {"output": "a09985f/stories-site", "store": "a09985f/stories-store"},
        {"output": "a09985f/stories-site"},
    ],
    ids="+".join,
)
def test_stories_keep_their_ids_and_their_timelines(tmp_path, folders):
    rows = list(map(json.loads, (SECOND / "pile.jsonl").read_bytes().splitlines()))
    # Without its earliest article, a story's id would differ if it were made afresh.
    pile = write(tmp_path / "pile.jsonl", json_lines(each for each in rows if each != rows[0]))
    flags = ("--stories=all", *FUSION, "--dates=2", *copied(tmp_path, folders))
    assert chronoglot("timeline", pile, *flags) == 0
    old, output = SECOND / "stories-site", tmp_path / "output"
    assert timelines_in(output) == timelines_in(old)
    before, after = (
        {row["article_id"]: row["story"] for row in pq.read_table(site / "stories").to_pylist()}
        for site in (old, output)
    )
    assert after | {rows[0]["id"]: before[rows[0]["id"]]} == before


@pytest.mark.parametrize(
    ("folder", "record", "key"),
    [
        ("d19d84e/documents", Document, "id"),
        ("a09985f/documents", Document, "id"),
        ("a09985f/summaries", ArticleSummary, "article_id"),
    ],
)
def test_records_open_with_every_field(tmp_path, folder, record, key):
    found = collect(tmp_path, lambda pipeline: pipeline | ReadRecords(RELEASED / folder, record))
    stored = pq.read_table(RELEASED / folder).sort_by(key).to_pylist()
    assert_holds(stored, sorted(found, key=lambda each: getattr(each, key)))


@needs_apertium
@pytest.mark.parametrize(("release", "day"), [("d19d84e", 4), ("a09985f", 9)])
def test_saved_documents_give_a_timeline(tmp_path, release, day):
    models = choose_models(["en", "es", "fr"], ["en"], translator="apertium")

    def build(pipeline):
        documents = pipeline | ReadRecords(RELEASED / release / "documents", Document)
        requests = [TimelineRequest(target="en", dates=1)]
        return documents | BuildTimelines(requests, models) | beam.Values()

    [timeline] = collect(tmp_path, build)
    [entry] = timeline.entries
    assert entry.date == dt.date(2024, 3, day)
    assert "Orvela" in entry.sentences[0].original


def test_annotate_still_writes_every_column_with_its_type(tmp_path):
    assert chronoglot("annotate", SECOND / "articles", "--output", tmp_path) == 0
    before, after = (pq.read_table(each / "sentences").schema for each in (SECOND, tmp_path))
    assert [after.field(name).type for name in before.names] == before.types


def test_an_evaluations_results_open():
    [result] = read_results(SECOND / "results.parquet")
    assert (result.topic, result.method, result.scores["date"]["f1"]) == ("sample", "fusion", 1)
    assert result.scores["align+m:1"]["rouge1"]["f1"] == pytest.approx(0.485, abs=0.0005)


def test_a_window_that_would_cost_a_released_folder_its_days_stops_the_build(tmp_path, capsys):
    news = [each for each in sample_articles() if each["id"] == "en-06"]
    write(tmp_path / f"{news[0]['date'][:10]}.jsonl", json_lines(news))
    night = (tmp_path / "{date}.jsonl", f"--today={news[0]['date'][:10]}", *NO_MODELS)
    assert chronoglot("timeline", *night, *copied(tmp_path, {"output": "a09985f/site"})) == 2
    assert "--afresh" in capsys.readouterr().err
    assert days(tmp_path / "output" / TIMELINE) == days(SECOND / "site" / TIMELINE)
