"""Files that the first release wrote from the sample. Never write them again."""

import datetime as dt
import json
import shutil
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from support.faults import FUSION, SAMPLE, TIMELINE, chronoglot

from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.pipelines.runtime.store import compact_store
from chronoglot.schemas.articles import Document
from chronoglot.schemas.timeline_json import read_timeline, timeline_from_json
from chronoglot.transforms.records import ReadRecords

FILES = Path(__file__).with_name("format-1")
ALERT_DAY = dt.date(2024, 3, 4)
SWELLING = (
    "El suelo de la ladera occidental se ha levantado nueve centímetros en una semana, "
    "según el Observatorio de Calvessa."
)


@pytest.mark.parametrize("compacted", [False, True])
def test_a_job_runs_on_the_store_and_finds_its_last_timeline(tmp_path, compacted):
    store = shutil.copytree(FILES / "store", tmp_path / "store")
    if compacted:
        done = compact_store(str(store))
        assert (done.shards_before, done.rows_dropped) == (5, 0)
    before = read_timeline(store / "latest" / TIMELINE / "timeline.json")
    flags = ("--dates=4", "--sentences=1", "--more=0", "--store", store)
    chronoglot("timeline", SAMPLE, *FUSION, *flags, "--output", tmp_path / "out")
    after = read_timeline(tmp_path / "out" / TIMELINE / "timeline.json")
    changes = json.loads((tmp_path / "out" / TIMELINE / "changes.json").read_text())
    new = {each.date for each in after.entries} - {each.date for each in before.entries}
    assert (len(before.entries), changes["first_run"]) == (3, False)
    assert [each["date"] for each in changes["new"]] == sorted(map(str, new)) != []


def test_records_open():
    def build(pipeline):
        documents = pipeline | ReadRecords(FILES / "documents", Document)
        facts = documents | beam.Map(lambda each: (each.id, each.published.day))
        assert_that(facts, equal_to([("en-01", 4), ("es-01", 5)]))

    assert Runner().run("read", build)["load.out"] == 2


def test_a_timeline_opens():
    path = FILES / "timeline.json"
    [entry] = timeline_from_json(path.read_bytes()).entries
    assert entry.date == ALERT_DAY
    assert [each.article_id for each in entry.sentences] == ["en-01", "en-01"]
    assert entry.more[0].original == SWELLING
