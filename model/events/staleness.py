"""Whether a topic has been silent far longer than is usual for it."""

import datetime as dt
import itertools
from collections.abc import Iterable

_RECENT_DAYS, _FEWEST_GAPS = 60, 2
# A weekend with a holiday is no news, even for a feed that has never missed a day.
_LEAST, _WITH_NO_HABIT = 7, 30
_TIMES_THE_USUAL, _USUAL_SHARE = 4, 0.9


def is_stale(published: Iterable[dt.date], today: dt.date, after: int | None = None) -> bool:
    """`after` is the most days of silence to allow. By default, its own gaps decide."""
    days = sorted({day for day in published if day <= today})[-_RECENT_DAYS:]
    if not days:
        return False
    gaps = sorted((later - earlier).days for earlier, later in itertools.pairwise(days))
    if after is None and len(gaps) < _FEWEST_GAPS:
        after = _WITH_NO_HABIT
    elif after is None:
        after = max(_LEAST, _TIMES_THE_USUAL * gaps[int(_USUAL_SHARE * (len(gaps) - 1))])
    return (today - days[-1]).days > after
