"""A timeline as plain text, Markdown, CSV and TimelineJS."""

import csv
import datetime as dt
import html
import io
import re
from typing import Any

import regex

from chronoglot.schemas.timelines import Entry, Source, Timeline, TimelineSentence
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.brief import Brief, Line
from chronoglot.transforms.exports.escaping import (
    inert_cell,
    json_bytes,
    markdown_text,
    one_line,
    web_link,
)
from chronoglot.transforms.exports.localization import Wording

_SEPARATOR = "-" * 32
_LIKE_STRUCTURE = re.compile(r"-+|\d{4}-\d\d?-\d\d?")
_CSV_COLUMNS = (
    *("date", "text", "original", "language", "article_id", "url", "published", "translator"),
    *("generated", "score", "articles", "unreported", "topic", "target", "warning"),
    *("headline", "outlet", "event", "major", "edited", "pinned"),
)
_HEADLINE_LENGTH = 90


def to_text(timeline: Timeline) -> bytes:
    """The format of timeline research: a date, a sentence a line, and a rule."""
    lines, wording = [], Wording(timeline.language)
    for entry in timeline.entries:
        texts = [one_line(facts.marked_text(sentence, wording)) for sentence in entry.sentences]
        texts = [f'"{text}"' if _LIKE_STRUCTURE.fullmatch(text) else text for text in texts]
        lines += [entry.date.isoformat(), *texts, _SEPARATOR]
    return "".join(f"{line}\n" for line in lines).encode()


def to_markdown(timeline: Timeline) -> bytes:
    wording = Wording(timeline.language)
    brief = Brief.of(timeline, wording)
    blocks = _markdown_opening(timeline, brief, wording)
    for entry in timeline.entries:
        if phase := brief.phases.get(entry.date):
            span = wording.span(phase.start, phase.end)
            blocks += ["---", f"**{markdown_text(phase.name)}** · {markdown_text(span)}"]
        notes = [markdown_text(facts.reasons(entry, wording))]
        notes[:0] = [f"**{markdown_text(mark)}**" for mark in facts.marks(entry, wording)]
        blocks += [f"## {wording.date(entry.date)}", " · ".join(filter(None, notes))]
        blocks += [
            _markdown_item(sentence, facts.is_missed(sentence, entry, timeline), wording)
            for sentence in entry.sentences
        ]
        if not entry.sentences:
            blocks.append(f"*{markdown_text(wording.say('no_sentence'))}*")
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _markdown_opening(timeline: Timeline, brief: Brief, wording: Wording) -> list[str]:
    def link(text: str, day: dt.date) -> str:
        """To the day's heading, by the name that GitHub and most other readers give it."""
        anchor = regex.sub(r"[^\w\p{M} -]", "", wording.date(day).lower()).replace(" ", "-")
        return f"[{markdown_text(text)}](#{anchor})"

    def lines(some: list[Line]) -> list[str]:
        texts = ((day, markdown_text(facts.marked_text(line, wording))) for day, line in some)
        return [f"- {link(wording.date(day, 'medium'), day)} · {text}" for day, text in texts]

    entries = timeline.entries
    blocks = [
        f"# {markdown_text(wording.title(timeline))}",
        markdown_text(wording.span(entries[0].date, entries[-1].date)) if entries else "",
        markdown_text(brief.basis),
        f"**{markdown_text(wording.say('wholly_foreign'))}**" * facts.is_wholly_foreign(timeline),
    ]
    sections = {
        wording.say("in_brief", len(brief.key_events)): lines(brief.key_events),
        wording.say("phases"): [
            f"- {link(each.name, day)} · {markdown_text(wording.span(each.start, each.end))}"
            for day, each in brief.phases.items()
        ],
        wording.say("unreported"): lines(brief.unreported),
    }
    for heading, items in sections.items():
        blocks += [f"## {markdown_text(heading)}", "\n".join(items)] if items else []
    return blocks


