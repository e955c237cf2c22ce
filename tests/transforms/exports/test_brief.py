"""What the page, Word and Markdown open with."""

import io
import re
from dataclasses import replace

import docx
from PIL import Image
from support.long_story import DAYS, FLOOD, TRIAL, long_story
from support.rendered_timelines import HOSTILE, render_timeline

from chronoglot.model.brief.outline import outlined

STORY = outlined(long_story())
BASIS = "12 days from 48 articles in English and Spanish · Outlets: 3 (Orlu Post, …)"
KEY_LINES = (FLOOD + TRIAL)[::2]


def test_markdown_opens_as_a_brief_whose_links_lead_to_its_days():
    text = render_timeline(STORY)["timeline.md"].decode()
    blocks = text.split("\n\n")
    assert blocks[:3] == [f"# {STORY.title}", "May 1, 2031 – October 6, 2031", BASIS]
    assert blocks[3:9:2] == ["## The story in 6 lines", "## Phases", "## Not reported in English"]
    assert [each.split(" · ")[1] for each in blocks[4].splitlines()] == KEY_LINES
    assert blocks[8] == f"- [Oct 4, 2031](#october-4-2031) · {TRIAL[3]}"
    headings = {re.sub(r"[#,]", "", b).strip().lower().replace(" ", "-") for b in blocks}
    assert len(anchors := re.findall(r"\(#(.*?)\)", text)) == 6 + 2 + 1
    assert headings >= set(anchors)


def test_word_opens_as_a_brief_with_the_chart():
    report = docx.Document(io.BytesIO(render_timeline(STORY)["timeline.docx"]))
    styled = [(each.style.name, each.text) for each in report.paragraphs]
    assert styled[0] == ("Title", STORY.title)
    assert styled[2][1].startswith(BASIS)
    assert [text for style, text in styled if style == "Heading 1"] == [
        *("The story in 6 lines", "Phases", "Not reported in English"),
        *("Articles per day and language", *(each.name for each in STORY.phases), "Sources"),
    ]
    assert [t.split("\t")[1] for style, t in styled if style == "Brief"] == [*KEY_LINES, TRIAL[3]]
    targets = set(report.element.xpath(".//w:bookmarkStart/@w:name"))
    assert (
        targets
        >= set(report.element.xpath(".//w:hyperlink/@w:anchor"))
        > {f"day{DAYS[0].toordinal()}"}
    )
    [_, english, _] = (
        report.part.related_parts[name].blob for name in report.element.xpath(".//a:blip/@r:embed")
    )
    bars = Image.open(io.BytesIO(english)).convert("RGB")
    # 159 days, of which only the first six and the last six have articles.
    inked = [
        n for n in range(159) if bars.getpixel((int((n + 0.5) / 159 * bars.width), 30))[0] < 99
    ]
    assert inked == [*range(6), *range(153, 159)]


def test_the_page_opens_as_a_brief_and_a_filter_hides_an_emptied_phase(show):
    phases = (replace(STORY.phases[0], name=HOSTILE), STORY.phases[1])
    page = show(replace(STORY, phases=phases))
    assert page.locator(".overview").inner_text() == BASIS
    assert page.locator(".brief span").all_inner_texts() == KEY_LINES
    assert page.locator(".missed-lines li span").all_inner_texts() == [TRIAL[3]]
    assert "<script>" in page.locator(".phases a").first.inner_text()
    page.fill("#search", "Karst")
    assert page.locator(".phase:visible > span").all_inner_texts() == [phases[1].name]
    page.locator(".phases a").first.click()
    assert page.locator(f"#d{DAYS[0]}").is_visible()
