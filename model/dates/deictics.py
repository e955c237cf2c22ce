"""Words that count from the day of writing: "yesterday", "three days ago", "last year"."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import regex

from chronoglot.model.dates.expressions import Expression, find_expressions, said_in
from chronoglot.model.dates.language import Language, base_code, load_language, word_key
from chronoglot.model.dates.lookalikes import REACH, is_trapped
from chronoglot.model.dates.resolving import shift, shift_months
from chronoglot.model.dates.tense import tense_at
from chronoglot.model.languages import fold

# Beyond this, a count of days is a round number.
_MOST_DAYS = 7
_IN_A_SENTENCE = regex.compile(r"(?r)[\p{L},] ")
_CLOSING_QUOTE = regex.compile(r" ?[,.]? ?(?:''|[\"”»]|['’](?!\w))")
_COMMA = regex.compile(r",(?!\d)|[，،]")
_BRACKET_FOLLOWS = regex.compile(r" ?(?:\[|-lsb-)")
_WEEKS_FROM_SATURDAY = ("ar", "fa")


class Period(NamedTuple):
    unit: str
    first: dt.date
    last: dt.date


@dataclass(frozen=True, slots=True)
class Deictic:
    start: int
    end: int
    """Where its date would stand."""
    unit: str
    """ "day", "week", "month" or "year"."""
    steps: int
    months: int = 0
    """Added to the days, as in "a year ago today"."""
    is_deictic: bool = True
    """False where it may mean something else, such as "nowadays" or "the final year"."""
    has_its_date: bool = False

    @property
    def meaning(self) -> tuple[str, int, int]:
        return self.unit, self.steps, self.months

    @property
    def is_sure(self) -> bool:
        return self.is_deictic and not self.has_its_date


def find_deictics(sentence: str, language: str) -> list[Deictic]:
    """In order."""
    rules, text = load_language(language), fold(sentence)
    expressions = find_expressions(sentence, text, rules) if rules.may_trigger(text) else []
    found = [*_days(sentence, text, expressions, rules)]
    found += [
        each
        for each in _periods(sentence, text, expressions, rules)
        if not any(day.start < each.end and each.start < day.end for day in found)
    ]
    return sorted(found, key=lambda each: each.start)


def _days(
    sentence: str, text: str, expressions: list[Expression], language: Language
) -> Iterator[Deictic]:
    for index, found in enumerate(expressions):
        if found.offset is None or found.follows:
            continue
        steps, span = found.offset, (found.start, found.end)
        is_deictic = not found.if_ahead and abs(steps) <= _MOST_DAYS
        if found.vague or found.either_way:
            tense = _tense_beside(sentence, text, *span, language)
            is_deictic &= tense in ("past", "future", "scheduled")
            steps = steps if tense == "past" else abs(steps)
        end = _end(text, found.end, "day", language)
        beside = expressions[max(0, index - 1) : index] + expressions[index + 1 : index + 3]
        gaps = (text[min(end, e.end) : max(found.start, e.start)] for e in beside if e.day)
        yield Deictic(
            found.start,
            end,
            "day",
            steps,
            found.months_away,
            is_deictic and not _means_another(sentence, text, span, "day", language),
            _has_bracket(text, end)
            or any(map(language.pattern("deictics", "gap").fullmatch, gaps)),
        )


def _tense_beside(sentence: str, text: str, start: int, end: int, language: Language) -> str:
    """Of a verb between the same commas: "Homs, today in rebel hands," has none."""
    commas = [each.start() for each in _COMMA.finditer(text)]
    first = max((at + 1 for at in commas if at < start), default=0)
    # "Today, ..." goes with what follows.
    last = min((at for at in commas if at >= end + 2 * (start < 3)), default=len(text))
    own = slice(first, last)
    return tense_at(sentence[own], text[own], start - first, end - first, language, in_clause=True)


def _periods(
    sentence: str, text: str, expressions: list[Expression], language: Language
) -> Iterator[Deictic]:
    for match in language.pattern("deictics", "periods").finditer(text):
        [(table, span)] = said_in(match).items()
        unit = table.removesuffix("_offset")
        end = _end(text, match.end(), "period", language)
        is_dated = language.pattern("deictics", f"{unit}_named").match(text, end, end + REACH)
        # In "on Monday last week", the week only says which Monday.
        is_weekday = unit == "week" and any(
            each.weekday and each.start < end + 2 and span[0] < each.end + 8 for each in expressions
        )
        yield Deictic(
            match.start(),
            end,
            unit,
            language.values[table][word_key(text[slice(*span)])],
            is_deictic=not _means_another(sentence, text, match.span(), "period", language),
            has_its_date=bool(is_dated or is_weekday or _has_bracket(text, end)),
        )


def _end(text: str, end: int, kind: str, language: Language) -> int:
    """Past what belongs to the word, as in "yesterday morning's"."""
    tail = language.pattern("deictics", f"{kind}_tail").match(text, end, end + REACH)
    return tail.end() if tail else end


def _has_bracket(text: str, end: int) -> bool:
    return bool(_BRACKET_FOLLOWS.match(text, end))


def _means_another(
    sentence: str, text: str, span: tuple[int, int], kind: str, language: Language
) -> bool:
    """A capital makes a name of it inside a sentence, as in "told Today", or alone in quotes."""
    start, end = span
    is_name = sentence[start : start + 2].istitle() and (
        _IN_A_SENTENCE.match(sentence, 0, start) or _CLOSING_QUOTE.match(sentence, end)
    )
    return bool(is_name) or is_trapped(f"not_{kind}", text, span, language)


def period_of(word: Deictic, today: dt.date | None, language: str) -> Period | None:
    """What the word refers to if it is said on that day, in that language. None if in doubt."""
    if today is None:
        return None
    if word.unit == "day":
        day = shift(today, word.steps)
        day = day and shift_months(day, word.months)
        return Period("day", day, day) if day else None
    if word.unit == "week":
        passed = (today.weekday() + 2 * (base_code(language) in _WEEKS_FROM_SATURDAY)) % 7
        first = today + dt.timedelta(7 * word.steps - passed)
        # On a week's last day, "last week" is as often the one that is ending.
        return Period("week", first, first + dt.timedelta(6)) if passed < 6 else None
    if load_language(language).solar_years:
        return None
    start = today.replace(day=1, month=1 if word.unit == "year" else today.month)
    day = shift_months(start, word.steps * (12 if word.unit == "year" else 1))
    return Period(word.unit, day, day) if day else None
