"""A real browser, for the tests of pages."""

import shutil
from pathlib import Path

import pytest
from support.article_files import write
from support.rendered_timelines import render_timeline

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a timeline's page. No test may cause a request, a script error or a blocked load."""
    contexts, faults = [], []

    def open_page(timeline, before=None, edition=None, **context):
        """`timeline` may also be the path of a page."""
        path = timeline
        if not isinstance(timeline, Path):
            files = render_timeline(timeline, before, **edition or {})
            path = write(tmp_path / "timeline.html", files["timeline.html"])
        contexts.append(browser.new_context(offline=True, **context))
        page = contexts[-1].new_page()
        page.on("request", lambda r: r.url.startswith(tmp_path.as_uri()) or faults.append(r.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.set_default_timeout(5000)
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def days(page, selector=".day:visible"):
    return page.locator(selector).evaluate_all("days => days.map(day => +day.id.slice(-2))")
