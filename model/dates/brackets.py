"""Dates in square brackets after "yesterday" and "last year", as an editor would add them."""

import datetime as dt
import functools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from babel import Locale
from babel.dates import format_date, format_interval, format_skeleton

from chronoglot.model.dates.builtin import ArticleReader
from chronoglot.model.dates.deictics import Deictic, Period, find_deictics, period_of
from chronoglot.model.dates.frame import DAYS_IN_TRANSIT
from chronoglot.model.dates.language import base_code, load_language
from chronoglot.model.dates.speech import days_of_speech
from chronoglot.model.languages import language_data

_BRACKET = re.compile(r" ?\[([^\[\]]{1,60})\]")
_PADDING = re.compile(r"\u2009|(?<!\d)0(?=\d)")
_NUMBER = re.compile(r"\d+")
# Within the calendar by more than any of the words can reach.
_YEARS = range(1500, 3000)
_FRESH_DAYS = 7


@dataclass(frozen=True, slots=True)
class Origin:
    """The sentence that a line shows or translates."""

    text: str
    language: str
    published: dt.date
    days: Collection[dt.date]
    """Those that it was tagged with, in its article."""


def with_dates(text: str, language: str, day: dt.date, origin: Origin) -> str:
    """`text`, which stands under `day`, with a date after each word that surely has one.

    A word gets one only if the source sentence names the same day, week, month or year.
    """
    if not _has_words(language) or origin.published.year not in _YEARS:
        return text
    if not (wanting := [each for each in find_deictics(text, language) if each.is_sure]):
        return text
    meant = _meant(origin, day)
    space = " " * (load_language(language).spaced or base_code(language) == "th")
    for each in reversed(wanting):
        if period := meant.get(each.meaning):
            label = _label(period, day.year, base_code(language))
            text = f"{text[: each.end]}{space}[{label}]{text[each.end :]}"
    return text


def without_dates(text: str, language: str) -> str:
    """The text without the brackets of `with_dates`. Any others stay."""
    if "[" not in text or not _has_words(language):
        return text
    shapes = _shapes(base_code(language))
    dated = [each for each in _BRACKET.finditer(text) if _NUMBER.sub("0", each[1]) in shapes]
    ends = {each.end for each in find_deictics(_cut(text, dated), language)} if dated else set()
    ours, removed = [], 0
    for each in dated:
        if each.start() - removed in ends:
            ours.append(each)
        removed += len(each[0])
    return _cut(text, ours)


def _cut(text: str, brackets: list[re.Match[str]]) -> str:
    for each in reversed(brackets):
        text = text[: each.start()] + text[each.end() :]
    return text


def _has_words(language: str) -> bool:
    return "dates" in language_data(base_code(language))


def _meant(origin: Origin, day: dt.date) -> dict[tuple[str, int, int], Period]:
    """What each of the source's words refers to, where that is beyond doubt."""
    words = find_deictics(origin.text, origin.language)
    written = _written_on(origin, words)
    if written is None:
        return {}
    mentions = ArticleReader(load_language(origin.language), written).read(origin.text)
    is_named = any((each.day.month, each.day.day) == (day.month, day.day) for each in mentions)
    if (written - day).days > _FRESH_DAYS and not is_named:
        return {}  # An item of a chronology counts from its own day, or from the article's.
    meant: dict[tuple[str, int, int], set[Period | None]] = {}
    for each in words:
        said = days_of_speech(origin.text, origin.language, each.start, written, mentions)
        periods = {period_of(each, today, origin.language) for today in said}
        if each.unit == "day":
            periods = {p if p and p.first in origin.days else None for p in periods}
        meant.setdefault(each.meaning, set()).update(periods if each.is_deictic else [None])
    return {key: only for key, (only, *others) in meant.items() if only and not others}


def _written_on(origin: Origin, words: list[Deictic]) -> dt.date | None:
    """The publication day, unless the sentence's tags show that a dateline gave another."""
    days = [each for each in words if each.unit == "day" and each.is_deictic]
    for lag in sorted(DAYS_IN_TRANSIT, key=abs):
        today = origin.published - dt.timedelta(lag)
        periods = (period_of(each, today, origin.language) for each in days)
        if all(period and period.first in origin.days for period in periods):
            return today
    return None


def _label(period: Period, year: int, language: str) -> str:
    """With its year, unless that is `year`."""
    locale, (unit, first, last) = _locale(language), period
    mark = "" if first.year == last.year == year else "y"
    if unit == "day":
        label = (
            format_date(first, "long", locale)
            if mark
            else format_skeleton("MMMMd", first, locale=locale)
        )
    elif unit == "week":
        label = format_interval(first, last, f"{mark}MMMd", locale=locale)
    elif unit == "month" and not mark:
        label = format_date(first, "LLLL", locale)
        label = (
            format_skeleton("MMM", first, locale=locale)
            if not load_language(language).spaced
            else label
        )
    else:
        label = format_skeleton("yMMMM" if unit == "month" else "y", first, locale=locale)
    return " ".join(_PADDING.sub("", label).split())


@functools.cache
def _locale(language: str) -> Locale:
    # The day comes first, as on the page.
    return Locale.parse({"en": "en_GB", "no": "nb"}.get(language, language))


@functools.cache
def _shapes(language: str) -> frozenset[str]:
    """Every label that there can be, with each number as 0."""
    return frozenset(
        _NUMBER.sub("0", _label(period, year, language))
        for period in _samples()
        for year in (period.first.year, 0)
    )


def _samples() -> Iterator[Period]:
    for month in range(1, 13):
        first, late = dt.date(2011, month, 1), dt.date(2011, month, 28)
        yield from (Period(unit, first, first) for unit in ("day", "month", "year"))
        yield from (Period("week", day, day + dt.timedelta(6)) for day in (first, late))
