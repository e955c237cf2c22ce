"""A run with a store gives what a run from scratch gives, and does only the new work."""

import json
import shutil

import pytest
from support.faults import (
    FUSION,
    SAMPLE,
    TIMELINE,
    Trap,
    chronoglot,
    report,
    result,
    sample_articles,
    shown,
    start,
    write_articles,
)


def night(folder, *flags, articles=SAMPLE, output="out"):
    store = ("--store", folder / "store")
    return ("timeline", articles, *FUSION, *store, "--output", folder / output, *flags)


def from_scratch(folder, *flags, articles=SAMPLE):
    chronoglot("timeline", articles, *FUSION, "--output", folder / "scratch", *flags)
    return result(folder / "scratch")


def computed(output, stage):
    return report(output)["counters"].get(stage, {}).get("sentences", 0)


def changes(output):
    return json.loads((output / TIMELINE / "changes.json").read_text())


def entries(output):
    days = json.loads((output / TIMELINE / "timeline.json").read_text())["entries"]
    return {day["date"]: sorted(each["text"] for each in day["sentences"]) for day in days}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-night")
    chronoglot(*night(folder))
    return folder


@pytest.fixture
def folder(first, tmp_path):
    """With no dossier, which would spare the store its work."""
    return shutil.copytree(
        first, tmp_path / "next-night", ignore=shutil.ignore_patterns("*.dossier")
    )


def test_the_first_night_does_everything(first):
    assert report(first / "out")["counts"]["reused"] == 0
    assert computed(first / "out", "embed") > 0
    assert computed(first / "out", "translate") > 0
    assert changes(first / "out")["first_run"]


def test_an_unchanged_night_computes_nothing(first, folder):
    chronoglot(*night(folder, output="elsewhere"))
    output = folder / "elsewhere"
    assert result(output) == result(first / "out")
    assert report(output)["counts"]["reused"] == 40
    assert report(output)["counters"].get("tag", {}).get("in", 0) == 0
    assert (computed(output, "embed"), computed(output, "translate")) == (0, 0)
    assert report(output)["counters"].get("split", {}).get("in", 0) == 0


def test_added_edited_and_removed_articles(first, folder):
    articles = [each for each in sample_articles() if each["date"] > "2024-03-08"]
    edited = [each for each in articles if "Calvessa" in each["text"] and each["language"] == "en"]
    for article in edited:
        article["text"] = article["text"].replace("Calvessa", "Calvessa Island")
    untouched = [each for each in articles if each not in edited]
    untouched[0]["date"] = "2024-03-30"
    untouched[1] |= {"id": "renamed", "url": "https://example.org/moved"}
    added = [
        {"date": "2024-06-03", "language": "en", "topic": "calvessa-fiction", "text": text}
        for text in (
            f"The {who} of Calvessa reopened the road to Mount Orvela on Monday, 3 June 2024."
            for who in ("governor", "council", "engineers", "army", "police", "mayor")
        )
    ]
    path = write_articles(folder / "articles.jsonl", [*added, *articles])
    chronoglot(*night(folder, articles=path))
    output = folder / "out"

    assert result(output) == from_scratch(folder, articles=path)
    assert report(output)["counts"]["reused"] == len(untouched) - 1
    assert 0 < computed(output, "embed") < computed(folder / "scratch", "embed")

    before, after = entries(first / "out"), entries(output)
    expected = {
        "new": sorted(after.keys() - before.keys()),
        "changed": sorted(day for day in after.keys() & before.keys() if after[day] != before[day]),
        "gone": sorted(before.keys() - after.keys()),
    }
    assert all(expected.values())
    assert {key: [each["date"] for each in changes(output)[key]] for key in expected} == expected
    page = (output / TIMELINE / "timeline.html").read_text()
    assert page.count('class="badge change"') == len(expected["new"] + expected["changed"])


def test_changed_settings(folder):
    flags = ("--target", "es", "--dates", "5", "--sentences", "3", "--query", "lava")
    chronoglot(*night(folder, *flags, output="spanish"))
    assert result(folder / "spanish") == from_scratch(folder, *flags)
    assert report(folder / "spanish")["counts"]["reused"] == 40


def test_damaged_shards_are_redone_and_compacted_away(first, folder):
    def shard(kind):
        return min((folder / "store/cache" / kind).glob("*/*.parquet"))

    content = bytearray(shard("embed").read_bytes())
    content[len(content) // 2] ^= 1
    shard("embed").write_bytes(content)
    shard("translate").write_bytes(b"")
    for kind in ("read", "excerpt", "split", "tag"):
        shard(kind).write_bytes(shard(kind).read_bytes()[:-20])
    (shard("split").parent / "mine.parquet").write_text("not a shard")

    done = chronoglot(*night(folder))
    assert "The store has damaged shards" in done.stderr
    assert result(folder / "out") == result(first / "out")
    assert report(folder / "out")["counts"]["reused"] == 0
    chronoglot("compact", folder / "store")
    assert "damaged" not in chronoglot(*night(folder, output="next")).stderr
    assert computed(folder / "next", "embed") == 0


def test_shards_may_vanish_under_a_running_job(first, folder):
    pause = Trap(r"open .*/cache/embed/\w+/\w+\.parquet'", "pause")
    running = start(*night(folder), trap=pause)
    for log in folder.glob("store/cache/embed/*/*.parquet"):
        log.unlink()
    chronoglot("compact", folder / "store", "--keep-days", "0")
    pause.resume.set()
    assert running.wait().status == 0, running.stderr
    assert "damaged" not in running.stderr
    assert computed(folder / "out", "embed") > 0
    assert result(folder / "out") == result(first / "out")


def test_two_runs_and_a_compaction_on_one_store(first, tmp_path):
    pause = Trap(r"os\.rename .*/cache/embed/", "pause")
    slow = start(*night(tmp_path, output="slow"), trap=pause)
    quick = start(*night(tmp_path, output="quick"))
    chronoglot("compact", tmp_path / "store")
    pause.resume.set()
    assert (slow.wait().status, quick.wait().status) == (0, 0)
    chronoglot(*night(tmp_path))
    for output in ("slow", "quick", "out"):
        assert result(tmp_path / output) == result(first / "out")
    assert report(tmp_path / "out")["counts"]["reused"] == 40
    assert computed(tmp_path / "out", "embed") == 0


def test_a_newer_store_is_left_alone(folder):
    (folder / "store/chronoglot-store.json").write_text('{"format": 2}')
    before, message = shown(folder / "store"), "a store of format 2 is newer"
    assert message in chronoglot(*night(folder), status=2).stderr
    assert message in chronoglot("compact", folder / "store", status=2).stderr
    assert shown(folder / "store") == before
