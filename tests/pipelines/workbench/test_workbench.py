"""The workbench beside builds, files and restarts."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.gcs import BUCKET, emulator
from support.nights import Desk, article, edit, files_that_hold, line
from support.workbench import ARTICLES, retold

from chronoglot.pipelines.dossier.between_builds import publish_exact_edits
from chronoglot.pipelines.runtime.publishing import Publication
from chronoglot.pipelines.workbench.actions import ACTIONS
from chronoglot.schemas import InputError, read_timeline
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.timeline_json import read_saved_text
from chronoglot.transforms.readers.edits_file import edits_toml

RELEASED = Path(__file__).parents[2] / "project/released"


def published(desk):
    return read_timeline(desk.output / "dam/en/timeline.json")


def act_at_random(editor, chance):
    copy, name = editor.copy, chance.choice([*ACTIONS, *["add", "restore-day"] * 3, "undo", "redo"])
    fields = {"text": f"Wording {chance.random()}.", "day": chance.choice([4, 5, 12, 19])}
    if name in ("undo", "redo") and not (copy.trail.done if name == "undo" else copy.trail.undone):
        return ""
    if name == "add":
        day = chance.choice(copy.built.entries).date
        # Those that the build has written need no model.
        offers = [o for event in editor.workbench.evidence.events_on(copy, day) for o in event]
        ready = [each.line.id for each in offers if not each.unwritten]
        own = [each.key for each in copy.lines if each.day == day]
        fields |= {"day": day.day, "offer": chance.choice(ready), "line": chance.choice(["", *own])}
    elif copy.lines:
        fields["line"] = chance.choice(copy.lines).key
    try:
        done = editor.do(name, **fields)
    except InputError:
        return ""
    before, after = ({(e.day, e.sentence.original) for e in c.lines} for c in (copy, editor.copy))
    named = {(e.day, e.sentence.original) for e in copy.lines if e.key == fields.get("line")}
    if name in ("first", "check", "uncheck", "pin-day", "unpin-day", "key", "unkey", "title"):
        assert after == before
    elif name in ("drop", "move", "correct", "write", "add"):
        # Adding a sentence that stands on another day moves it.
        others = {
            each for each in before - after - named if each[1] not in dict(map(reversed, after))
        }
        assert (others, len(after - before) <= (name != "drop")) == (set(), True)
    return done


@pytest.mark.parametrize("seed", range(2))
def test_the_screen_the_site_the_next_build_and_a_fresh_one_agree(site, serve, tmp_path, seed):
    chance = random.Random(seed)
    with serve(site.output) as editor:
        assert sum(bool(act_at_random(editor, chance)) for _ in range(60)) > 25
        seen, exported = editor.copy.timeline, edits_toml(editor.workbench.edits).decode()
    assert seen.entries
    assert published(site) == seen
    # A copy makes the topic go through the pipeline again, and is no news.
    site.build([*ARTICLES, article("dam", 5, id="later copy")])
    assert (published(site), site.codes) == (seen, [])
    fresh = Desk(tmp_path / "fresh", *site.flags)
    fresh.build(ARTICLES, edits=exported)
    assert replace(published(fresh), edits=seen.edits) == seen


def test_undoing_everything_gives_the_build_back(site, serve):
    built, chance = published(site), random.Random(2)
    with serve(site.output) as editor:
        for _ in range(30):
            act_at_random(editor, chance)
        assert editor.copy.timeline != built
        while editor.copy.trail.done:
            editor.do("undo")
    assert published(site) == built


def test_the_news_is_added_to_what_the_editor_saw(site, serve):
    with serve(site.output) as editor:
        editor.workbench.look_at(editor.copy)
        editor.do("correct", "judge", text="An inquiry opens.")
        editor.do("drop-day", day=12)
        before = editor.lines()
        news = [*retold(8), *retold(26)]
        site.build([*ARTICLES, *news], "--today=2031-06-02")
        assert site.lines() == editor.lines() == before | {d: [line("dam", d)] for d in (8, 26)}
        assert [each.day.day for each in editor.copy.to_check] == [8, 26]
    changes = site.read("dam/en/changes.json")
    assert (len(changes["new"]), changes["changed"], changes["gone"]) == (2, [], [])


def test_edits_do_not_wait_for_a_build_and_a_later_file_leaves_them_alone(site, serve):
    with serve(site.output) as editor:
        with Publication(editor.workbench.output).claim():
            editor.do("write", day=1, text="Cracks show.")
            assert (editor.lines()[1], 1 in site.lines()) == (["Cracks show."], False)
        editor.do("correct", "broke", text="The dam breaks.")
    site.change(edits=edit("pin", date="2031-05-26"))
    assert (site.lines()[1], site.lines()[5][0]) == (["Cracks show."], "The dam breaks.")
    assert 26 in site.lines()
    site.change(edits="")
    assert list(site.lines()) == [1, 5, 12, 19]


def test_an_exported_edit_can_still_be_taken_back(site, serve):
    with serve(site.output) as editor:
        editor.do("drop-day", day=12)
        site.change(edits=edits_toml(editor.workbench.edits).decode())
        editor.do("restore-day", day=12)
    assert list(site.lines()) == [5, 12, 19]


def test_what_is_dropped_or_forgotten_is_in_no_published_file(site, serve):
    report = site.read("run.json")
    with serve(site.output) as editor:
        editor.do("drop", "resigned")
        editor.do("correct", "judge", text="An inquiry opens.")
        editor.do("write", day=19, text="Secret.")
        editor.do("drop", "Secret")
    assert files_that_hold(site.output, "resigned", "Secret") == []
    assert site.read("run.json")["models"] == report["models"]
    assert site.read("run.json")["timelines"][0]["entries"] == 2
    assert (site.output / "skipped.jsonl").exists()
    site.change("--forget=2031-05-19")
    assert files_that_hold(site.folder / "site", "inquiry") == []
    assert files_that_hold(site.dossier, "inquiry") == []


def test_in_a_bucket_it_does_not_oust_a_build(site, serve):
    with emulator() as cloud:
        for name in (local := Folder(str(site.output))).files():
            cloud.root.write(f"site/{name}", local.read(name))
        page = f"{BUCKET}/site/dam/en/timeline.txt"
        output, dossier = cloud.root / "site", Folder(str(site.dossier))
        with serve(output.url, dossier.url) as editor, Publication(output).claim():
            editor.do("write", day=1, text="Cracks show.")
            with pytest.raises(ChronoglotError, match="A build is at work"):
                publish_exact_edits(output, dossier)
        assert "Cracks show." in read_saved_text(page)


def test_a_killed_workbench_is_published_by_the_next(site, serve, monkeypatch):
    with serve(site.output) as editor:
        monkeypatch.setattr(editor.workbench.publisher, "wake", lambda: None)
        editor.do("title", text="The Orlu flood")
    assert published(site).title == editor.copy.built.title
    with serve(site.output):
        pass
    assert published(site).title == "The Orlu flood"


@pytest.mark.parametrize(
    "index", sorted(RELEASED.glob("*/*/index.html")), ids=lambda p: p.parts[-3]
)
def test_a_released_folder_opens(index, serve, tmp_path):
    output = shutil.copytree(index.parent, tmp_path / "site")
    before = {each: read_timeline(each) for each in output.glob("*/*/timeline.json")}
    with serve(output) as editor:
        editor.folder = editor.workbench.copies()[0].record.folder
        editor.do("title", text="Edited")
    changed = output / editor.folder / "timeline.json"
    assert json.loads(changed.read_bytes())["title"] == "Edited"
    assert {each: read_timeline(each).entries for each in before} == {
        each: timeline.entries for each, timeline in before.items()
    }


def test_a_folder_that_cannot_be_opened_is_told_what_to_run(site, serve, tmp_path):
    with pytest.raises(InputError, match=r"no timeline.*Build one first"), serve(tmp_path / "a"):
        pass
    site.dossier.rename(elsewhere := tmp_path / "elsewhere")
    with pytest.raises(InputError, match="Name it with --dossier"), serve(site.output):
        pass
    assert not site.dossier.exists()
    with serve(site.output, str(elsewhere)) as editor:
        assert list(editor.lines()) == [5, 12, 19]
