"""Giving an event one day, when articles put it on several that lie close together."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.events.line_selection import likeness
from chronoglot.schemas.candidates import Candidate, DayPool
from chronoglot.schemas.timelines import Event

NEIGHBOURING_DAYS = 3
_SAME_REPORT = 0.8


def settle_days(pools: Sequence[DayPool]) -> list[DayPool]:
    """The day that most articles name keeps the event, and gains the other day's reports."""
    leaders = [(pool, each) for pool in pools for each in _leaders(pool)]
    leaders.sort(
        key=lambda x: (
            not x[0].chosen_by[0].held,
            -x[1].features["dated_by"],
            -x[0].chosen_by[0].score,
            x[0].date,
        )
    )
    settled: dict[tuple[dt.date, Event | None], Event | None] = {}
    kept: dict[int, list[Candidate]] = defaultdict(list)
    for pool, leader in leaders:
        day = pool.date.toordinal()
        days = range(day - NEIGHBOURING_DAYS, day + NEIGHBOURING_DAYS + 1)
        near = [(n, other) for n in days if n != day for other in kept[n]]
        alike = likeness([leader], [other for _, other in near])[0]
        if alike.max(initial=0) >= _SAME_REPORT and not pool.chosen_by[0].held:
            ordinal, winner = near[int(alike.argmax())]
            key = (dt.date.fromordinal(ordinal), winner.event)
            settled[key] = _joined(settled[key], leader.event)
        else:
            kept[day].append(leader)
            settled[pool.date, leader.event] = leader.event
    return [
        replace(
            pool,
            candidates=tuple(
                replace(each, event=settled[pool.date, each.event])
                for each in pool.candidates
                if (pool.date, each.event) in settled
            ),
        )
        for pool in pools
    ]


def _leaders(pool: DayPool) -> Iterable[Candidate]:
    """The best sentence of each event."""
    worst_first = sorted(pool.candidates, key=Candidate.precedence, reverse=True)
    return {each.event: each for each in worst_first}.values()


def _joined(event: Event | None, other: Event | None) -> Event | None:
    """An article may be among the reports of both, so their counts cannot be added."""
    if event is None or other is None:
        return event
    articles = Counter(event.articles) | Counter(other.articles)
    earlier = min(
        event, other, key=lambda each: (each.first and each.first.published) or dt.date.max
    )
    return Event(event.id, dict(sorted(articles.items())), earlier.first)
