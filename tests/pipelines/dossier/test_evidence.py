"""What earlier nights read stays, and only a later word on it changes it."""

import shutil
import stat
import subprocess
import sys

import pytest
from support.dam_story import run_report
from support.faults import NO_MODELS, Trap, start, unshare, write_articles
from support.nights import NEWS, Desk, article, edit, files_that_hold, line


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, "--dates=6")


def feed(desk, *days, topic="dam"):
    for day in days:
        desk.deliver(day, article(topic, day))
        desk.night(day)


def test_nights_give_the_timeline_of_one_build_though_their_files_are_deleted(desk, tmp_path):
    for day in NEWS["dam"]:
        feed(desk, day)
        desk.file(day).unlink()
    once = Desk(tmp_path / "once", "--dates=6")
    once.build([article("dam", day) for day in NEWS["dam"]])
    assert desk.lines() == {day: [line("dam", day)] for day in NEWS["dam"]}
    assert desk.read("dam/en/timeline.json") == once.read("dam/en/timeline.json")
    assert stat.S_IMODE(desk.dossier.stat().st_mode) == 0o700


def test_a_backfill_only_adds(desk):
    feed(desk, 5, 12)
    desk.deliver(5, article("dam", 5, text="The dam above the town of Orlu held on Monday."))
    desk.deliver(8, article("dam", 8))
    desk.night(8, days=7)
    assert desk.lines() == {day: [line("dam", day)] for day in (5, 8, 12)}
    assert desk.read("dam/en/history.json")["built"]["night"] == "2031-05-12"


def test_inside_the_latest_window_an_article_replaces_or_withdraws_its_old_self(desk):
    feed(desk, 2, 5, 8)
    mended = "The dam above the town of Orlu broke on Monday and flooded two farms."
    desk.deliver(5, article("dam", 5, text=mended))
    desk.deliver(12, article("dam", 12))
    desk.file(2).unlink()
    desk.file(8).unlink()
    desk.night(12, days=8)
    assert desk.lines() == {2: [line("dam", 2)], 5: [mended], 12: [line("dam", 12)]}
    [gone] = desk.read("dam/en/changes.json")["gone"]
    assert (gone["date"], gone["reason"]) == ("2031-05-08", "withdrawn")


def test_plain_inputs_are_exactly_these_articles(desk):
    desk.build([article("dam", 5), article("dam", 8)])
    desk.build([article("dam", 12)])
    assert list(desk.lines()) == [12]


@pytest.mark.parametrize("what", ["dam-8-0", "2031-05-08", "2031-05-06..2031-05-11"])
def test_what_is_forgotten_leaves_no_text_and_no_backfill_brings_it_back(desk, what):
    feed(desk, 5, 8, 12)
    assert files_that_hold(desk.dossier, "two hundred residents")
    desk.change("--forget", what)
    desk.night(8)
    assert list(desk.lines()) == [5, 12]
    assert not files_that_hold(desk.output, "two hundred residents")
    assert not files_that_hold(desk.dossier, "two hundred residents")


def test_a_night_builds_only_the_topics_that_it_touches(desk):
    desk.deliver(5, article("dam", 5), article("strike", 5))
    desk.night(5)
    feed(desk, 8)
    assert run_report(desk.output)["unchanged"] == ["strike/en"]
    desk.night(8, edits=edit("pin", topic="strike", date="2031-05-06", text="Talks fail."))
    assert run_report(desk.output)["unchanged"] == ["dam/en"]
    desk.night(8, "--sentences=1")
    assert run_report(desk.output)["unchanged"] == []


@pytest.mark.parametrize("way_on", ["dossier", "days", "afresh"])
def test_a_lost_dossier_stops_a_build_that_would_drop_days(desk, capsys, way_on):
    feed(desk, 5, 8)
    shutil.move(desk.dossier, moved := desk.folder / "moved")
    desk.deliver(12, article("dam", 12))
    for _ in range(2):
        desk.night(12, status=2)
        said = capsys.readouterr().err
        assert all(each in said for each in ("--dossier", "--days", "8 or more", "--afresh"))
        assert list(desk.lines()) == [5, 8]
    desk.night(12, {"dossier": f"--dossier={moved}", "days": "--days=8"}.get(way_on, "--afresh"))
    assert list(desk.lines()) == ([12] if way_on == "afresh" else [5, 8, 12])
    if way_on == "afresh":
        assert {each["reason"] for each in desk.read("dam/en/changes.json")["gone"]} == {"outside"}


def test_an_output_that_is_deleted_is_published_again_from_the_dossier(desk):
    desk.build([article("strike", 5)])
    feed(desk, 5, 8)
    shutil.rmtree(desk.output)
    feed(desk, 12)
    assert (desk.topics, list(desk.lines())) == (["dam"], [5, 8, 12])
    desk.change("--restore=strike")
    assert desk.topics == ["dam", "strike"]


def test_an_output_with_a_date_in_its_name_keeps_no_dossier(desk):
    desk.deliver(5, article("dam", 5))
    desk.night(5, "--output", desk.folder / "day-{date}")
    assert sorted(each.name for each in desk.folder.iterdir()) == ["day-2031-05-05", "in"]


def test_a_dossier_inside_the_output_is_refused(desk, capsys):
    desk.build([article("dam", 5)], "--dossier", desk.output / "private", status=2)
    assert "neither may lie inside the other" in capsys.readouterr().err


def test_two_builds_at_once_both_count(desk):
    for day in (5, 8):
        desk.deliver(day, article("dam", day))
    pause = Trap(r"os\.(link|rename) .*manifests/", "pause")
    first = start(*desk.words(5, *NO_MODELS), trap=pause)
    second = start(
        *desk.words(8, *NO_MODELS, "--output", desk.folder / "other", "--dossier", desk.dossier)
    )
    while second.process.is_alive() and "Waiting for another run" not in second.said("stderr"):
        second.process.join(0.1)
    pause.resume.set()
    assert (first.wait().status, second.wait().status) == (0, 0)
    desk.change()
    assert list(desk.lines()) == [5, 8]


@pytest.mark.parametrize("place", ["articles", "timelines", "manifests"])
def test_a_disk_that_fills_leaves_the_dossier_whole(desk, place):
    feed(desk, 5)
    desk.deliver(8, article("dam", 8))
    full = Trap(rf"open .*dossier/{place}/.*'w", "full")
    done = start(*desk.words(8), trap=full).wait()
    assert (done.status, "No space left" in done.stderr) == (1, True)
    assert list(desk.lines()) == [5]
    desk.night(8)
    assert list(desk.lines()) == [5, 8]


def test_an_output_whose_parent_is_read_only_is_built_with_no_dossier(tmp_path):
    for name in ("parent/site", "disk"):
        (tmp_path / name).mkdir(parents=True)
    articles = write_articles(tmp_path / "a.jsonl", [article("dam", 5)])
    script = 'mount -o bind,ro parent parent && mount --bind disk parent/site && exec "$@"'
    build = [sys.executable, "-m", "chronoglot.pipelines", "timeline", articles, *NO_MODELS]
    command = [*unshare("--mount"), "sh", "-c", script, "sh", *build, "--output=parent/site"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "disk/dam/en/timeline.json").exists()
    assert not (tmp_path / "parent/site.dossier").exists()
