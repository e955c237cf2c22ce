"""Finds what a sentence says about days, before any of it is placed on the calendar.

Patterns run only in a fixed window around a trigger word, so the time taken grows in step with
the length of the text, whatever the text is.
"""

import re
from dataclasses import dataclass, replace

from chronoglot.model.dates.language import Language, word_key
from chronoglot.model.dates.lookalikes import REACH, covering, is_a_name, is_trapped

_HAN_DIGITS = str.maketrans("〇○零ｏo一二三四五六七八九两", "000001234567892")
_DIGITS = re.compile(r"\d+")
_ENDS_A_DATELINE = re.compile(r"\.? ?(?:[(/]|[-–—]{1,2}(?: |\Z))")
_BUDDHIST_ERA = 543
_SOLAR_YEARS = range(1300, 1500)
_DAYS_AS_MONTHS = {30: 1, 365: 12, 3650: 120, 36500: 1200}


@dataclass(slots=True)
class Expression:
    """The parts of a date that the characters `start:end` give. Absent parts are None."""

    start: int
    end: int
    day: int | None = None
    month: int | None = None
    year: int | None = None
    """In full, or its last two digits."""
    weekday: int | None = None
    """1 is Monday."""
    offset: int | None = None
    """Days from publication, or from the last day mentioned if `follows`."""
    year_offset: int | None = None
    month_offset: int | None = None
    months_away: int = 0
    """Added to `offset`, as in "a year ago today"."""
    weeks_away: int = 0
    """Added to `weekday`, as in "a week on Friday"."""
    nth: int | None = None
    """Which such `weekday` of the month, with -1 for the last."""
    solar: bool = False
    """Whether it is in the Persian calendar."""
    follows: bool = False
    """Whether its offsets count from the last day mentioned."""
    if_ahead: bool = False
    """Whether it is a length of time unless its verb looks ahead, as "in three days" is."""
    either_way: bool = False
    """Whether only the tense tells yesterday from tomorrow."""
    swappable: bool = False
    """Whether day and month may be the other way round, as in 3/4/2011."""
    vague: bool = False
    """Whether it may mean "nowadays"."""
    direction: str = ""
    """What the words next to it say: "past", "future", "last_week" and so on."""


def find_expressions(sentence: str, text: str, language: Language) -> list[Expression]:
    """The expressions of `sentence` in order, none overlapping. `text` is `fold(sentence)`."""
    found: list[Expression] = []
    done = 0
    for trigger in language.triggers.finditer(" " + text):
        start, end = trigger.start(1) - 1, trigger.end(1) - 1
        if start < done:
            continue
        kind = language.trigger_kinds.get(word_key(trigger[1]), "digits")
        for rule in language.rules(kind):
            match = covering(rule, text, max(done, start - REACH), start, end)
            if match and (read := _read(match, sentence, language)):
                if not _is_a_lookalike(read[0], kind, sentence, text, (start, end), language):
                    found += read
                    done = max(match.end(), read[-1].end)
                break
    return found


def _is_a_lookalike(
    found: Expression,
    kind: str,
    sentence: str,
    text: str,
    span: tuple[int, int],
    language: Language,
) -> bool:
    """A habit, or the name of a person, a street or a paper."""
    if found.nth:
        return False
    if is_trapped(kind, text, span, language):
        return True
    if found.year is not None:
        return False
    if kind == "month" and is_trapped("places", text, span, language):
        return True
    return not (found.day and found.weekday) and is_a_name(kind, sentence, text, span, language)


