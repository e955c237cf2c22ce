"""The mixed sample, sorted and queried as a user would."""

import json
import shutil
from collections import defaultdict

import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import chronoglot, collect, needs_apertium, run_report

from chronoglot.schemas import read_timeline
from chronoglot.transforms import CleanArticles, FindStories, ReadArticles

TIMELINE = ("--target=en", "--translator=apertium", "--dates=3")
VOLCANO, STRIKE, VIOLIN, NONE = range(4)


def story_of(article_id):
    number = int(article_id[3:])
    return (number > 40) + (number > 49) + (number > 57)


@pytest.fixture
def pile(tmp_path):
    assert chronoglot("sample", tmp_path / "pile", "--mixed") == 0
    return tmp_path / "pile"


def sorted_into(output):
    found = defaultdict(list)
    for row in pq.read_table(output / "stories").to_pylist():
        found[row["story"]].append(story_of(row["article_id"]))
    return found, json.loads((output / "stories.json").read_bytes())["stories"]


def test_stories_are_found_across_scripts_and_keep_their_ids(pile, tmp_path):
    rows = list(map(json.loads, (pile / "articles.jsonl").read_text().splitlines()))
    # The earliest articles come last, so an id that is made afresh would differ.
    part = write(tmp_path / "part.jsonl", json_lines(rows[::-1][:-12]))
    assert chronoglot("stories", part, "--output", tmp_path / "first") == 0
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    assert chronoglot("stories", pile, "--output", tmp_path / "second") == 0
    found, stories = sorted_into(tmp_path / "second")
    assert [found[story["id"]] for story in stories] == [[VOLCANO] * 40, [STRIKE] * 9, [VIOLIN] * 8]
    assert found[""] == [NONE] * 2
    assert {s["id"] for s in stories} == {s["id"] for s in sorted_into(tmp_path / "first")[1]}
    strike = stories[STRIKE]
    assert (strike["first_day"], strike["last_day"]) == ("2024-03-06", "2024-04-03")
    assert strike["articles"] == {"en": 4, "de": 1, "es": 1, "fr": 1, "it": 1, "ru": 1}
    assert {"Brennhavn", "strike"} <= set(strike["name"].replace(",", "").split())
    assert strike["name"] in (tmp_path / "second/stories.html").read_text()


def test_the_transform_needs_no_models(pile, tmp_path):
    found = collect(tmp_path, lambda p: p | ReadArticles(pile) | CleanArticles() | FindStories())
    pairs = {(each.topic, story_of(each.id)) for each in found if each.language != "zh"}
    assert sorted(story for _, story in pairs) == [VOLCANO, STRIKE, VIOLIN]
    assert len(dict(pairs)) == 3


@needs_apertium
def test_a_timeline_for_each_of_the_largest(pile, tmp_path):
    assert chronoglot("timeline", pile, "--stories=2", *TIMELINE, "--output", tmp_path / "out") == 0
    stories, index = sorted_into(tmp_path / "out")[1], (tmp_path / "out/index.html").read_text()
    for kind in (VOLCANO, STRIKE):
        timeline = read_timeline(tmp_path / "out" / stories[kind]["id"] / "en/timeline.json")
        assert timeline.title == stories[kind]["name"]
        assert {story_of(s.article_id) for e in timeline.entries for s in e.sentences} == {kind}
    assert [f"{story['id']}/en/timeline.html" in index for story in stories] == [True, True, False]
    assert stories[VIOLIN]["name"] in index


@needs_apertium
def test_a_plain_run_splits_the_pile_and_names_the_files_that_it_cannot_read(pile, tmp_path):
    write(pile / "scan.tiff", "II*")
    assert chronoglot("timeline", pile, *TIMELINE, "--output", tmp_path / "out") == 0
    warnings = " ".join(run_report(tmp_path / "out")["warnings"])
    assert "1 .tiff (scan.tiff)" in warnings
    ids = {story["id"] for story in sorted_into(tmp_path / "out")[1]}
    assert ({each.parts[-2] for each in tmp_path.glob("out/*/en")}, len(ids)) == (ids, 3)
    assert chronoglot("timeline", pile, *TIMELINE, "--topic=all", "--output", tmp_path / "one") == 0
    assert [each.parts[-2] for each in tmp_path.glob("one/*/en")] == ["all"]


@needs_apertium
def test_a_query_keeps_its_story_in_every_language(pile, tmp_path):
    query = ("--query", "port workers strike action")
    assert chronoglot("timeline", pile, *query, *TIMELINE, "--output", tmp_path / "out") == 0
    counts = run_report(tmp_path / "out")["counts"]
    assert (counts["read"], counts["used"], counts["filtered"]) == (59, 9, 50)
    skipped = list(map(json.loads, (tmp_path / "out/skipped.jsonl").read_text().splitlines()))
    assert len({row["position"] for row in skipped if row["kind"] == "filtered"}) == 50
    timeline = read_timeline(tmp_path / "out/port-workers-strike-action/en/timeline.json")
    assert {each.language for each in timeline.coverage} == {"en", "de", "es", "fr", "it", "ru"}


def test_a_query_that_is_absent_names_the_nearest_stories(pile, tmp_path, capsys):
    query = ("--query", "Japan earthquake tsunami")
    assert chronoglot("timeline", pile, *query, *TIMELINE, "--output", tmp_path / "out") == 2
    assert "Mount Orvela" in capsys.readouterr().err.partition("The nearest stories are: ")[2]
