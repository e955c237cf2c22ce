"""gs:// paths, against an emulator on loopback."""

import itertools
import signal
import subprocess
import sys
import threading

import pytest
from support.cgs import tiny_checkpoint, toy_pairs
from support.faults import (
    FUSION,
    NO_MODELS,
    SAMPLE,
    TIMELINE,
    chronoglot,
    publish,
    report,
    result,
    sample_articles,
    shown,
    start,
    undated,
    write_articles,
)
from support.gcs import BUCKET, emulator
from support.nights import Desk, article

from chronoglot.pipelines.runtime import publishing
from chronoglot.pipelines.runtime.job import start_job
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.transforms.readers.planning import read_articles

OUT, STORE = f"{BUCKET}/out", f"{BUCKET}/store"
OLD = {"a/timeline.json": "old", "a/changes.json": "old"}
NEW = {"a/timeline.json": "new", "b/timeline.json": "new"}


@pytest.fixture
def cloud(monkeypatch):
    monkeypatch.setattr(publishing, "_GRACE_SECONDS", 0)
    with emulator() as running:
        running.root.write("in/2024-05-01/articles.jsonl", SAMPLE.read_bytes())
        yield running


@pytest.fixture
def fetch(cloud, tmp_path):
    numbers = itertools.count()
    return lambda: cloud.download("out", tmp_path / f"fetched-{next(numbers)}")


def texts(folder):
    return {name: each.decode() for name, each in shown(folder).items() if name != "run.json"}


def test_inputs_output_and_store(cloud, fetch, tmp_path):
    chronoglot("timeline", SAMPLE, *FUSION, "--output", tmp_path / "local")
    dated = (f"{BUCKET}/in/{{date}}/*.jsonl", "--today", "2024-05-02", "--days", "3")
    night = ("timeline", *dated, *FUSION, "--output", OUT, "--store", STORE)
    # The real command, which is told of the emulator by STORAGE_EMULATOR_HOST alone.
    subprocess.run([sys.executable, "-m", "chronoglot.pipelines", *night], check=True)
    assert result(fetch()) == result(tmp_path / "local")
    page = cloud.root.system.info(f"{OUT}/{TIMELINE}/timeline.html")
    assert page["contentType"].partition(";")[0] == "text/html"

    assert "rows kept, 0 dropped" in chronoglot("compact", STORE, "--keep-days", "1").stdout
    chronoglot(*night)
    second = fetch()
    assert result(second) == result(tmp_path / "local")
    assert report(second)["counts"]["reused"] == 40
    assert "sentences" not in report(second)["counters"]["embed"]
    assert '"first_run": false' in (second / TIMELINE / "changes.json").read_text()
    assert not (second / ".chronoglot").exists()


def test_a_second_listing_in_one_process_sees_new_files(cloud):
    assert len(list(read_articles(f"{BUCKET}/in"))) == 40
    cloud.root.write("in/2024-05-01/more.jsonl", b'{"date": "2024-05-01", "text": "It rained."}')
    assert len(list(read_articles(f"{BUCKET}/in"))) == 41


def test_a_checkpoint_is_written_to_a_bucket_and_run_from_it(cloud, fetch, tmp_path):
    # The emulator cannot move objects. Refused outright, gcsfs copies instead of trying again.
    cloud.refuses = lambda request: "/moveTo/" in request
    checkpoint = tiny_checkpoint(f"{BUCKET}/model")
    pairs = toy_pairs()[:10]
    path = write_articles(tmp_path / "in.jsonl", [{"text": each.text} for each in pairs])
    flags = ("--language", "es", "--target", "en", "--checkpoint", checkpoint)
    chronoglot("summarize", path, *flags, "--output", OUT)
    rows = "".join(result(fetch())["summaries"])
    assert sum(each.summary in rows for each in pairs) >= 8


@pytest.mark.parametrize("place", ["store/cache/split/", "/work/intake/", "/new/calvessa"])
def test_a_write_that_fails_in_a_pipeline(cloud, fetch, tmp_path, place):
    half = write_articles(tmp_path / "half.jsonl", sample_articles()[:20])
    flags = (*NO_MODELS, "--output", OUT, "--store", STORE)
    publish(OUT, OLD)
    before = shown(fetch())
    cloud.refuses = lambda request: place in request and not request.startswith("DELETE")
    done = chronoglot("timeline", half, *flags, status=1)
    assert undated(done.stderr)[-1].startswith("chronoglot: error: ")
    assert "Forbidden" in done.stderr.splitlines()[-1]
    assert shown(fetch()) == before


