"""Amounts that English words differently: 10 inches for 25 cm, "about a hundred" for centaine."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import regex

from chronoglot.model.faithfulness.claims import Claim
from chronoglot.model.faithfulness.details import find_details
from chronoglot.model.faithfulness.vocabulary import vocabulary
from chronoglot.model.languages import fold
from chronoglot.schemas.summaries import Passage

# Each unit's names, and its size in metres or kilograms.
_METRIC = {
    r"cm\b|[cz]ent[ií]m[eè]t\w+|厘米": (0.01, "m"),
    r"m\b|m[eè]t(?:er|re|ro|ri)[sn]?\b|米": (1, "m"),
    r"km\b|(?:k|ch)il[oó]m[eè]t\w+|公里": (1000, "m"),
    r"kg\b|(?:k|ch)ilo(?:s?\b|gram\w+)|公斤": (1, "kg"),
}
_IMPERIAL = {
    r"inch(?:es)?\b": (0.0254, "m"),
    r"f(?:oo|ee)?t\b": (0.3048, "m"),
    r"yards?\b": (0.9144, "m"),
    r"miles?\b": (1609, "m"),
    r"pounds?\b|lbs?\b": (0.4536, "kg"),
}
# The unit of "2 to 4 inches" is that of both numbers.
_RANGE = r"(?:\s*(?:\w{1,3}\s|[-–])\s*\d[\d.,]*)?"
_ROUNDING = 0.05
_ABOUT = regex.compile(r"(?i)\b(?:about|around|roughly|approximately|some) (?=(?:a )?$)")

_Change = tuple[tuple[int, int], str]


class _Measure(NamedTuple):
    number: tuple[int, int]
    unit: tuple[int, int]
    value: str
    size: float
    base: str


def with_shared_amounts(claim: Claim) -> Claim:
    """English gets the other side's wording of an amount wherever they mean the same."""
    sources = tuple(_worded_like(claim.passage, each) for each in claim.sources)
    line = claim.passage
    for source in claim.sources:
        line = _worded_like(source, line)
    return claim._replace(passage=line, sources=sources)


def _worded_like(other: Passage, english: Passage) -> Passage:
    if english.language != "en" or other.language == "en":
        return english
    text, changes = english.text, dict([*_converted(other, english), *_rounded(other, english)])
    for (start, end), new in sorted(changes.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return english._replace(text=text)


def _converted(other: Passage, english: Passage) -> Iterator[_Change]:
    kept = {each.readings[0] for each in find_details(*other)}
    for own in (each for each in _measures(english, _IMPERIAL) if each.value not in kept):
        for metric in _measures(other, _METRIC):
            if own.base == metric.base and math.isclose(own.size, metric.size, rel_tol=_ROUNDING):
                yield own.number, metric.value
                yield own.unit, other.text[slice(*metric.unit)]


def _rounded(other: Passage, english: Passage) -> Iterator[_Change]:
    """The model takes "about" for an addition, where the other side has one word: centaine."""
    listed = vocabulary(other.language).get("amounts", {})
    loose = {
        value
        for each in find_details(*other)
        for value in each.readings
        if fold(other.text)[slice(*each.span)] in listed.get(value, "").split("|")
    }
    for each in find_details(*english):
        about = _ABOUT.search(english.text, endpos=each.span[0])
        if about and loose.intersection(each.readings):
            yield about.span(), ""


def _measures(passage: Passage, units: dict[str, tuple[float, str]]) -> Iterator[_Measure]:
    text = fold(passage.text)
    if not regex.search("|".join(units), text):
        return
    for amount in find_details(*passage):
        value = amount.readings[0]
        for names, (size, base) in units.items() if value[0].isdigit() else ():
            if found := regex.match(rf"{_RANGE}[\s-]*({names})", text, pos=amount.span[1]):
                yield _Measure(amount.span, found.span(1), value, float(value) * size, base)
