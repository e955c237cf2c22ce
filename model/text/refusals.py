"""Every reason to refuse a sentence as a line. The first rule of a stage that holds gives it."""

import datetime as dt
import enum
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import regex

from chronoglot.model.dates import looks_ahead, month_names
from chronoglot.model.text import shapes
from chronoglot.model.text.foreign import is_foreign
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import words

HEADLINE, ANOTHER_STORY, WEAK = "headline", "another story", "weak"

_LONGEST = 1200
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d)")
_QUOTED = re.compile(r"``.*?(?:''|$)|[\"“„«「].*?(?:[\"”“»」]|$)")
_RESTART = regex.compile(
    r"(?<=\b(\p{L}{0,20}\p{Ll}{2})(?: ')? )(\p{Lu}\p{Ll}{1,2}(?= \p{Ll})|\p{Lu}(?= [\p{L}\d]{3}))"
)


class Stage(enum.Enum):
    SHAPE = enum.auto()
    """In cleaning, by its looks. It is no sentence of the story, and this is its `flaw`."""
    WORDS = enum.auto()
    """For a day, by its words. It is never shown, but may still report an event."""
    MEANING = enum.auto()
    """Once it is embedded and judged. It is doubtful: shown only if its day has nothing better."""


class Line(NamedTuple):
    text: str
    length: int
    language: str = ""
    day: dt.date = dt.date.min
    features: Mapping[str, float] = {}


def _is_a_quotation(line: Line) -> bool:
    return 2 * sum(map(len, _QUOTED.findall(line.text))) > len(line.text)


def _names_another_time(line: Line) -> bool:
    if line.features["names_day"]:
        return False
    months = (name for name in month_names(line.language) if len(name) > 4)
    years = set(map(int, _YEAR.findall(line.text)))
    return bool(years - {line.day.year}) or not set(words(line.text)).isdisjoint(months)


def _is_of_another_year(line: Line) -> bool:
    """An article that looks back on "15 March" does not move that day to its own year."""
    return bool(line.features["twinned"]) and str(line.day.year) not in line.text


def _strays(line: Line) -> bool:
    """Far from the story in meaning, or with no name of it nearby.

    That its article is on the story excuses only a good sentence.
    """
    own = line.features
    is_named = own["near_subject"] or (own["on_subject"] and not own["weak"])
    return not is_named or own["on_story"] < -0.4


def _starts_again(line: Line) -> bool:
    """As in "... over the spill The company said". But not in "the influenza A virus"."""
    known = phrases(line.language)
    return any(
        word.lower() in known.articles and (len(word) > 1 or last.lower() not in known.lettered)
        for last, word in _RESTART.findall(line.text)
    )


RULES: tuple[tuple[Stage, str, Callable[[Line], object]], ...] = (
    (Stage.SHAPE, "too long", lambda s: s.length > 90 or len(s.text) > _LONGEST),
    (Stage.SHAPE, "fragment", lambda s: shapes.is_too_short(s.text, s.length)),
    (Stage.SHAPE, "menu", lambda s: shapes.is_markup(s.text)),
    (Stage.SHAPE, "garbled", lambda s: shapes.is_garbled(s.text)),
    (Stage.SHAPE, "caption", lambda s: shapes.has_a_credit(s.text)),
    (Stage.SHAPE, "fragment", lambda s: shapes.is_cut_off(s.text)),
    (Stage.SHAPE, HEADLINE, lambda s: not shapes.ends_a_sentence(s.text)),
    (Stage.SHAPE, "menu", lambda s: shapes.is_a_row_of_titles(s.text, s.length)),
    (Stage.WORDS, "question", lambda s: not set("?!？！").isdisjoint(s.text)),
    (Stage.WORDS, "foreign", lambda s: is_foreign(s.text, s.language)),
    (Stage.WORDS, "forecast", lambda s: looks_ahead(s.text, s.language)),
    (Stage.WORDS, "another day", _names_another_time),
    (Stage.WORDS, "another year", _is_of_another_year),
    (Stage.MEANING, ANOTHER_STORY, lambda s: s.features["off_query"]),
    (Stage.MEANING, ANOTHER_STORY, lambda s: s.features["abroad"]),
    (Stage.MEANING, ANOTHER_STORY, _strays),
    (Stage.MEANING, "run-on", _starts_again),
    (Stage.MEANING, "quotation", _is_a_quotation),
    (Stage.MEANING, "run-on", lambda s: s.length > 65),
    (Stage.MEANING, "not prose", lambda s: s.features["clean"] < 0.35),
    (Stage.MEANING, "back reference", lambda s: s.features["alone"] < 0.7),
    (Stage.MEANING, WEAK, lambda s: s.features["weak"]),
)
_BY_STAGE = {stage: [rule[1:] for rule in RULES if rule[0] is stage] for stage in Stage}


def refusal(line: Line, stage: Stage) -> str:
    """Empty if no rule holds."""
    for reason, holds in _BY_STAGE[stage]:
        if holds(line):
            return reason
    return ""


def find_flaw(text: str) -> str:
    return refusal(Line(text, shapes.rough_length(text[: _LONGEST + 1])), Stage.SHAPE)
