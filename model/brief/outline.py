"""Giving a timeline its title and phases, and keeping them true while its lines are edited."""

import bisect
import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace

from chronoglot.model.brief.phases import phase_starts
from chronoglot.model.brief.titles import Titles, words_of
from chronoglot.model.text.words import words
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.timelines import Entry, Phase, Timeline


def outlined(timeline: Timeline) -> Timeline:
    """A title that it has stays."""
    titles = Titles(timeline)
    phases = _phases(timeline, titles, dict.fromkeys(phase_starts(timeline), ""))
    return replace(timeline, title=timeline.title or titles.of_the_story(), phases=phases)


def reoutlined(before: Timeline, after: Timeline, edits: Sequence[Edit] = ()) -> Timeline:
    """`after` has other lines. A name stays as it was, unless it has a word that they have lost.

    `edits` are the editor's phases, within which none of the others begins.
    """
    language = after.language
    lost = words_of(before.entries, language) - words_of(after.entries, language)
    names = {each.start: each.name * lost.isdisjoint(words(each.name)) for each in before.phases}
    own = {edit.date: edit for edit in edits if edit.date}
    starts = {
        start: name
        for start, name in names.items()
        if not any(day < start <= (edit.end or day) for day, edit in own.items())
    }
    starts |= {day: edit.text or names.get(day, "") for day, edit in own.items()}
    titles = Titles(after)
    phases = _phases(after, titles, starts, exact=frozenset(own))
    is_worth_showing = len(phases) > 1 or any(edit.text for edit in edits)
    is_outdated = (
        lost.intersection(words(after.title)) and after.title == Titles(before).of_the_story()
    )
    title = titles.of_the_story() if is_outdated else after.title
    return replace(after, title=title, phases=phases if is_worth_showing else ())


def _phases(
    timeline: Timeline,
    titles: Titles,
    names: Mapping[dt.date, str],
    exact: frozenset[dt.date] = frozenset(),
) -> tuple[Phase, ...]:
    """Each runs from its first entry to its last, but one that is `exact` from its own day."""
    starts = sorted(names)
    members: dict[dt.date | None, list[Entry]] = {}
    for entry in timeline.entries if starts else ():
        place = bisect.bisect_right(starts, entry.date) - 1
        # A day before them all joins the first, unless the editor has set where that begins.
        start = None if place < 0 and starts[0] in exact else starts[max(0, place)]
        members.setdefault(start, []).append(entry)
    phases: list[Phase] = []
    for start, own in members.items():
        name = (start and names[start]) or titles.of_a_phase(own, phases[-1].name if phases else "")
        first = start if start and start in exact else own[0].date
        phases.append(Phase(name=name, start=first, end=own[-1].date))
    return tuple(phases)
