"""Where a story's phases begin: where its pace or its words change."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from chronoglot.model.brief.key_terms import lines_in
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.timelines import Entry, Timeline

_SHORT_STORY_ENTRIES, _SHORT_STORY_DAYS = 10, 14
_FEWEST_ENTRIES, _MOST_ENTRIES, _MOST_PHASES = 3, 200, 5
_ENTRIES_TO_A_PHASE, _BACKGROUND_DAYS = 5, 365
_WORTH_OF_WORDS, _WORTH_OF_A_KEY_START, _COST_OF_A_PHASE = 10.0, 1.0, 2.0


def phase_starts(timeline: Timeline) -> list[dt.date]:
    """None for a short story, or one that runs on evenly."""
    entries, before = timeline.entries, _background(timeline)
    story = entries[before:]
    if len(story) <= _SHORT_STORY_ENTRIES:
        return []
    if (story[-1].date - story[0].date).days < _SHORT_STORY_DAYS:
        return []
    places = _best_cuts(story, timeline.language)
    starts = [entries[0].date] * bool(before) + [story[n].date for n in places]
    return starts if len(places) > 1 else []


def _background(timeline: Timeline) -> int:
    """How many entries lie long before the news began."""
    first = min((each.date for each in timeline.coverage), default=dt.date.min)
    dates = [each.date for each in timeline.entries]
    long_before = sum((first - day).days > _BACKGROUND_DAYS for day in dates)
    return long_before if 3 * long_before <= len(dates) else 0


def _best_cuts(entries: Sequence[Entry], language: str) -> list[int]:
    """Where each begins, of the phases whose costs have the least sum."""
    count, vectors = len(entries), _vectors(entries, language)
    # A very long timeline is cut only at every few entries, which bounds the work.
    step = math.ceil(count / _MOST_ENTRIES)
    costs: dict[tuple[int, int], float] = {}
    for start in range(0, count, step):
        total, square = defaultdict[str, float](float), 0.0
        for stop in range(start + 1, count + 1):
            for word, weight in vectors[stop - 1].items():
                square += weight * (2 * total[word] + weight)
                total[word] += weight
            if (size := stop - start) >= _FEWEST_ENTRIES and (stop == count or not stop % step):
                days = (entries[stop - 1].date - entries[start].date).days
                pace = size * math.log(1 + days / (size - 1))
                # What its days have in common: the mean likeness of each to the others.
                cohesion = (square - size) / (size - 1)
                is_key = any(each.major for each in entries[start : start + 2])
                worth = _WORTH_OF_WORDS * cohesion + _WORTH_OF_A_KEY_START * is_key
                costs[start, stop] = round(pace + _COST_OF_A_PHASE - worth, 6)
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for _ in range(min(_MOST_PHASES, count // _ENTRIES_TO_A_PHASE)):
        longer = dict(best)
        for (start, stop), cost in costs.items():
            if start in best:
                option = (best[start][0] + cost, [*best[start][1], start])
                longer[stop] = min(longer.get(stop, option), option)
        best = longer
    return best[count][1]


def _vectors(entries: Sequence[Entry], language: str) -> list[dict[str, float]]:
    """Of unit length, with each word by its rarity."""
    bags = [
        {word for line, _ in lines_in(each, language) for word in word_starts(line.text, language)}
        or {str(each.date)}
        for each in entries
    ]
    days = Counter(word for bag in bags for word in bag)
    vectors = [{w: math.log(1 + len(bags) / days[w]) for w in sorted(bag)} for bag in bags]
    return [{w: x / math.hypot(*each.values()) for w, x in each.items()} for each in vectors]
