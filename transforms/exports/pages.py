"""The timeline's page, the index of a run, and the view in a notebook."""

import base64
import functools
import hashlib
import re
from collections import Counter
from importlib import resources
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.brief import Brief
from chronoglot.transforms.exports.changes import differences
from chronoglot.transforms.exports.chart import plan_chart, row_languages
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.escaping import one_line, web_link
from chronoglot.transforms.exports.localization import Wording, direction, own_name

if TYPE_CHECKING:
    import jinja2

_STAMP = re.compile(rb'<p class="built">.*?</p>\n', re.DOTALL)


def timeline_page(edition: Edition) -> bytes:
    """One self-contained file, which may neither fetch anything nor run any other script."""
    timeline, wording = edition.timeline, Wording(edition.timeline.language)
    changes = None if edition.changes.first_run else edition.changes
    by_score = sorted(
        timeline.entries, key=lambda each: (not each.major, not each.pinned, -each.score, each.date)
    )
    sentences = [s for entry in timeline.entries for s in (*entry.sentences, *entry.more)]
    written = {source.language for s in sentences for source in facts.sources_of(s)}
    covered = {code for e in timeline.entries for s in e.sentences for code in facts.reports(s, e)}
    return render_page(
        "timeline.html",
        wording,
        **shared_values(timeline, wording),
        edition=edition,
        ranks={entry.date: rank for rank, entry in enumerate(by_score, 1)},
        written=sorted(written, key=lambda code: (wording.name(code), code)),
        covered=sorted(covered, key=lambda code: (wording.name(code), code)),
        has_originals=not all(sentence.is_verbatim for sentence in sentences),
        changes=changes,
        new={entry.date for entry in changes.new} if changes else set(),
        changed={now.date: differences(was, now) for was, now in changes.changed}
        if changes
        else {},
    ).encode()


def shared_values(timeline: Timeline, wording: Wording) -> dict[str, Any]:
    """What the templates of a chart, a day and a sentence need."""
    return {
        "timeline": timeline,
        "brief": Brief.of(timeline, wording),
        "chart": plan_chart(timeline, wording),
        "colours": {code: number for number, code in enumerate(row_languages(timeline))},
        "total": len(timeline.entries),
        "unreported": facts.unreported_days(timeline),
    }


def restamped(page: bytes, edition: Edition) -> bytes:
    """The page of an earlier edition, which differs only in when it was built."""
    stamp = render_page("built.html", Wording(edition.timeline.language), edition=edition)
    return _STAMP.sub(lambda _: stamp.encode(), page, count=1)


def stories_page(found: StoryList) -> bytes:
    return render_page("stories.html", Wording("en"), found=found, links={}).encode()


def _story_languages(found: StoryList) -> list[str]:
    articles = sum((Counter(story.articles) for story in found.stories), Counter[str]())
    return [code for code, _ in facts.most_first(articles)]


def notebook_html(timeline: Timeline) -> str:
    """A fragment with no script and no style sheet, so that it cannot affect its notebook."""
    return render_page("notebook.html", Wording(timeline.language), timeline=timeline)


def render_page(template: str, wording: Wording, **values: Any) -> str:
    return (
        page_templates().get_template(template).render(wording=wording, say=wording.say, **values)
    )


@functools.cache
def page_templates() -> "jinja2.Environment":
    import jinja2

    def read(name: str) -> str:
        return (resources.files(__package__) / "data" / name).read_text("utf-8")

    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    templates.filters["upper_first"] = lambda text: text[:1].upper() + text[1:]
    templates.globals.update(
        facts=facts,
        own_name=own_name,
        story_languages=_story_languages,
        web_link=web_link,
        direction=direction,
        **inlined(read("page.css"), read("search.js") + read("filters.js")),
    )
    return templates


def inlined(style: str, script: str) -> dict[str, str]:
    """A page's style and script, and the policy that allows them and nothing else."""
    return {
        "style": Markup(style),
        "script": Markup(script),
        "policy": f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    }


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
