"""Calendar arithmetic: which day a partial date means, seen from another day."""

import datetime as dt
from collections.abc import Iterable

import jdatetime

from chronoglot.model.dates.expressions import Expression

_NEVER = 10_000.0
_SOLAR_ERA = 621

# What a day behind and a day ahead cost. A tense is weaker evidence than "last" or "next": a
# sentence in the past tense can name a day that is still a few weeks off.
_COSTS = {
    "past": (1, _NEVER),
    "future": (_NEVER, 1),
    "happened": (1, _NEVER),
    "past tense": (1, 12),
    "future tense": (3, 1),
    "scheduled tense": (3, 1),
    "upcoming tense": (2, 1),
    "planned": (2, 3),
    "near": (1, 1),
}
_UNCUED_COSTS = (1, 3)
_WEEKS = {
    "week_before_last": -2,
    "last_week": -1,
    "this_week": 0,
    "next_week": 1,
    "week_after_next": 2,
}


def calendar_day(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None


def _day_in(found: Expression, year: int, month: int) -> dt.date | None:
    """`year` is in the expression's own calendar."""
    assert found.day is not None
    if found.solar:
        try:
            day: dt.date = jdatetime.date(year, month, found.day).togregorian()
        except ValueError:
            return None
        return day
    if not found.nth:
        return calendar_day(year, month, found.day)
    month_days = filter(None, (calendar_day(year, month, day) for day in range(1, 32)))
    such = [day for day in month_days if day.isoweekday() == found.weekday]
    return next(iter(such[found.nth - (found.nth > 0) :]), None)


def shift_months(day: dt.date, months: int) -> dt.date | None:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return calendar_day(year, month + 1, day.day)


def shift(day: dt.date, days: int) -> dt.date | None:
    ordinal = day.toordinal() + days
    return dt.date.fromordinal(ordinal) if 1 <= ordinal <= dt.date.max.toordinal() else None


def _cheapest(days: Iterable[dt.date | None], origin: dt.date, lean: str) -> dt.date | None:
    behind, ahead = _COSTS.get(lean, _UNCUED_COSTS)

    def cost(day: dt.date) -> float:
        distance = (day - origin).days
        return distance * ahead if distance > 0 else -distance * behind

    return min(filter(None, days), key=cost, default=None)


def place_in_year(found: Expression, published: dt.date | None) -> dt.date | None:
    """A date that gives its year."""
    if found.year is None or found.month is None or found.day is None:
        return None
    year = found.year
    if year < 100:
        if published is None:
            return None
        latest = published.year + 10
        year = latest - (latest - year) % 100
    day = _day_in(found, year, found.month)
    if found.swappable and published:
        return _cheapest([day, calendar_day(year, found.day, found.month)], published, "past tense")
    return day


def place_date(found: Expression, origin: dt.date, lean: str) -> dt.date | None:
    """A day of the month that lacks its year, and perhaps its month."""
    assert found.day is not None
    if found.month is None:
        steps = (0, -1, 1) if found.month_offset is None else (found.month_offset,)
        months = [divmod(origin.year * 12 + origin.month - 1 + step, 12) for step in steps]
        days = [_day_in(found, year, month + 1) for year, month in months]
    else:
        steps = (0, -1, 1) if found.year_offset is None else (found.year_offset,)
        year = origin.year
        if found.solar:
            year -= _SOLAR_ERA + ((origin.month, origin.day) < (3, 21))
        days = [_day_in(found, year + step, found.month) for step in steps]
    fitting = [day for day in days if day and day.isoweekday() == found.weekday]
    if found.month is None and found.weekday and not fitting:
        return place_weekday(found.weekday, origin, lean)
    return _cheapest(fitting or days, origin, lean)


def place_weekday(weekday: int, origin: dt.date, lean: str) -> dt.date | None:
    ahead = (weekday - origin.isoweekday()) % 7
    behind = -ahead % 7
    if lean in _WEEKS:
        return shift(origin, weekday - origin.isoweekday() + 7 * _WEEKS[lean])
    if lean in ("past", "before_last"):
        return shift(origin, -(behind or 7) - 7 * (lean != "past"))
    if lean in ("future", "after_next"):
        return shift(origin, (ahead or 7) + 7 * (lean != "future"))
    # With nothing to go by, news is about the days behind, unless the day named is very near.
    furthest = {
        "happened": 0,
        "past tense": 0,
        "future tense": 6,
        "scheduled tense": 6,
        "upcoming tense": 6,
        "planned": 5,
        "near": 3,
    }
    return shift(origin, ahead if ahead <= furthest.get(lean, 1) else -behind)
