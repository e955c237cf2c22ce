"""The timeline's page, the index of a run, and the view in a notebook."""

import base64
import functools
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.io.exports import facts
from chronoglot.transforms.io.exports.changes import Changes
from chronoglot.transforms.io.exports.chart import plan_chart, row_languages
from chronoglot.transforms.io.exports.safety import one_line, web_link
from chronoglot.transforms.io.exports.wording import Wording, direction

if TYPE_CHECKING:
    import jinja2


def timeline_page(timeline: Timeline, changes: Changes | None = None) -> bytes:
    """One self-contained file, which may neither fetch anything nor run any other script."""
    wording = Wording(timeline.language)
    changes = None if changes is None or changes.first_run else changes
    by_score = sorted(timeline.entries, key=lambda entry: (-entry.score, entry.date))
    sentences = [s for entry in timeline.entries for s in (*entry.sentences, *entry.more)]
    languages = {source.language for s in sentences for source in facts.sources_of(s)}
    return render_page(
        "timeline.html",
        wording,
        timeline=timeline,
        chart=plan_chart(timeline, wording),
        colours={code: number for number, code in enumerate(row_languages(timeline))},
        ranks={entry.date: rank for rank, entry in enumerate(by_score, 1)},
        languages=sorted(languages, key=lambda code: (wording.name(code), code)),
        has_originals=any(sentence.original != sentence.text for sentence in sentences),
        changes=changes,
        new={entry.date for entry in changes.new} if changes else set(),
        changed={now.date: was for was, now in changes.changed} if changes else {},
    ).encode()


def render_index(
    timelines: Iterable[Timeline], folders: Mapping[str, str], found: StoryList | None = None
) -> bytes:
    """index.html, which links to `<folders[topic]>/<language>/timeline.html` for each timeline."""
    ordered = sorted(timelines, key=lambda t: (t.topic.casefold(), t.topic, t.language))
    languages = {timeline.language for timeline in ordered}
    return render_page(
        "index.html",
        Wording(languages.pop() if len(languages) == 1 else "en"),
        found=found,
        links={
            t.topic: f"{quote(folders[t.topic], '')}/{quote(t.language, '')}/timeline.html"
            for t in ordered
        },
        topics=[list(group) for _, group in itertools.groupby(ordered, lambda t: t.topic)],
        link=lambda t: f"{quote(folders[t.topic], '')}/{quote(t.language, '')}/timeline.html",
    ).encode()


def stories_page(found: StoryList) -> bytes:
    return render_page("stories.html", Wording("en"), found=found, links={}).encode()


def _story_languages(found: StoryList) -> list[str]:
    articles = sum((Counter(story.articles) for story in found.stories), Counter[str]())
    return [code for code, _ in facts.most_first(articles)]


def notebook_html(timeline: Timeline) -> str:
    """A fragment with no script and no style sheet, so that it cannot affect its notebook."""
    return render_page("notebook.html", Wording(timeline.language), timeline=timeline)


def render_page(template: str, wording: Wording, **values: Any) -> str:
    return _templates().get_template(template).render(wording=wording, say=wording.say, **values)


@functools.cache
def _templates() -> "jinja2.Environment":
    import jinja2
    from markupsafe import Markup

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
    style, script = read("page.css"), read("page.js")
    templates.filters["upper_first"] = lambda text: text[:1].upper() + text[1:]
    templates.globals.update(
        facts=facts,
        story_languages=_story_languages,
        web_link=web_link,
        direction=direction,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )
    return templates


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