def _markdown_item(sentence: TimelineSentence, missed: bool, wording: Wording) -> str:
    def link(source: Source) -> str:
        name, url = markdown_text(facts.source_name(source)), web_link(source.url)
        return f"[{name}]({url})" if url else name

    sources = ", ".join(map(link, facts.sources_of(sentence)))
    note = f"*{markdown_text(facts.provenance(sentence, wording))}*"
    mark = f"**{markdown_text(wording.say('unreported'))}**" * missed
    note = " · ".join(
        filter(None, [note, sources, markdown_text(facts.event_note(sentence, wording)), mark])
    )
    original = f"\n  > {markdown_text(sentence.original)}" if not sentence.is_verbatim else ""
    caution = f"**{markdown_text(facts.caution(sentence, wording))}**\\\n  " * bool(
        sentence.warning
    )
    return f"- {markdown_text(sentence.text)}\\\n  {caution}{note}{original}"


def to_csv(timeline: Timeline) -> bytes:
    """A row for each sentence, and one for a day with none. The byte-order mark is for Excel."""
    file = io.StringIO()
    lines = (sentence for entry in timeline.entries for sentence in entry.sentences)
    columns = [*_CSV_COLUMNS, *sorted({name for each in lines for name in _own_cells(each)})]
    writer = csv.DictWriter(file, columns, quoting=csv.QUOTE_ALL)
    writer.writerow({column: inert_cell(column) for column in columns})
    for entry in timeline.entries:
        day = {
            "date": entry.date,
            "score": entry.score,
            "articles": sum(entry.articles.values()),
            "major": entry.major,
            "pinned": entry.pinned,
            "topic": timeline.topic,
            "target": timeline.language,
        }
        for cells in [_csv_cells(each, entry, timeline) for each in entry.sentences] or [
            {"unreported": False}
        ]:
            writer.writerow({column: inert_cell(cell) for column, cell in (day | cells).items()})
    return file.getvalue().encode("utf-8-sig")


def _csv_cells(sentence: TimelineSentence, entry: Entry, timeline: Timeline) -> dict[str, object]:
    cells = {name: getattr(sentence, name) for name in _CSV_COLUMNS if hasattr(sentence, name)}
    return (
        cells
        | _own_cells(sentence)
        | {
            "url": web_link(sentence.url),
            "event": sentence.event and sentence.event.id,
            "unreported": facts.is_missed(sentence, entry, timeline),
        }
    )


def _own_cells(sentence: TimelineSentence) -> dict[str, object]:
    return {f"extra.{name}": text for name, text in sentence.extra.items()}


def to_timelinejs(timeline: Timeline) -> bytes:
    """For Knight Lab's TimelineJS, which takes every text as HTML."""
    wording = Wording(timeline.language)
    title = {
        "headline": _html(wording.title(timeline)),
        "text": _html(facts.overview(timeline, wording)),
    }
    events = [_event(entry, timeline, wording) for entry in timeline.entries]
    return json_bytes({"title": {"text": title}, "events": events})


def _event(entry: Entry, timeline: Timeline, wording: Wording) -> dict[str, Any]:
    def link(source: Source) -> str:
        name, url = _html(facts.source_name(source)), web_link(source.url)
        return f'<a href="{html.escape(url)}">{name}</a>' if url else name

    def caution(sentence: TimelineSentence) -> str:
        text = _html(facts.caution(sentence, wording))
        return text and f"<strong>{text}</strong><br>"

    def note(sentence: TimelineSentence) -> str:
        sources = ", ".join(map(link, facts.sources_of(sentence)))
        return " · ".join(filter(None, [_html(facts.provenance(sentence, wording)), sources]))

    paragraphs = [
        f"{_html(sentence.text)}<br>{caution(sentence)}"
        f"<small>{note(sentence)}</small>"
        + f"<br><em>{_html(wording.say('unreported'))}</em>"
        * facts.is_missed(sentence, entry, timeline)
        for sentence in entry.sentences
    ]
    if marks := facts.marks(entry, wording):
        paragraphs.append(f"<small>{_html(' · '.join(marks))}</small>")
    headline = one_line(entry.sentences[0].text) if entry.sentences else wording.say("no_sentence")
    if len(headline) > _HEADLINE_LENGTH:
        headline = re.sub(r" \S{0,20}$", "", headline[:_HEADLINE_LENGTH]) + "…"
    if entry.sentences and entry.sentences[0].warning:
        headline = f"⚠ {headline}"
    return {
        "start_date": {"year": entry.date.year, "month": entry.date.month, "day": entry.date.day},
        "text": {"headline": _html(headline), "text": "".join(f"<p>{p}</p>" for p in paragraphs)},
    }


def _html(text: str) -> str:
    return html.escape(one_line(text))
