"""The forms under which words are compared, so that a name matches across languages."""

import functools
import re
from collections.abc import Iterator, Sequence

import regex
from anyascii import anyascii
from babel import Locale, localedata

from chronoglot.model.text.words import is_unspaced, runs, stop_words

_PREFIX = 5
_SOUNDS = str.maketrans("bpfvwcgkqxdtszjlrmn", "ppfffkkkkkttssslrmn", "aeiouy")
_FEWEST_SOUNDS, _MOST_SOUNDS = 3, 5
_VARIANTS = {"ph": "f", "ou": "u", "y": "i", "h": ""}
_NOT_COUNTRIES = frozenset({"ZZ", "QO", "XA", "XB", "EZ"})
_LONGEST_ENDING = 4


@functools.lru_cache(maxsize=200_000)
def spelling(word: str) -> str:
    """Its first letters in the Latin script, which survive inflection and many borders."""
    return _latin(word)[:_PREFIX]


@functools.lru_cache(maxsize=200_000)
def sound(word: str) -> str:
    """Its consonants by class: one form for Gaddafi, Kadhafi and Каддафи. Empty if too few."""
    classes = _latin(word).translate(_SOUNDS)
    return classes[:_MOST_SOUNDS] if len(classes) >= _FEWEST_SOUNDS else ""


def _latin(word: str) -> str:
    letters = re.sub("[^a-z0-9]", "", anyascii(word).lower())
    letters = re.sub(r"ph|ou|y|(?<=.)h", lambda found: _VARIANTS[found[0]], letters)
    return re.sub(r"([a-z])\1+", r"\1", letters)


def countries(words: Sequence[str], language: str) -> Iterator[str]:
    """The codes of the countries that are named, also by an inflected form or an adjective."""
    for place, word in enumerate(words):
        for rest, code in _countries_opening_with(word, language):
            following = words[place + 1 : place + 1 + len(rest)]
            if len(following) == len(rest) and all(map(_is_form_of, following, rest)):
                yield code


@functools.lru_cache(maxsize=200_000)
def _countries_opening_with(word: str, language: str) -> list[tuple[tuple[str, ...], str]]:
    table, word = _countries(language), word.lower()
    if is_unspaced(word):
        return [each for name in filter(word.__contains__, table) for each in table[name]]
    stems = (word[: len(word) - cut] for cut in range(min(len(word), _LONGEST_ENDING + 1)))
    stem = next((each for each in stems if each in table and _is_form_of(word, each)), "")
    return table.get(stem, [])


def _is_form_of(word: str, stem: str) -> bool:
    return word.lower().startswith(stem) if len(stem) > 3 else word.lower() == stem


@functools.cache
def _countries(language: str) -> dict[str, list[tuple[tuple[str, ...], str]]]:
    """By the stem of a name's first word: the stems of its others, and the country's code."""
    names = Locale(language).territories if localedata.exists(language) else {}
    table: dict[str, list[tuple[tuple[str, ...], str]]] = {}
    for code in sorted(code for code in names if code.isalpha() and code not in _NOT_COUNTRIES):
        name = names[code].partition(" (")[0].lower()
        if name not in stop_words(language):
            first, *rest = (regex.sub(r"(?<=\w{4})[aeoаяь]$", "", w) for w in runs(name))
            table.setdefault(first, []).append((tuple(rest), code))
    return table


@functools.cache
def calendar_words(language: str) -> frozenset[str]:
    """Every story has its Mondays."""
    if not localedata.exists(language):
        return frozenset()
    names = (Locale(language).days["format"]["wide"], Locale(language).months["format"]["wide"])
    return frozenset(name.lower() for each in names for name in each.values())