@pytest.mark.parametrize("lasting", [False, True], ids=["one write", "every write from then on"])
def test_a_write_that_fails_while_publishing(cloud, fetch, capsys, lasting):
    for step in itertools.count():
        (cloud.root / "out").remove_all()
        publish(OUT, OLD)
        writes = itertools.count()

        def refuses(_, writes=writes, step=step):
            number = next(writes)
            return number >= step if lasting else number == step

        cloud.refuses = refuses
        status = publish(OUT, NEW)
        del cloud.refuses
        if status == 0:
            break
        [line] = [each for each in capsys.readouterr().err.splitlines() if each.startswith("Can")]
        assert "Quota exceeded" in line
        if lasting:
            with pytest.raises(ZeroDivisionError), start_job("timeline", OUT):
                raise ZeroDivisionError
        assert texts(fetch()) == OLD
    assert step > 10
    assert texts(fetch()) == NEW


def test_the_next_run_undoes_a_kill_while_publishing(cloud, fetch):
    publish(OUT, OLD)
    before = shown(fetch())
    running = start("timeline", SAMPLE, *NO_MODELS, "--output", OUT)

    def kill_at_the_last_file(request):
        if "/o/out/run.json" in request.partition("rewriteTo")[2]:
            running.process.kill()
            return True
        return False

    cloud.refuses = kill_at_the_last_file
    assert running.wait().status == -signal.SIGKILL
    del cloud.refuses
    cut = fetch()
    assert shown(cut)["run.json"] == before["run.json"]
    assert shown(cut) != before
    assert list(cut.glob(".chronoglot/runs/*/journal.json"))
    with pytest.raises(ZeroDivisionError), start_job("timeline", OUT):
        raise ZeroDivisionError
    assert shown(fetch()) == before


def test_a_later_run_takes_the_output_over(cloud, fetch):
    def earlier_run():
        with start_job("timeline", OUT) as job:
            job.staged.write("a/timeline.json", b"earlier")
            assert publish(OUT, NEW) == 0

    with pytest.raises(ChronoglotError, match="a later run has taken this output over"):
        earlier_run()
    assert texts(fetch()) == NEW


def test_a_later_run_lets_a_publication_finish(cloud, fetch, monkeypatch):
    monkeypatch.setattr(publishing, "_GRACE_SECONDS", 60)
    commit, waiting = publishing.Replacement.commit, threading.Event()
    later = threading.Thread(target=publish, args=(OUT, {"c/timeline.json": "later"}))

    def commit_once_the_later_run_waits(replacement):
        if not waiting.is_set():
            later.start()
            assert waiting.wait(60)
        commit(replacement)

    monkeypatch.setattr(publishing.Replacement, "commit", commit_once_the_later_run_waits)
    monkeypatch.setattr(publishing._log, "info", lambda *_: waiting.set())
    assert publish(OUT, NEW) == 0
    later.join()
    assert texts(fetch()) == NEW | {"c/timeline.json": "later"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((SAMPLE, "--output", "gs://absent/out"), "gs://absent/out: there is no such bucket"),
        ((SAMPLE, "--output", OUT, "--store", "gs://absent"), "there is no such bucket"),
        ((SAMPLE, "--output", "gs://"), "gs://: names no bucket"),
        ((f"{BUCKET}/absent", "--output", OUT), "gs://news/absent: no such file or folder"),
    ],
)
def test_a_wrong_address_is_named(cloud, flags, message):
    assert message in chronoglot("timeline", *flags, *NO_MODELS, status=2).stderr


def test_a_dossier_in_a_bucket_keeps_the_nights(cloud, tmp_path):
    desk = Desk(tmp_path, *NO_MODELS, "--dates=2", "--dossier", f"{BUCKET}/dossier")
    for day in (5, 8):
        desk.deliver(day, article("dam", day))
        chronoglot(*desk.words(day))
    assert list(desk.lines()) == [5, 8]
    assert not desk.dossier.exists()
    assert len((cloud.root / "dossier/manifests").files()) == 1
