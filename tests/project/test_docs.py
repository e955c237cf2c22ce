"""The manual's links, and its guide run as it is written."""

import re
import shlex
from pathlib import Path

import pytest
from support.dam_story import chronoglot, needs_apertium, run_report

from chronoglot.model.translation import planning
from chronoglot.schemas import read_timeline

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@needs_apertium
def test_the_guide_leads_from_a_pile_to_an_edited_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # "auto" would download a neural translator, and take minutes over these sentences.
    monkeypatch.setattr(planning._Planner, "best", planning._Planner.apertium)
    # The workbench would serve until it is stopped.
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    monkeypatch.setattr("webbrowser.open", lambda _: None)
    guide = (ROOT / "docs/guide.md").read_text("utf-8")
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", guide, re.DOTALL | re.MULTILINE):
        if kind == "toml":
            Path("edits.toml").write_text(block, "utf-8")
        else:
            assert chronoglot(*shlex.split(block)[1:]) == 0
    named = re.findall(r"`((?:sorted|site|volcano)/\S+)`", guide)
    assert [Path(each).is_file() for each in named] == [True] * 3
    edits = run_report(tmp_path / "volcano")["edits"]
    assert edits == {"applied": ["correct 1", "drop 1", "pin 1", "pin 2"], "unmatched": []}
    timeline = read_timeline(Path(named[-1]).with_suffix(".json"))
    assert {"written", "corrected"} < {s.edited for e in timeline.entries for s in e.sentences}
