"""Finds what a sentence says about days, before any of it is placed on the calendar.

Patterns run only in a fixed window around a trigger word, so the time taken grows in step with
the length of the text, whatever the text is.
"""

import re
from dataclasses import dataclass, replace

import regex

from chronoglot.model.dates.language import Language, word_key

REACH = 48
"""How many characters before a trigger word a pattern sees. It sees twice that after it."""

_HAN_DIGITS = str.maketrans("〇○零ｏo一二三四五六七八九两", "000001234567892")
_DIGITS = re.compile(r"\d+")
_NAME_AFTER = regex.compile(r"\S{0,3} \p{Lu}\p{Ll}")
_IN_A_SENTENCE = re.compile(r"\w,? $")
_BUDDHIST_ERA = 543
_DAYS_AS_MONTHS = {30: 1, 365: 12}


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
            match = _covering(rule, text, max(done, start - REACH), start, end)
            if match and (read := _read(match, sentence, language)):
                if not _is_a_lookalike(read[0], kind, sentence, text, (start, end), language):
                    found += read
                    done = match.end()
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
    earliest = max(0, span[0] - REACH)
    traps = [kind] * (not found.nth) + ["places"] * (kind == "month" and found.year is None)
    if any(_covering(language.pattern("traps", name), text, earliest, *span) for name in traps):
        return True
    if not sentence[span[0]].isupper() or found.year or found.nth:
        return False
    if text[span[0] : span[1]] in language.lower_case_names:
        # In a language that writes days and months small, two capitals in a row are a name.
        beside = _NAME_AFTER.match(sentence, span[1]) and not sentence[earliest:].istitle()
        return bool(beside and _IN_A_SENTENCE.search(sentence, earliest, span[0]))
    return bool(_covering(language.pattern("names", kind), sentence, earliest, *span))


def _covering(
    pattern: re.Pattern[str], text: str, earliest: int, start: int, end: int
) -> re.Match[str] | None:
    """The first match that overlaps `start:end`."""
    while (match := pattern.search(text, earliest, end + 2 * REACH)) and match.start() < end:
        if match.end() > start:
            return match
        earliest = match.start() + 1
    return None


def number(written: str, language: Language) -> int:
    """The value of "3", "3rd", "third", "二十八" or "一九九七"."""
    if digits := _DIGITS.search(written):
        return int(digits[0])
    key = word_key(written)
    for table in ("ordinal", "number"):
        if key in language.values[table]:
            return language.values[table][key]
    tens, ten, units = key.translate(_HAN_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(units or 0) if ten else int(tens)


def _read(match: re.Match[str], sentence: str, language: Language) -> list[Expression]:
    """What a rule's named groups say. Empty if its words are ordinary ones here."""
    spans = {
        name.rstrip("123456789"): match.span(name)
        for name, written in match.groupdict().items()
        if written is not None
    }
    groups = {name: match.string[start:end] for name, (start, end) in spans.items()}
    found = Expression(*match.span())
    for name, written in groups.items():
        key = word_key(written)
        value = language.values.get(name, {}).get(key)
        if value is None:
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
        elif name == "era":
            found.year = value + (int(groups["era_year"]) if groups["era_year"].isdigit() else 1)
        elif name in ("relative", "following"):
            found.offset, found.follows = value, name == "following"
            found.vague, found.either_way = key in language.nowadays, key in language.either_way
        elif name == "holiday":
            found.month, found.day = divmod(value, 100)
    for group, part in (("year", "year"), ("month_number", "month"), ("day", "day")):
        if group in groups:
            setattr(found, part, number(groups[group], language))
    if found.year and found.year > _BUDDHIST_ERA + 1800 and language.buddhist_years:
        found.year -= _BUDDHIST_ERA
    if found.nth:
        found.day = 1
    if groups.keys() & {"count", "span"} and not _read_span(found, groups, language):
        return []
    if "first" in groups:
        _order_numbers(found, int(groups["first"]), int(groups["second"]), language)
    return _each_day(found, match.string, spans, language) if "days" in groups else [found]


def _read_span(found: Expression, groups: dict[str, str], language: Language) -> bool:
    """ "Three days ago", or "two years ago today". False if it names no day."""
    unit = language.values["span"][word_key(groups["span"])] if "span" in groups else 1
    if "count" not in groups and unit == 1:
        return False
    count = number(groups["count"], language) if "count" in groups else 1
    count *= -1 if groups.keys() & {"ago", "earlier"} else 1
    found.months_away = count * _DAYS_AS_MONTHS.get(unit, 0)
    found.offset = (found.offset or 0) + (0 if found.months_away else count * unit)
    found.follows, found.if_ahead = bool(groups.keys() & {"earlier", "later"}), "soon" in groups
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
    return key not in language.needs_year


def _order_numbers(found: Expression, first: int, second: int, language: Language) -> None:
    day_first = first > 12 or (second <= 12 and language.numeric_order == "day first")
    found.day, found.month = (first, second) if day_first else (second, first)
    found.swappable = language.numeric_order == "either" and max(first, second) <= 12


def _each_day(
    whole: Expression, text: str, spans: dict[str, tuple[int, int]], language: Language
) -> list[Expression]:
    """ "3 to 5 March" as one expression for each day."""
    each = [
        replace(whole, start=day.start(), end=day.end(), day=number(day[0], language))
        for day in language.pattern("pieces", "day").finditer(text, *spans["days"])
    ]
    days = [expression.day or 0 for expression in each]
    each[0].start, each[-1].end = whole.start, whole.end
    if days == sorted(set(days)):
        return each
    # Not a run of days, so only the number beside the month is one.
    month_leads = spans.get("month", spans["days"]) < spans["days"]
    return each[:1] if month_leads else each[-1:]
