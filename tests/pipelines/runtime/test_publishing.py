"""Publishing into a local folder, cut short at every step."""

import itertools
import json
import shutil
import signal
import time

import pytest
from support.faults import CHANGES_TO_FILES, Child, Trap, publish, report, shown
from support.logged import logged

from chronoglot.pipelines.runtime.job import start_job
from chronoglot.schemas.errors import InputError

OLD = {"a/en/timeline.json": "old", "a/en/changes.json": "old", "index.html": "old"}
NEW = {"a/en/timeline.json": "new", "b/en/timeline.json": "new", "index.html": "new"}
MINE = {"a/en/notes.txt": "mine"}


def texts(output):
    return {name: each.decode() for name, each in shown(output).items() if name != "run.json"}


def whole_run(output):
    """The one run that the folder shows, by its run.json."""
    contents = report(output)["settings"]["contents"]
    assert texts(output) == contents | MINE
    return contents


def give_up(output):
    with pytest.raises(ZeroDivisionError), start_job("timeline", output):
        raise ZeroDivisionError


def leftovers(output):
    hidden = [path for path in (output / ".chronoglot/runs").rglob("*") if path.is_file()]
    return hidden + [path for path in output.rglob("*") if path.is_symlink()]


@pytest.fixture
def last_night(tmp_path):
    output = tmp_path / "last-night"
    publish(output, OLD)
    (output / "a/en/notes.txt").write_text("mine")
    return output


def cut_at_every_step(last_night, pattern, action, links=True):
    for step in itertools.count(1):
        output = shutil.copytree(last_night, last_night.with_name(f"cut-{step}"))
        trap = Trap(rf"(?=.*cut-{step})({pattern})", action, step)
        child = Child(publish, output, NEW, "timeline", links, trap=trap).wait()
        if child.status == 0:
            assert whole_run(output) == NEW
            return
        yield child, output


def test_a_kill_at_any_step_shows_one_whole_run(last_night):
    seen = []
    for child, output in cut_at_every_step(last_night, CHANGES_TO_FILES, signal.SIGKILL):
        assert child.status == -signal.SIGKILL
        moved = output.rename(output.with_name(f"moved-{len(seen)}"))
        seen.append(whole_run(moved))
        give_up(moved)
        assert whole_run(moved) == seen[-1]
        assert not leftovers(moved)
        publish(moved, NEW)
        assert whole_run(moved) == NEW
    assert [contents for contents, _ in itertools.groupby(seen)] == [OLD, NEW]


def test_with_no_links_the_next_run_undoes_a_kill(last_night):
    mixed = 0
    for _, output in cut_at_every_step(last_night, r"os\.rename", signal.SIGKILL, links=False):
        mixed += texts(output) != OLD | MINE
        give_up(output)
        assert whole_run(output) == OLD
    assert mixed


def test_a_disk_that_fills_at_any_step_changes_nothing(last_night):
    failures = list(cut_at_every_step(last_night, r"os\.(link|symlink) |open .*'w'", "full"))
    assert len(failures) >= 5
    for child, output in failures:
        assert child.stderr.startswith(f"Cannot write {output}")
        assert child.stderr.endswith(": No space left on device\n")
        assert shown(output) == shown(last_night)
        assert not leftovers(output)
        assert not (output / "b").exists()


def test_a_second_run_waits_for_the_first(last_night):
    pause = Trap(r"os\.symlink", "pause", 3)
    first = Child(publish, last_night, NEW, trap=pause)
    second = Child(logged, publish, last_night, NEW | {"index.html": "second"})
    deadline = time.monotonic() + 120
    while "Waiting for another run to finish" not in second.said("stderr"):
        assert second.process.is_alive(), "it did not wait"
        assert time.monotonic() < deadline
        time.sleep(0.05)
    second.process.join(1)
    assert second.process.is_alive()
    assert whole_run(last_night) == OLD
    pause.resume.set()
    assert (first.wait().status, second.wait().status) == (0, 0)
    assert whole_run(last_night)["index.html"] == "second"


def test_a_foreign_file_in_the_way_is_kept(tmp_path):
    (tmp_path / "index.html").write_text("my page")
    (tmp_path / "data.csv").write_text("my data")
    (tmp_path / "run.json").write_text('{"files": ["data.csv"]}')
    for _ in range(2):
        publish(tmp_path, NEW)
    others = {name: text for name, text in texts(tmp_path).items() if name not in NEW}
    kept = {name.partition(".kept-")[0]: text for name, text in others.items()}
    assert kept["index.html"] == "my page"
    assert kept["data.csv"] == "my data"
    assert kept["run.json"] == '{"files": ["data.csv"]}'
    assert len(texts(tmp_path)) == len(NEW) + 3


def test_other_languages_and_commands_keep_their_results(tmp_path):
    publish(tmp_path, {"report.md": "scores"}, "evaluate")
    publish(tmp_path, {"a/en/timeline.json": "English"})
    publish(tmp_path, {"a/fr/timeline.json": "French"}, "annotate")
    assert sorted(texts(tmp_path).values()) == ["English", "French", "scores"]


def test_a_file_list_cannot_reach_outside(last_night):
    outside = last_night.parent / "outside.txt"
    outside.write_text("mine")
    listed = ["../outside.txt", "a/en/../../../outside.txt", str(outside), *OLD, "run.json"]
    (last_night / "run.json").write_text(json.dumps(report(last_night) | {"files": listed}))
    publish(last_night, NEW)
    assert outside.exists()
    assert report(last_night)["files"] == sorted([*NEW, "run.json"])


def test_a_folder_linked_from_elsewhere_is_published_into(last_night):
    elsewhere = last_night.parent / "far/away"
    elsewhere.parent.mkdir()
    (last_night / "a").rename(elsewhere)
    (last_night / "a").symlink_to(elsewhere)
    settling = Trap(r"os\.rename \('[^']*/new/a/en/timeline.json', ")
    Child(publish, last_night, NEW, trap=settling).wait()
    assert (elsewhere / "en/timeline.json").is_symlink()
    assert (elsewhere / "en/timeline.json").read_text() == "new"


@pytest.mark.parametrize(
    ("obstacle", "message"),
    [("b", "b/en/timeline.json: Not a directory"), ("b/en/timeline.json/x", "is in the way")],
)
def test_an_obstacle_is_named(last_night, capsys, obstacle, message):
    (last_night / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (last_night / obstacle).write_text("mine")
    before = shown(last_night)
    assert publish(last_night, NEW) == 1
    assert message in capsys.readouterr().err
    assert shown(last_night) == before


def test_a_newer_result_is_not_replaced(last_night):
    (last_night / "run.json").write_text(json.dumps(report(last_night) | {"format": 2}))
    refusal = pytest.raises(InputError, match=r"run\.json: format 2 is newer")
    with refusal, start_job("timeline", last_night):
        pass


def test_what_a_failed_bundle_left_is_not_published(tmp_path):
    litter = {"a.json.0123abcd.unfinished": "", f"rows/.{'0' * 32}.unfinished": ""}
    publish(tmp_path, NEW | litter)
    assert texts(tmp_path) == NEW
