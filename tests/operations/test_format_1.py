"""Files that the first release wrote from two sample articles. Never write them again."""

import datetime as dt
import shutil
from pathlib import Path

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.testing.util import assert_that, equal_to

from chronoglot.pipelines.runners import Runner
from chronoglot.pipelines.stores import compact_store
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.articles import Document
from chronoglot.schemas.exports import timeline_from_json
from chronoglot.schemas.stores import StoredDocument, StoredVector
from chronoglot.transforms.files import read_table
from chronoglot.transforms.parquet import ReadRecords
from chronoglot.transforms.store import Memo

FILES = Path(__file__).with_name("format-1")
ALERT_DAY = dt.date(2024, 3, 4)
SWELLING = (
    "El suelo de la ladera occidental se ha levantado nueve centímetros en una semana, "
    "según el Observatorio de Calvessa."
)


@pytest.mark.parametrize("compacted", [False, True])
def test_the_store_opens(tmp_path, compacted):
    store = shutil.copytree(FILES / "store", tmp_path / "store")
    if compacted:
        assert compact_store(str(store)).rows_dropped == 0
    [shard] = store.glob("sentences/*/*.parquet")
    rows = from_table(read_table(str(shard)), StoredDocument, str(shard))
    [spanish] = [row.document for row in rows if row.document.id == "es-01"]
    assert (len(rows), len(spanish.sentences)) == (2, 5)
    assert spanish.sentences[1].days == (ALERT_DAY,)

    def stored(kind, row):
        [folder] = (store / kind).iterdir()
        return Memo("test", str(folder), row).get([SWELLING], compute=None)[0]

    vector = np.frombuffer(stored("embeddings", StoredVector), "<f4")
    assert (len(vector), round(float(vector @ vector), 3)) == (384, 1)


def test_records_open():
    def build(pipeline):
        documents = pipeline | ReadRecords(FILES / "documents", Document)
        facts = documents | beam.Map(lambda each: (each.id, each.published.day))
        assert_that(facts, equal_to([("en-01", 4), ("es-01", 5)]))

    assert Runner().run("read", build)["load.out"] == 2


def test_a_timeline_opens():
    path = FILES / "store/latest/calvessa-fiction/en/timeline.json"
    [entry] = timeline_from_json(path.read_bytes()).entries
    assert entry.date == ALERT_DAY
    assert [each.article_id for each in entry.sentences] == ["en-01", "en-01"]
    assert entry.more[0].original == SWELLING
