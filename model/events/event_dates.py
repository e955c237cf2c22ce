"""Giving an event one day, when articles put it on several that lie close together."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chronoglot.model.events.likeness import likeness
from chronoglot.model.events.reports import joined
from chronoglot.model.events.weights import Likeness, Reach
from chronoglot.schemas.candidates import Candidate, DayPool
from chronoglot.schemas.timelines import Event


def settle_days(pools: Sequence[DayPool]) -> list[DayPool]:
    """The day that most articles name keeps the event, and gains the other day's reports."""
    leaders = [(pool, each) for pool in pools for each in _leaders(pool)]
    leaders.sort(
        key=lambda x: (
            not x[0].chosen_by[0].held,
            -x[1].features["dated_by"]
            - 1.5 * round(x[1].features["major"] * x[1].features["timely"]),
            -x[0].chosen_by[0].score,
            x[0].date,
        )
    )
    settled: dict[tuple[dt.date, Event | None], Event | None] = {}
    kept: dict[int, list[Candidate]] = defaultdict(list)
    for pool, leader in leaders:
        day = pool.date.toordinal()
        days = range(day - Reach.NEIGHBOURING_DAYS, day + Reach.NEIGHBOURING_DAYS + 1)
        # Two days that several articles each name had two events, however alike.
        named = leader.features["dated_by"]
        near = [
            (n, other)
            for n in days
            for other in kept[n]
            if n != day and (named <= 1 or 3 * named <= other.features["dated_by"])
        ]
        alike = likeness([leader], [other for _, other in near])[0]
        if alike.max(initial=0) >= Likeness.RETOLD and not pool.chosen_by[0].held:
            ordinal, winner = near[int(alike.argmax())]
            key = (dt.date.fromordinal(ordinal), winner.event)
            event = settled[key]
            settled[key] = event and leader.event and joined(event, leader.event)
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
