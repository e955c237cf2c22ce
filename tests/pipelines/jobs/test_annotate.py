import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import chronoglot, may, run_report

from chronoglot.model.dates import check_tagger
from chronoglot.schemas import InputError

ARTICLES = [
    {
        "id": "en",
        "date": "2031-05-06",
        "title": "Dam breaks",
        "text": "The dam broke yesterday, and the mayor will speak on 9 May.\nHome | News | Sport",
    },
    {"id": "pt", "date": "2031-05-13", "text": "A presidente da câmara demitiu-se ontem à noite."},
    {"id": "zh", "text": "大坝于2031年5月5日决堤。调查昨天开始。"},
]
EXPECTED = [
    ("en", 0, "en", may(6), []),
    ("en", 1, "en", may(6), [may(5), may(9)]),
    ("en", 2, "en", may(6), []),
    ("pt", 0, "pt", may(13), [may(12)]),
    ("zh", 0, "zh", None, [may(5)]),
    ("zh", 1, "zh", None, []),
]


def annotated(output):
    table = pq.read_table(output / "sentences").sort_by(
        [("article_id", "ascending"), ("index", "ascending")]
    )
    rows = table.select(["article_id", "index", "language", "published", "dates"]).to_pylist()
    return [tuple(row.values()) for row in rows], table["text"].to_pylist()


def test_every_sentence_is_written_with_its_days(tmp_path):
    source = write(tmp_path / "a.jsonl", json_lines(ARTICLES))
    assert chronoglot("annotate", source, "--output", tmp_path / "out") == 0
    rows, texts = annotated(tmp_path / "out")
    assert rows == EXPECTED
    assert (texts[0], texts[2], texts[5]) == ("Dam breaks", "Home | News | Sport", "调查昨天开始。")
    assert run_report(tmp_path / "out")["warnings"] == []


def test_heideltime_runs_in_a_worker_and_loses_no_article_in_another_language(tmp_path):
    try:
        check_tagger("heideltime")
    except InputError as error:
        pytest.skip(str(error))
    # Only HeidelTime knows this feast.
    feast = {"id": "en2", "date": "2031-11-02", "text": "The new dam was opened on Halloween."}
    source = write(tmp_path / "a.jsonl", json_lines([*ARTICLES[:2], feast]))
    call = ["annotate", source, "--output", tmp_path / "out", "--tagger", "heideltime"]
    command = [sys.executable, "-m", "chronoglot.pipelines", *call]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows, _ = annotated(tmp_path / "out")
    assert [str(day) for day in rows.pop(3)[4]] == ["2031-10-31"]
    assert rows == EXPECTED[:4]
    assert "Warning: The heideltime tagger does not read pt." in done.stderr
    assert run_report(tmp_path / "out")["models"]["tagger"]["name"] == "heideltime"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "out"]
