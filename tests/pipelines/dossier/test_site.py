"""An output folder from night to night."""

import json
import re
import shutil
import uuid

import feedparser
import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import chronoglot
from support.orlu_story import DAM, articles

from chronoglot.pipelines.dossier import rendering


@pytest.fixture
def build(tmp_path):
    def run(rows, *flags, edits="", night=1):
        words = ["timeline", write(tmp_path / "in.jsonl", json_lines(rows)), "--target=en"]
        words += ["--dates=2", f"--today=2031-06-{night:02}", "--output", tmp_path / "out"]
        words += ["--edits", write(tmp_path / "edits.toml", edits)] if edits else []
        assert chronoglot(*words, *flags) == 0
        return tmp_path / "out"

    return run


def test_three_nights(build, show, tmp_path):
    store = ("--store", tmp_path / "store")
    output = build(DAM + articles("strike", 5), *store)
    strike = (output / "strike/en/timeline.json").read_bytes()
    shutil.copytree(tmp_path / "store", tmp_path / "before")

    def marks():
        page = show(output / "index.html")
        return {
            topic.locator("h2").inner_text().partition(":")[0]: topic.locator(
                ".badge"
            ).all_inner_texts()
            for topic in page.locator(".topic").all()
        }

    second = articles("dam", 5, 5, 5, 19, 19, 19) + articles("new\u202e", 5)
    # The second is a retry after a kill that came before the store was told.
    for own in (store, ("--store", tmp_path / "before")):
        build(second, *own, night=2)
        assert marks() == {
            "Dam": ["New 1", "Changed 1", "Removed 1"],
            "Orlu": ["New timeline"],
            "Strike": ["Not rebuilt"],
        }
    [gone] = json.loads((output / "dam/en/changes.json").read_bytes())["gone"]
    assert (gone["date"], gone["reason"]) == ("2031-05-12", "withdrawn")
    assert "\u202e" not in (output / "run.json").read_text()
    assert set(pq.read_table(output / "timelines")["topic"].to_pylist()) == {
        "dam",
        "new\u202e",
        "strike",
    }
    assert (output / "strike/en/timeline.json").read_bytes() == strike
    assert show(output / "strike/en/timeline.html").get_by_text("Not rebuilt").is_visible()
    page = show(output / "dam/en/timeline.html")
    assert "Built: June 2, 2031" in (built := page.locator(".built").inner_text())
    assert "Compared with: June 1, 2031" in built
    page.get_by_role("link", name="Timelines").click()
    assert page.title() == "Timelines"

    build(second, *store, "--retire=strike", night=3)
    assert marks() == {"Dam": [], "Orlu": []}
    assert not (output / "strike").exists()
    feed = feedparser.parse((output / "feed.xml").read_bytes())
    assert (feed.version, feed.bozo) == ("atom10", False)
    dam, new = show(output / "index.html").locator(".topic h2").all_inner_texts()
    assert [each.title for each in feed.entries] == [
        f"{dam}: May 19, 2031",
        f"{dam}: May 12, 2031 (Removed)",
        f"{dam}: May 5, 2031 (Changed)",
        f"{new}: May 5, 2031",
    ]
    own = feedparser.parse((output / "feed-en.xml").read_bytes()).entries
    assert [each.id for each in own] == [each.id for each in feed.entries]
    assert len({uuid.UUID(each.id) for each in own}) == 4
    assert feed.entries[0].link == "dam/en/timeline.html#d2031-05-19"


def test_an_unchanged_timeline_is_not_rendered_again(build, monkeypatch):
    build(DAM)
    output = build(DAM, night=2)
    (output / "dam/en/timeline.md").write_text("Damaged")
    rendered = []
    for name in ("render_exports", "timeline_page"):
        real = getattr(rendering, name)
        spy = lambda edition, name=name, real=real: rendered.append(name) or real(edition)  # noqa: E731
        monkeypatch.setattr(rendering, name, spy)
    build(DAM, night=3)
    build(DAM, night=4)
    assert rendered == ["render_exports"]
    assert (output / "dam/en/timeline.md").read_text().startswith("# Dam")
    page = (output / "dam/en/timeline.html").read_text()
    assert re.findall(r"(?:Built|Compared with): June \d", page) == [
        *("Built: June 4", "Compared with: June 3")
    ]
