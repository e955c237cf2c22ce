"""Articles' summaries as a page, Markdown and CSV."""

import csv
import datetime as dt
import io
from collections.abc import Iterable, Sequence

from chronoglot.schemas.summaries import ArticleSummary
from chronoglot.schemas.timelines import Source
from chronoglot.transforms.exports.escaping import inert_cell, markdown_text, web_link
from chronoglot.transforms.exports.facts import source_name
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.pages import render_page

MOST_ON_THE_PAGE = 2000
_COLUMNS = (
    "published",
    "title",
    "summary",
    "warning",
    "generated",
    "outlet",
    "url",
    "source_language",
    "article_id",
)


def render_digest(summaries: Iterable[ArticleSummary], language: str) -> dict[str, bytes]:
    """The content of each file, by name. The newest come first."""
    ordered = sorted(
        summaries,
        key=lambda s: (-(s.published or dt.date.min).toordinal(), s.article_id, s.summary),
    )
    wording = Wording(language)
    page = render_page(
        "digest.html",
        wording,
        summaries=ordered[:MOST_ON_THE_PAGE],
        total=len(ordered),
        source_of=_source,
        how=_how,
    )
    return {
        "summaries.html": page.encode(),
        "summaries.md": _to_markdown(ordered, wording),
        "summaries.csv": _to_csv(ordered),
    }


def _source(each: ArticleSummary) -> Source:
    return Source(each.article_id, each.source_language, each.published, each.url, each.outlet)


def _how(each: ArticleSummary, wording: Wording) -> str:
    if each.generated:
        return wording.say("generated", 1)
    key = "written" if each.language == each.source_language else "translated"
    return wording.say(key, language=wording.name(each.source_language))


def _to_markdown(summaries: Sequence[ArticleSummary], wording: Wording) -> bytes:
    blocks = [f"# {wording.say('summaries')}"]
    for each in summaries:
        name, url = markdown_text(source_name(_source(each))), web_link(each.url)
        day = wording.date(each.published) if each.published else ""
        notes = (f"*{_how(each, wording)}*", f"[{name}]({url})" if url else name, day)
        blocks += [f"## {markdown_text(each.title) or name}", markdown_text(each.summary)]
        blocks += [f"**⚠ {markdown_text(wording.warning(each.warning))}**"] * bool(each.warning)
        blocks.append(" · ".join(filter(None, notes)))
    return ("\n\n".join(blocks) + "\n").encode()


def _to_csv(summaries: Sequence[ArticleSummary]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    writer.writerows([inert_cell(getattr(each, name)) for name in _COLUMNS] for each in summaries)
    return file.getvalue().encode("utf-8-sig")
