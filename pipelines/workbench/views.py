"""The workbench's pages and panels, made of the published page's templates and some of its own."""

import datetime as dt
import functools
from collections import Counter
from importlib import resources
from typing import Any
from urllib.parse import quote, urlencode

import jinja2

from chronoglot.pipelines.asking.scope import NO_ARTICLES
from chronoglot.pipelines.workbench.actions import LONGEST_TEXT, LONGEST_TITLE
from chronoglot.pipelines.workbench.articles import read_article
from chronoglot.pipelines.workbench.workbench import Workbench
from chronoglot.pipelines.workbench.working_copy import Line, WorkingCopy
from chronoglot.schemas.answers import LONGEST_QUESTION, asked
from chronoglot.schemas.timelines import TimelineSentence
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.pages import inlined, page_templates, shared_values

_LANGUAGE = "en"
_BUSY_DAYS = 12
_SCRIPTS = ("requests.js", "forms.js", "panel.js", "timeline.js", "commands.js")


class Views:
    def __init__(self, workbench: Workbench, token: str) -> None:
        self._bench, self._token = workbench, token

    def page(self, folder: str) -> str:
        """A timeline, or the list of them if none is named and there are several."""
        version = self._bench.version
        copies = [self._bench.copy(folder)] if folder else self._bench.copies()
        if len(copies) != 1:
            return self._render("timelines.html", Wording(_LANGUAGE), copies=copies)
        self._bench.look_at(copy := copies[0])
        wording = Wording(copy.record.language, _LANGUAGE)
        values = shared_values(copy.timeline, wording) | {"busy": _busy_days(copy)}
        values["has_others"] = len({t.topic for t in copy.dossier.manifest.timelines}) > 1
        return self._render("workbench.html", wording, copy=copy, version=version, **values)

    def source(self, copy: WorkingCopy, line: Line) -> str:
        sentence = line.sentence
        reports = self._bench.evidence.other_reports(copy, line)
        return self.article(copy, line.day, sentence.article_id, sentence.original, line, reports)

    def article(
        self,
        copy: WorkingCopy,
        day: dt.date,
        article_id: str,
        original: str,
        line: Line | None = None,
        reports: object = (),
    ) -> str:
        reading = read_article(copy, article_id) if article_id else None
        place = reading.place_of(original) if reading and original else None
        return self._panel(
            "source.html",
            copy,
            day=day,
            line=line,
            reports=reports,
            reading=reading,
            place=place,
            passage=reading.passage(place or 0) if reading and reading.paragraphs else (),
            offers=self._bench.evidence.in_article(copy, day, reading.document) if reading else (),
        )

    def day(self, copy: WorkingCopy, day: dt.date, instead_of: Line | None) -> str:
        neighbours = [
            dt.date.fromordinal(min(max(1, day.toordinal() + step), dt.date.max.toordinal()))
            for step in (-1, 1)
        ]
        return self._panel(
            "day.html",
            copy,
            day=day,
            neighbours=neighbours,
            instead_of=instead_of,
            events=self._bench.evidence.events_on(copy, day),
            places={each.sentence.original: each.day for each in copy.lines},
        )

    def answers(self, copy: WorkingCopy, question: str, is_wide: bool) -> str:
        answers = self._bench.evidence.answers(copy, asked(question), is_wide)
        places = {each.sentence.original for each in copy.lines}
        return self._panel("answers.html", copy, answers=answers, places=places)

    def translation(self, copy: WorkingCopy, line: TimelineSentence) -> str:
        return self._panel("translation.html", copy, sentence=line)

    def _panel(self, template: str, copy: WorkingCopy, **values: Any) -> str:
        wording = Wording(copy.record.language, _LANGUAGE)
        return self._render(template, wording, copy=copy, timeline=copy.timeline, **values)

    def _render(self, template: str, wording: Wording, **values: Any) -> str:
        def link(path: str = "/", **query: str) -> str:
            return f"{path}?{urlencode({'token': self._token, **query})}"

        def file_link(folder: str, name: str) -> str:
            return f"/files/{self._token}/{quote(folder)}/{name}"

        own = {"link": link, "file_link": file_link, "output": self._bench.output.url}
        return (
            _templates()
            .get_template(template)
            .render(wording=wording, say=wording.say, **_constants(), **own, **values)
        )


def _busy_days(copy: WorkingCopy) -> list[tuple[dt.date, int]]:
    """Of the days that are not on the timeline, those with the most articles."""
    taken = {each.entry.date for each in copy.days} | {each.date for each in copy.timeline.spares}
    articles = Counter[dt.date]()
    for each in copy.timeline.coverage:
        articles[each.date] += each.articles * (each.date not in taken)
    return sorted((+articles).most_common(_BUSY_DAYS))


def _read(name: str) -> str | None:
    file = resources.files(__package__) / "data" / name
    return file.read_text("utf-8") if file.is_file() else None


@functools.cache
def _templates() -> jinja2.Environment:
    published = page_templates()
    loaders = [jinja2.FunctionLoader(_read), *filter(None, [published.loader])]
    return published.overlay(loader=jinja2.ChoiceLoader(loaders))


@functools.cache
def _constants() -> dict[str, Any]:
    style = f"{page_templates().globals['style']}{_read('workbench.css')}"
    parts = inlined(style, "".join(_read(name) or "" for name in _SCRIPTS))
    return parts | {
        "policy": f"{parts['policy']}; connect-src 'self'",
        "Line": Line,
        "Wording": Wording,
        "no_articles": NO_ARTICLES,
        "longest": {"text": LONGEST_TEXT, "title": LONGEST_TITLE, "question": LONGEST_QUESTION},
    }
