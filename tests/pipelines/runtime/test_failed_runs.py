"""Whole runs that are killed, starved of disk or retried."""

import shutil
import signal

import pytest
from support.faults import (
    FUSION,
    NO_MODELS,
    SAMPLE,
    Trap,
    chronoglot,
    report,
    result,
    sample_articles,
    shown,
    small_disk,
    undated,
    write_articles,
)

TWO_WORKERS = ("--direct_num_workers=2", "--direct_running_mode=multi_processing")


def run(folder, *flags, articles=SAMPLE, **options):
    places = ("--output", folder / "out", "--store", folder / "store")
    return chronoglot("timeline", articles, *NO_MODELS, *places, *flags, **options)


def error_lines(done):
    return done.stderr[done.stderr.index("chronoglot: error: ") :].splitlines()


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Last night's output and store, from half of the articles, and tonight's right result."""
    folder = tmp_path_factory.mktemp("nights")
    run(folder / "last", articles=write_articles(folder / "half.jsonl", sample_articles()[:20]))
    chronoglot("timeline", SAMPLE, *NO_MODELS, "--output", folder / "tonight")
    assert result(folder / "tonight") != result(folder / "last/out")
    return folder / "last", result(folder / "tonight")


@pytest.mark.parametrize(
    ("moment", "published"),
    [
        (r"os\.rename .*/store/cache/split/\w+/\w+\.parquet", False),
        (r"os\.rename .*/work/intake/", False),
        (r"os\.rename .*/new/.*timeline\.html", False),
        (r"os\.symlink .*/timeline\.json", False),
        (r"os\.rename \('[^']*/new/[^']*timeline\.txt'", True),
        (r"os\.rename .*/status\.json", True),
    ],
    ids=["storing", "intake", "rendering", "before the switch", "after the switch", "at the end"],
)
def test_a_kill_leaves_a_whole_result_and_a_rerun_is_right(nights, tmp_path, moment, published):
    last, tonight = nights
    folder = shutil.copytree(last, tmp_path / "night")
    run(folder, trap=Trap(moment), status=-signal.SIGKILL)
    if published:
        assert result(folder / "out") == tonight
    else:
        assert shown(folder / "out") == shown(last / "out")
    run(folder)
    assert result(folder / "out") == tonight
    assert not any(path.is_file() for path in (folder / "out/.chronoglot/runs").rglob("*"))


@pytest.mark.parametrize("moment", [r"os\.rename .*/work/", r"os\.symlink .*/timeline\.json"])
def test_sigterm_cleans_up(nights, tmp_path, moment):
    folder = shutil.copytree(nights[0], tmp_path / "night")
    done = run(folder, trap=Trap(moment, signal.SIGTERM), status=130)
    assert error_lines(done) == ["chronoglot: error: interrupted"]
    assert shown(folder / "out") == shown(nights[0] / "out")
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert not list((folder / "out/.chronoglot/runs").iterdir())


def test_a_full_disk(nights, tmp_path):
    last, tonight = nights
    with small_disk(tmp_path, 2_000_000) as disk:
        folder = shutil.copytree(last, disk / "night")
        for room in (0, 20_000, 45_000, 70_000):
            (disk / "ballast").write_bytes(b"")
            (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - room))
            [line] = error_lines(run(folder, status=1))
            assert "No space left on device" in line
            assert shown(folder / "out") == shown(last / "out")
        (disk / "ballast").unlink()
        assert "damaged" not in run(folder).stderr
        assert result(folder / "out") == tonight


def test_too_many_rejected_records_fail_the_run(nights, tmp_path):
    folder = shutil.copytree(nights[0], tmp_path / "night")
    path = write_articles(tmp_path / "in.jsonl", sample_articles() + [{"text": "Undated."}] * 10)
    done = run(folder, "--max-rejected", "19%", articles=path, status=1)
    assert "10 of 50 records were rejected" in error_lines(done)[0]
    assert shown(folder / "out") == shown(nights[0] / "out")
    run(folder, "--max-rejected", "0.2", articles=path)
    assert report(folder / "out")["counts"]["rejected"] == 10


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    output = tmp_path_factory.mktemp("plain")
    return output, chronoglot("timeline", SAMPLE, *FUSION, "--output", output)


def test_logs_are_plain_with_no_terminal(plain):
    said = plain[1].stderr + plain[1].stdout
    assert "Using 40 articles in de, en, es, fr, it\n" in said
    assert "\x1b" not in said
    assert "\r" not in said


def test_every_bundle_may_run_twice(plain, tmp_path):
    places = ("--output", tmp_path / "out", "--store", tmp_path / "store")
    chronoglot("timeline", SAMPLE, *FUSION, *places, "--direct_runner_bundle_repeat=1")
    assert result(tmp_path / "out") == result(plain[0])
    # The second try finds the first one's work in the store.
    assert report(tmp_path / "out")["counts"] == report(plain[0])["counts"] | {"reused": 40}


def test_worker_processes_give_the_same_result_and_say_no_more(plain, tmp_path):
    done = chronoglot("timeline", SAMPLE, *FUSION, "--output", tmp_path, *TWO_WORKERS)
    assert result(tmp_path) == result(plain[0])
    # A slow machine adds lines of progress, which end in a bracket.
    said = [
        {line for line in undated(each.stderr) if line[-1:] != ")"} for each in (done, plain[1])
    ]
    assert said[0] == said[1]
