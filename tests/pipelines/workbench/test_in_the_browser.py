"""An editor at work, in a real browser on the real server."""

import re
from dataclasses import replace

import pytest
from support.article_files import write
from support.dam_story import needs_apertium
from support.nights import Desk, article, line
from support.rendered_timelines import HOSTILE, flood, may, render_timeline, sentence
from support.workbench import ARTICLES, BOATS, SIRENS, retold

from chronoglot.schemas import read_timeline
from chronoglot.schemas.timelines import Entry

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def tab(browser):
    """No test may cause a script error, or a request to anyone but the workbench."""
    contexts, faults = [], []

    def open_tab(editor, folder="dam/en", **context):
        contexts.append(browser.new_context(**context))
        page, own = contexts[-1].new_page(), editor.address.partition("?")[0]
        page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{editor.address}&timeline={folder}")
        return page

    expect.set_options(timeout=30_000)
    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def line_with(page, words):
    return page.locator(".line", has_text=words)


def day(page, number):
    return page.locator(f"#d2031-05-{number:02}")


def type_in(page, place, button, text=None):
    press(place, button)
    expect(page.locator("#form")).to_be_visible()
    if text:
        page.fill("textarea", text)
    press(page, "Save")
    expect(page.locator("#form")).to_be_hidden()


def test_no_work_is_lost(site, serve, tab):
    with serve(site.output) as editor:
        page, left_open = tab(editor), tab(editor, "strike/en")
        type_in(page, line_with(page, "resigned"), "Correct", "The mayor quits.")
        type_in(page, line_with(page, "quits"), "Correct")
        expect(page.locator("#toast")).to_have_text("Nothing has changed.")
        type_in(page, day(page, 19), "Add own line", "Two  spaces.")
        type_in(page, line_with(page, "Two spaces"), "Correct")
        press(day(page, 19), "Drop day")
        expect(day(page, 19)).to_contain_text("This day is dropped.")
        press(page, "Undo")
        expect(day(page, 19).locator(".text")).to_have_text([line("dam", 19), "Two spaces."])
        press(line_with(left_open, "Police"), "Drop")
        expect(left_open.locator(".dropped")).to_contain_text("Police")
        press(line_with(page, "quits"), "Move")
        page.fill("#form [name=day]", "2031-05-11")
        press(page, "Save")
        expect(day(page, 11)).to_contain_text("The mayor quits.")
        press(page, "Undo")
        expect(day(page, 11)).to_have_count(0)
    assert (site.lines()[12], site.lines()[19][1:]) == (["The mayor quits."], ["Two spaces."])
    assert list(site.lines("strike")) == [5, 19]
    with serve(site.output) as editor:
        page = tab(editor)
        press(page, "Redo")
        expect(day(page, 11)).to_contain_text("The mayor quits.")
        for key in "uu":
            page.keyboard.press(key)
        expect(line_with(page, "Two spaces")).to_have_count(0)
    assert (site.lines()[12], site.lines()[19]) == (["The mayor quits."], [line("dam", 19)])


def test_what_is_being_typed_outlasts_another_tab_and_a_build(site, serve, tab):
    with serve(site.output) as editor:
        slow, quick = tab(editor), tab(editor)
        press(line_with(slow, "broke"), "Correct")
        slow.fill("textarea", "The slow wording.")
        type_in(quick, line_with(quick, "broke"), "Correct", "The quick wording.")
        site.build([*ARTICLES, *retold(26)], "--today=2031-06-02")
        expect(line_with(slow, "Engineers")).to_contain_text("New")
        press(slow, "Save")
        expect(slow.get_by_role("alert")).to_contain_text("changed in another tab")
        expect(day(slow, 5)).to_contain_text("The quick wording.")
        press(slow, "Save")
        expect(day(quick, 5)).to_contain_text("The slow wording.")
        assert len(editor.copy.trail.done) == 2
    assert site.lines()[5][0] == "The slow wording."


def test_the_list_to_check_is_worked_through_by_keyboard(serve, tab, tmp_path):
    def warned(text):
        return sentence(text, f"¿{text}?", "es", warning="A number may be wrong: 6")

    lines = (warned("Six fell."), sentence(HOSTILE), warned("Ten fled."), warned("Cats sang."))
    timeline = replace(
        flood(), topic="dam", entries=(Entry(date=may(2), score=1, sentences=lines),)
    )
    saved = write(
        tmp_path / "site/dam/en/timeline.json", render_timeline(timeline)["timeline.json"]
    )
    with serve(tmp_path / "site") as editor:
        page = tab(editor)
        assert page.locator("img, a[href^=javascript]").count() == 0
        expect(page.locator("#queue li")).to_have_count(3)
        for key in "nce":
            page.keyboard.press(key)
        expect(page.locator("textarea")).to_have_value("Ten fled.")
        expect(page.locator("#source")).to_contain_text("Run `chronoglot timeline`")
        page.fill("textarea", "Nine fled.")
        page.keyboard.press("Enter")
        expect(page.locator("#queue li")).to_have_count(1)
        for key in "nds":
            page.keyboard.press(key)
        expect(page.locator(".major")).to_have_text("Key event")
        expect(page.locator("#queue")).to_contain_text("Nothing is left")
    [entry] = read_timeline(saved).entries
    assert [each.text for each in entry.sentences] == ["Six fell.", HOSTILE, "Nine fled."]
    assert [each.warning for each in entry.sentences] == [""] * 3


