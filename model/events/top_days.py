"""From the scores of days to a timeline's days."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chronoglot.model.events.threads import ThreadVotes, days_of_threads
from chronoglot.schemas.candidates import ChosenDay
from chronoglot.schemas.settings import TimelineRequest

FEWEST_DAYS, _MOST = 5, 50
_LEAST_SPARES = 3
# An article that is off the subject counts for less than one.
_LEAST_ATTENTION = 1.4
_SHARE_OF_A_PEAK, _SHARE_OF_ALL = 0.2, 0.01
_SMALL_STORY, _LARGE_STORY = 75, 150
_DAYS_TO_A_ROOT, _REPORTS_OF_AN_EVENT = 1.8, 2


def choose_days(
    request: TimelineRequest,
    topic: str,
    scores: Mapping[dt.date, float],
    attention: Mapping[dt.date, float],
    spares: bool = False,
    articles: float = math.inf,
    corrected: Iterable[dt.date] = (),
    is_final: bool = True,
    news: Mapping[dt.date, float] | None = None,
    thread_votes: ThreadVotes = (),
) -> list[ChosenDay]:
    """The best days in the request's window, and with `spares` twice as many again, and threads'.

    The pinned and `corrected` days follow. They take a place only when the timeline is assembled,
    since it is not known before whether they have anything to say.
    """
    ranked = sorted(filter(request.admits, scores), key=lambda day: (-scores[day], day))
    told = [news[day] for day in ranked] if news else ()
    length = request.dates or timeline_length((attention[day] for day in ranked), articles, told)
    edits = request.edits_of(topic)
    ranked = [day for day in ranked if day not in edits.dropped_days]
    threads = days_of_threads(thread_votes, set(ranked), length) if spares else {}
    running = length + spares * (2 * length + _LEAST_SPARES)
    ranked = [day for place, day in enumerate(ranked) if place < running or day in threads]
    least = min(scores.values(), default=0.0)
    held = edits.pinned_days.union(corrected) - edits.dropped_days
    # Where a later stage makes the final choice, a held day also runs in it like any other.
    settled = held.intersection(ranked) if is_final else set()

    def chosen(day: dt.date) -> ChosenDay:
        score = scores.get(day, least)
        own = threads.get(day, ())
        return ChosenDay(
            request=request, topic=topic, date=day, score=score, length=length, threads=own
        )

    return [
        *(replace(chosen(day), held=day in settled) for day in ranked),
        *(replace(chosen(day), held=True, added=True) for day in sorted(held - settled)),
    ]


def timeline_length(
    attention: Iterable[float], articles: float = math.inf, news: Sequence[float] = ()
) -> int:
    """`news` has, for each day, how many articles tell a major event of it, named or not.

    In a small story, which days its articles name twice is luck. So its length lies halfway
    between its number of events and what is usual for its size.
    """
    length = float(min(_MOST, _days_that_stand_out(attention, articles)))
    if news and articles < _LARGE_STORY:
        events = sum(min(1, each / _REPORTS_OF_AN_EVENT) for each in news)
        own = math.sqrt(events * _DAYS_TO_A_ROOT * math.sqrt(articles))
        length += (own - length) * min(1, (_LARGE_STORY - articles) / (_LARGE_STORY - _SMALL_STORY))
    return max(FEWEST_DAYS, min(_MOST, round(length)))


def _days_that_stand_out(attention: Iterable[float], articles: float) -> int:
    """Those that got two reports or more, and a fifth of what the third biggest got.

    The two biggest days are passed over, since one event often dwarfs the rest of its story.
    Where three do, a hundredth of the story's `articles` is enough.
    """
    ordered = sorted(attention, reverse=True)
    peak = ordered[:3][-1] if ordered else 0
    bar = max(_LEAST_ATTENTION, min(_SHARE_OF_A_PEAK * peak, _SHARE_OF_ALL * articles))
    return sum(each >= bar for each in ordered)
