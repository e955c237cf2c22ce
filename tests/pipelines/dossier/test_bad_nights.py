"""A bad night is told from a good one, and never replaces a good timeline with a poorer one."""

import gzip
import json
import os
import shutil

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.dam_story import SAMPLE, chronoglot, needs_apertium
from support.nights import NEWS, Desk, article

DAM = [article("dam", day, number) for day in NEWS["dam"] for number in range(5)]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, "--dates=6", "--strict", "--max-rejected=5%")


def test_a_good_night_leaves_a_status_and_its_figures(desk):
    desk.deliver(5, *DAM[5:10])
    copy, metrics = desk.folder / "status.json", desk.folder / "chronoglot.prom"
    desk.night(5, "--status", copy, "--metrics", metrics)
    assert json.loads(copy.read_text()) == desk.status
    assert (desk.status["status"], desk.codes) == ("ok", [])
    assert desk.status["topics"] == {
        "dam": {"status": "ok", "newest_article": "2031-05-05", "new_articles": 5}
    }
    families = {each.name: each for each in text_string_to_metric_families(metrics.read_text())}
    [new] = families["chronoglot_topic_new_articles"].samples
    assert (new.labels, new.value) == ({"output": "site", "topic": "dam"}, 5)
    states = families["chronoglot_run_status"].samples
    assert [each.labels["status"] for each in states if each.value] == ["ok"]


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz"])
def test_what_a_cut_file_held_is_not_withdrawn(desk, is_dated, ending):
    whole = "".join(json.dumps(each) + "\n" for each in DAM).encode()
    whole = gzip.compress(whole, compresslevel=0) if ending.endswith("gz") else whole
    path = desk.folder / f"2031-05-26.{ending}"
    words = desk.words(26, days=7)
    words[1] = desk.folder / f"{{date}}.{ending}" if is_dated else path
    path.write_bytes(whole)
    assert chronoglot(*words) == 0
    before = desk.lines()
    path.write_bytes(whole[: len(whole) // 5])
    for _ in range(2):
        assert chronoglot(*words) == 3
        assert desk.lines() == before
        assert desk.status["status"] == "degraded"
        assert "damaged-file" in desk.codes
    path.write_bytes(whole)
    assert chronoglot(*words) == 0


def test_the_share_of_rejects_also_holds_for_what_is_new_tonight(desk, capsys):
    desk.deliver(26, *DAM)
    desk.night(26, days=90)
    before = desk.lines()
    desk.deliver(27).write_text("<html><h1>502 Bad Gateway</h1></html>\n")
    desk.night(27, days=90, status=1)
    assert "1 of 1 new records were rejected" in capsys.readouterr().err
    assert desk.lines() == before
    assert (desk.status["status"], desk.states) == ("failed", {"dam": "failed"})
    assert desk.codes == ["too-many-rejected", "run-failed"]


def test_a_dead_feed_is_stale_in_the_status_and_on_its_page(desk, show):
    desk.deliver(26, *DAM)
    desk.night(26)
    desk.night(26, "--today=2031-06-02")
    desk.night(26, "--today=2031-06-02", "--stale-after=6", status=3)
    desk.night(26, "--today=2031-07-05", status=3)
    assert (desk.states, desk.codes) == ({"dam": "stale"}, ["stale"])
    for name in ("index.html", "dam/en/timeline.html"):
        mark = show(desk.output / name).get_by_text("Stale: no new article since May 26, 2031")
        assert mark.is_visible()


def _config(desk):
    topics = "".join(f'[topics.{t}]\ninputs = ["in/{{date}}/{t}.jsonl"]\n' for t in NEWS)
    path = desk.folder / "nightly.toml"
    path.write_text(f'output = "site"\ntarget = "en"\nstrict = true\nmax-rejected = "5%"\n{topics}')
    return "timeline", "--config", path


def test_the_other_topics_go_on_when_one_has_no_file_or_a_bad_one(desk):
    desk.deliver(5, article("dam", 5), name="dam")
    assert chronoglot(*_config(desk), "--today=2031-05-05") == 3
    assert desk.states == {"dam": "ok", "strike": "empty"}
    assert desk.topics == ["dam"]

    desk.deliver(8, article("strike", 8), name="strike")
    desk.deliver(8, name="dam").write_text("<html>502</html>\n")
    assert chronoglot(*_config(desk), "--today=2031-05-08") == 3
    assert desk.states == {"dam": "failed", "strike": "ok"}
    assert (list(desk.lines()), list(desk.lines("strike"))) == ([5], [8])
    assert "Not rebuilt" in (desk.output / "dam/en/timeline.html").read_text()


def test_a_run_that_can_build_no_topic_fails_and_says_so(desk):
    assert chronoglot(*_config(desk), "--today=2031-05-05") == 2
    assert desk.status["status"] == "failed"
    assert desk.codes[-1] == "run-failed"


@needs_apertium
def test_a_translator_that_is_gone_leaves_the_last_timeline(desk, monkeypatch):
    from support.faults import chronoglot as in_a_process

    words = ["timeline", SAMPLE, "--target=en", "--translator=apertium", "--output", desk.output]
    in_a_process(*words)
    before = desk.read("calvessa-fiction/en/timeline.json")
    monkeypatch.setenv("PATH", os.devnull)
    assert not shutil.which("apertium")
    done = in_a_process(*words, "--sentences=1", status=1)
    assert "its translator is gone" in done.stderr
    assert desk.read("calvessa-fiction/en/timeline.json") == before
    assert "translator-failed" in desk.codes


def test_an_emptied_report_or_store_marker_loses_no_topic(desk):
    store = ("--store", desk.folder / "store")
    desk.build([article("dam", 5), article("strike", 5)], *store)
    (desk.output / "run.json").write_text("")
    (desk.folder / "store/chronoglot-store.json").write_text("")
    desk.build([article("dam", 5), article("dam", 8)], *store)
    assert desk.topics == ["dam", "strike"]
    assert 'href="strike/en/timeline.html"' in (desk.output / "index.html").read_text()
    assert not list(desk.output.rglob("*.kept-*"))