@needs_apertium
def test_evidence_on_a_phone(serve, tab, tmp_path):
    spanish = "El ejército abrió hoy un hospital en Orlu.\nHay <b>camas</b> para cien heridos."
    desk = Desk(tmp_path, "--dates=1", "--sentences=1", "--translator=apertium")
    again = "The Orlu dam broke on Monday, and the water flooded the valley below it."
    others = [article("dam", 5, 3, text=again), article("dam", 2, 1, text=spanish)]
    desk.build([*ARTICLES, others[0], others[1] | {"language": "es", "date": "2031-05-30"}])
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    with serve(desk.output) as editor:
        page = tab(editor, viewport={"width": 360, "height": 740}, bypass_csp=True)
        press(line_with(page, "broke"), "Source")
        own = page.locator(".line .text").inner_text()
        expect(page.locator("mark")).to_have_text(own)
        page.locator("#source .row-button:has(.clipped)").first.click()
        expect(page.locator("mark")).not_to_have_text(own)
        press(page, "Close")
        press(line_with(page, "broke"), "Another sentence")
        offer = page.locator(".offer", has_text=BOATS)
        offer.wait_for(state="attached")
        for closed in page.locator("#events details:not([open]) summary").all():
            closed.click()
        press(offer, "Use this one")
        expect(page.locator(".line .text")).to_have_text([BOATS])

        press(line_with(page, "helicopter"), "Source")
        page.locator(".article").get_by_text(SIRENS).click()
        press(page, "Add to May 5, 2031")
        expect(page.locator(".line .text")).to_have_text([BOATS, SIRENS])

        press(page, "Find more days")
        page.fill("#go input", "2031-05-30")
        press(page, "Show its events")
        offer = page.locator(".offer", has_text="El ejército")
        expect(offer.locator(".translated")).to_contain_text("hospital in Orlu")
        assert axe.run(page).generate_snapshot() == ""
        press(offer, "Read")
        press(page, "Translate the paragraph")
        expect(page.locator(".passage-translation p")).to_have_count(2)
        assert page.locator(".article b, .passage-translation b").count() == 0
        press(page, "‹ Back")
        press(offer, "Add")
        expect(day(page, 30)).to_contain_text(re.compile(r"today \[.*Machine-translated", re.S))
        assert axe.run(page).generate_snapshot() == ""
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert list(desk.lines()) == [5, 30]


def test_an_answer_goes_on_the_timeline_with_one_click(site, serve, tab):
    with serve(site.output) as editor:
        page = tab(editor)
        page.keyboard.press("q")
        box = page.get_by_label("Your question, in any language")
        expect(box).to_be_focused()
        box.fill("How much did the new cranes of Orlu weigh?")
        box.press("Enter")
        expect(page.locator("#answers")).to_have_text("The articles do not say.", timeout=120_000)
        box.fill("What woke the people of Orlu?")
        box.press("Enter")
        answer = page.locator("#answers .event").first
        expect(answer).to_contain_text(SIRENS)
        press(answer, "Add to May 5, 2031")
        expect(day(page, 5)).to_contain_text(SIRENS)
        expect(answer).to_contain_text("On the timeline")
    assert SIRENS in site.lines()[5]


def test_phases_are_begun_renamed_moved_and_joined(site, serve, tab):
    def save(name=None, first=None):
        if name:
            page.locator("#form textarea").fill(name)
        if first:
            page.locator("#form [name=day]").fill(first)
        press(page, "Save")

    def phases():
        return [(p.name, p.start.day, p.end.day) for p in editor.copy.timeline.phases]

    with serve(site.output) as editor:
        page = tab(editor)
        last = editor.copy.timeline.entries[-1].date
        press(page, "Begin a phase")
        save("The inquiry", str(last))
        expect(page.locator(".phase-tools")).to_have_count(2)
        press(page.locator("#p2031-05-05"), "Rename or move")
        save("The flood")
        expect(page.locator("#p2031-05-05")).to_contain_text("The flood")
        press(page.locator(f"#p{last}"), "Rename or move")
        save(first="2031-05-05")
        expect(page.locator("#form .warning")).to_contain_text("Each phase needs a day")
        save(first="2031-05-12")
        expect(page.locator("#p2031-05-12")).to_be_visible()
        assert phases() == [("The flood", 5, 5), ("The inquiry", 12, last.day)]
        press(page, "Join to the one before")
        expect(page.locator(".phase-tools")).to_have_count(1)
        assert phases() == [("The flood", 5, last.day)]
        press(page, "Undo")
        expect(page.locator(".phase-tools")).to_have_count(2)
    site.build([*ARTICLES, article("dam", 12, 7)], "--today=2031-06-02")
    assert site.read("dam/en/timeline.json")["phases"] == [
        {"name": "The flood", "start": "2031-05-05", "end": "2031-05-05"},
        {"name": "The inquiry", "start": "2031-05-12", "end": str(last)},
    ]