def number(written: str, language: Language) -> int:
    """The value of "3", "3rd", "third", "二十八" or "一九九七"."""
    if digits := _DIGITS.search(written.replace(".", "")):
        return int(digits[0])
    key = word_key(written)
    for table in ("ordinal", "number"):
        if key in language.values[table]:
            return language.values[table][key]
    tens, ten, units = key.translate(_HAN_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(units or 0) if ten else int(tens)


def said_in(match: re.Match[str]) -> dict[str, tuple[int, int]]:
    """Where each named group matched, without the digit that tells its uses apart."""
    return {
        name.rstrip("0123456789"): match.span(name)
        for name, written in match.groupdict().items()
        if written is not None
    }


def _read(match: re.Match[str], sentence: str, language: Language) -> list[Expression]:
    """What a rule's named groups say. Empty if its words are ordinary ones here."""
    spans, found = said_in(match), Expression(*match.span())
    is_open = "tail" in spans and not spans.keys() & {"year", "year_offset", "year_after"}
    after = language.pattern("years", "after") if is_open else None
    if tail := after and after.match(match.string, found.end, found.end + REACH):
        spans, found.end = spans | said_in(tail), tail.end()
    groups = {name: match.string[start:end] for name, (start, end) in spans.items()}
    for name, written in groups.items():
        if name not in language.values:
            continue
        key = word_key(written)
        if (value := language.values[name].get(key)) is None:
            continue
        if "year" not in groups and not _is_date_word(key, spans[name], sentence, language):
            return []
        if name in ("month", "weekday", "year_offset", "month_offset", "nth"):
            setattr(found, name, value)
        elif name in ("year_after", "month_after"):
            setattr(found, name.replace("after", "offset"), value)
            found.follows = True
        elif name == "solar_month":
            found.month, found.solar = value, True
        elif name == "roman_month":
            found.month = value
        elif name == "era":
            found.year = value + number(groups["era_year"].replace("元", "1"), language)
        elif name in ("relative", "following"):
            found.offset, found.follows = value, name == "following"
            found.vague = key in language.nowadays and "dated" not in groups
            found.either_way = key in language.either_way
        elif name == "holiday":
            found.month, found.day = divmod(value, 100)
    for group, part in (("year", "year"), ("month_number", "month"), ("day", "day")):
        if group in groups:
            setattr(found, part, number(groups[group], language))
    if found.year:
        _read_calendar(found, found.year, language)
    if found.nth:
        found.day = 1
    if groups.keys() & {"count", "span"} and not _read_span(found, groups, language):
        return []
    if found.offset is not None and found.year_offset is not None:
        found.months_away, found.vague = 12 * found.year_offset, False
    if "first" in groups:
        _order_numbers(found, int(groups["first"]), int(groups["second"]), language)
    return _each_day(found, match.string, spans, language) if "days" in groups else [found]


def _read_calendar(found: Expression, year: int, language: Language) -> None:
    found.solar |= language.solar_years and year in _SOLAR_YEARS
    if language.buddhist_years and not 100 <= year <= _BUDDHIST_ERA + 1800:
        found.year = (year if year >= 100 else year + 2500) - _BUDDHIST_ERA


def _read_span(found: Expression, groups: dict[str, str], language: Language) -> bool:
    """ "Three days ago", or what moves a date or a weekday. False if it names no day."""
    unit = language.values["span"][word_key(groups["span"])] if "span" in groups else 1
    if "count" not in groups and unit == 1:
        return False
    count = number(groups["count"], language) if "count" in groups else 1
    count *= -1 if groups.keys() & {"ago", "earlier"} else 1
    months = count * _DAYS_AS_MONTHS.get(unit, 0)
    found.if_ahead = "soon" in groups
    if found.month:
        found.year_offset = months // 12
    elif found.weekday:
        # Eight days are a week, and fifteen are two.
        found.weeks_away = 0 if months else round(count * unit / 7)
        found.direction = "this_week" if "in_week" in groups and not months else ""
    else:
        found.months_away = months
        found.offset = (found.offset or 0) + (0 if months else count * unit)
        found.follows = bool(groups.keys() & {"earlier", "later"})
        found.vague = found.either_way = False
    return True


def _is_date_word(key: str, span: tuple[int, int], sentence: str, language: Language) -> bool:
    """Tells "3 May" from "3 may", and "morgen" from "am Morgen"."""
    start = span[0]
    if key in language.capitalized:
        return sentence[start].isupper() or sentence[max(0, start - 200) : start + 200].islower()
    if key in language.lower_case:
        opens = not sentence[max(0, start - 3) : start].rstrip()[-1:].isalnum()
        return opens or not sentence[start : span[1]].istitle()
    return key not in language.needs_year or bool(_ENDS_A_DATELINE.match(sentence, span[1]))


def _order_numbers(found: Expression, first: int, second: int, language: Language) -> None:
    day_first = first > 12 or (second <= 12 and language.numeric_order == "day first")
    found.day, found.month = (first, second) if day_first else (second, first)
    found.swappable = language.numeric_order == "either" and max(first, second) <= 12


def _each_day(
    whole: Expression, text: str, spans: dict[str, tuple[int, int]], language: Language
) -> list[Expression]:
    """ "3 to 5 March" as one expression for each day."""
    written = [*language.pattern("pieces", "day").finditer(text, *spans["days"])]
    if len(written) == 1:
        whole.day = number(written[0][0], language)
        return [whole]
    each = [
        replace(whole, start=day.start(), end=day.end(), day=number(day[0], language))
        for day in written
    ]
    days = [expression.day or 0 for expression in each]
    each[0].start, each[-1].end = whole.start, whole.end
    if days == sorted(set(days)):
        return each
    # Not a run of days, so only the number beside the month is one.
    month_leads = spans.get("month", spans["days"]) < spans["days"]
    return each[:1] if month_leads else each[-1:]
