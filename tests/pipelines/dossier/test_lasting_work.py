"""Edits, queries, stories and retirements outlast the build that made them."""

import json
from collections import Counter
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from support.dam_story import chronoglot
from support.nights import NEWS, Desk, article, edit, line

from chronoglot.model.events.assembly import assemble_timeline
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.files import Folder
from chronoglot.schemas.parquet import records_in
from chronoglot.transforms.readers.edits_file import read_edits

DAM = [article("dam", day) for day in NEWS["dam"]]
STRIKE = [article("strike", day) for day in NEWS["strike"]]
EDITS = edit("drop", date="2031-05-02") + edit(
    "correct", original=line("dam", 5), text="The Orlu dam breaks."
)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="module")
def pile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pile")
    assert chronoglot("sample", folder, "--mixed") == 0
    articles = map(json.loads, (folder / "articles.jsonl").read_text("utf-8").splitlines())
    return [each for each in articles if each["language"] == "en"]


def test_edits_stay_until_a_file_replaces_them(desk, capsys):
    desk.build(DAM[:4], "--dates=6", edits=EDITS)
    desk.build(DAM, "--dates=6")
    assert "Keeping the 2 edits" in capsys.readouterr().err
    assert list(desk.lines()) == [5, 8, 12, 19, 26]
    assert desk.lines()[5] == ["The Orlu dam breaks."]
    desk.change(edits="")
    assert desk.lines() == {day: [line("dam", day)] for day in NEWS["dam"]}


def test_the_kept_events_take_an_edit_with_no_pipeline(desk):
    desk.build(DAM, "--dates=6")
    dossier = Dossier(Folder(str(desk.dossier)), "", is_lasting=True)
    [record] = dossier.manifest.timelines
    days = list(records_in(dossier.folder.path(record.events), DaySummary))
    assert all(each.candidates for each in days)
    desk.change(edits=EDITS)
    request = replace(record.request, edits=read_edits(desk.folder / "edits.toml"))
    entries = assemble_timeline(request, "dam", (), days).entries
    assert {e.date.day: [each.text for each in e.sentences] for e in entries} == desk.lines()


def test_each_query_has_its_own_folder_and_title(desk):
    articles = [{**each, "topic": ""} for each in DAM + STRIKE]
    desk.build(articles, "--query=Orlu dam")
    desk.build(articles, "--query=Brenn dockers")
    titles = {topic: desk.read(f"{topic}/en/timeline.json")["title"] for topic in desk.topics}
    assert titles == {"brenn-dockers": "Brenn dockers", "orlu-dam": "Orlu dam"}
    assert desk.lines("orlu-dam")[5] == [line("dam", 5)]
    assert desk.lines("brenn-dockers")[5] == [line("strike", 5)]


def test_a_mixed_pile_is_split_unless_it_is_given_a_topic(desk, pile):
    desk.build(pile)
    stories = desk.read("stories.json")["stories"]
    assert len(stories) > 1
    assert desk.topics == sorted(each["id"] for each in stories)
    whole = Desk(desk.folder / "whole")
    whole.build(pile, "--topic=news")
    assert whole.topics == ["news"]


def test_a_story_that_misses_a_build_keeps_its_id_its_name_and_its_edits(desk, pile):
    def names():
        return {each["id"]: each["name"] for each in desk.read("stories.json")["stories"]}

    desk.build(pile, "--stories=all")
    first, members = names(), pq.read_table(desk.output / "stories").to_pylist()
    homes = {each["article_id"]: each["story"] for each in members}
    [(largest, _)] = Counter(filter(None, homes.values())).most_common(1)
    own = [each for each in pile if homes[each["id"]] == largest]
    others = [each for each in pile if each not in own]
    pin = edit("pin", topic=largest, date="2031-12-24", text="The desk's own line.")
    desk.build(others, "--stories=all", edits=pin)
    assert largest not in names()
    desk.build(others + own[1:], "--stories=all")
    assert names() == first
    assert desk.topics == sorted(first)
    assert desk.lines(largest)[24] == ["The desk's own line."]

    desk.change("--retire", first[largest])
    desk.build(pile, "--stories=all")
    assert desk.topics == sorted(first.keys() - {largest})
    assert largest not in (desk.output / "index.html").read_text()
    desk.change("--restore", largest)
    assert desk.topics == sorted(first)
