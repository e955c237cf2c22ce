"""An event's reports: how many are independent, and which came first."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.events.weights import Budget
from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.timelines import Event, Source


def event_of(name: str, reports: Iterable[Candidate], unsure: Iterable[Candidate] = ()) -> Event:
    """The `unsure` may report it too. They do not count, but one may have been first."""
    in_order = sorted(((c.voice, _source(c)) for c in reports), key=lambda each: _earliest(each[1]))
    voices = dict(reversed(in_order))
    sources = sorted(voices.values(), key=_earliest)
    articles = Counter(language for language, _ in voices)
    first = _first(sources, [*(source for _, source in in_order), *map(_source, unsure)])
    return Event(name, dict(sorted(articles.items())), first, tuple(sources[: Budget.REPORTS]))


def joined(event: Event, other: Event) -> Event:
    """An article may be among the reports of both, so their counts cannot be added."""
    articles = Counter(event.articles) | Counter(other.articles)
    sources = sorted({*event.reports, *other.reports}, key=_earliest)
    first = _first(filter(None, (event.first, other.first)), sources)
    reports = tuple(sources[: Budget.REPORTS])
    return replace(event, articles=dict(sorted(articles.items())), first=first, reports=reports)


def with_rivals(event: Event, unsure: Sequence[Candidate]) -> Event:
    return replace(event, first=_first(filter(None, [event.first]), list(map(_source, unsure))))


def _source(report: Candidate) -> Source:
    return replace(report.source, time=report.time)


def _earliest(each: Source) -> tuple[object, ...]:
    clock = each.time.timestamp() if each.time else float("inf")
    return each.published or dt.date.max, clock, each.article_id, each.language


def _first(sources: Iterable[Source], others: Sequence[Source]) -> Source | None:
    """The one that is known to come before all the others."""
    return next((s for s in sources if all(s == o or _precedes(s, o) for o in others)), None)


def _precedes(source: Source, other: Source) -> bool:
    if source.time and other.time:
        return source.time < other.time
    return (source.published or dt.date.max) < (other.published or dt.date.min)
