"""Beam's Flink runner, with workers that share nothing with the launcher but the named paths."""

import pytest
from support.cgs import toy_pairs
from support.faults import (
    FUSION,
    SAMPLE,
    chronoglot,
    report,
    result,
    sample_articles,
    undated,
    write_articles,
)
from support.flink import on_flink

from chronoglot.pipelines.runtime.runners import failure_cause
from chronoglot.schemas.errors import InputError


def test_two_task_managers_give_the_direct_runners_stories_and_events(tmp_path):
    chronoglot("sample", tmp_path / "pile", "--mixed")
    flags = (*FUSION, "--stories=all", "--dates=5")
    chronoglot("timeline", tmp_path / "pile", *flags, "--output", tmp_path / "direct")
    half = write_articles(tmp_path / "half.jsonl", sample_articles()[:20])
    chronoglot("annotate", half, "--output", tmp_path / "half", "--store", tmp_path / "store")

    done = on_flink(
        tmp_path, "timeline", "pile", *flags, "--output=out", "--store=store", cluster=True
    )
    assert done.returncode == 0, done.stderr
    assert result(tmp_path / "out") == result(tmp_path / "direct")
    flink, direct = report(tmp_path / "out"), report(tmp_path / "direct")
    assert flink["stories"]["found"] == 3
    assert flink["counts"] == direct["counts"] | {"reused": 20}
    kept = (
        sorted(p.name for p in tmp_path.glob(f"{n}.dossier/[at]*/*")) for n in ("out", "direct")
    )
    assert next(kept) == next(kept) != []
    assert len(list(tmp_path.glob("workers/127.0.0.?.log"))) == 2
    assert {each.name for each in tmp_path.glob("workers/**/*.parquet")} <= {"pieces.parquet"}

    # What the cluster stored serves a local run.
    places = ("--output", tmp_path / "next", "--store", tmp_path / "store")
    chronoglot("timeline", tmp_path / "pile", *flags, *places)
    assert result(tmp_path / "next") == result(tmp_path / "direct")
    assert "sentences" not in report(tmp_path / "next")["counters"]["embed"]


def test_cgs_gives_the_direct_runners_summaries(tmp_path, checkpoint):
    articles = [{"id": each.article_id, "text": each.text} for each in toy_pairs()]
    path = write_articles(tmp_path / "in.jsonl", articles)
    job = ("summarize", path, "--language=es", "--target=en", "--checkpoint", checkpoint)
    job += ("--translator=apertium",)
    chronoglot(*job, "--output", tmp_path / "direct")

    done = on_flink(tmp_path, *job, "--output=out")
    assert done.returncode == 0, done.stderr
    assert result(tmp_path / "out") == result(tmp_path / "direct")
    assert len(result(tmp_path / "out")["summaries"]) == 100


def test_a_workers_error_is_shown_as_its_cause(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/cache").write_text("a file where workers need a folder")
    done = on_flink(tmp_path, "annotate", SAMPLE, "--output=out", "--store=store")
    assert done.returncode == 2
    *progress, error = undated(done.stderr)
    assert all(line.startswith("Reading the articles") for line in progress), progress
    assert error.startswith(f"chronoglot: error: Cannot write {tmp_path}/store/cache/read/")
    assert error.endswith(": Not a directory")
    assert not (tmp_path / "out/run.json").exists()


@pytest.mark.parametrize(
    ("wrapped", "cause"),
    [
        (
            "java.lang.RuntimeException: Error received: Traceback (most recent call last):\n"
            "  File 'a.py'\nKeyError: 'day'\n\nRuntimeError: KeyError: 'day' [while running 'R']",
            "The job failed: KeyError: 'day'",
        ),
        (
            "failed:\norg.apache.flink.JobException: Recovery is suppressed\n\tat a.b\n"
            "Caused by: java.io.IOException: Insufficient number of network buffers\n\tat c.d",
            "The job failed: IOException: Insufficient number of network buffers",
        ),
        ("no trace\nat all", "The job failed: RuntimeError: no trace at all"),
    ],
)
def test_causes_are_found_in_traces(wrapped, cause):
    assert str(failure_cause(RuntimeError(wrapped))) == cause


def test_bad_input_stays_bad_input_across_processes():
    trace = "OSError: x\n\nchronoglot.schemas.errors.InputError: a.csv: no text [while running 'R']"
    cause = failure_cause(RuntimeError(trace))
    assert (type(cause), str(cause)) == (InputError, "a.csv: no text")
