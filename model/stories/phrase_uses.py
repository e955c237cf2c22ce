"""The phrases of an article's opening that could name something, each with its context."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import regex
from icu4py.breakers import WordBreaker

from chronoglot.model.stories.keys import calendar_words
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_unspaced, stop_words

_LONGEST = 4
_BREAK = regex.compile(r"[^\p{L}\p{M}\p{N} -]| - |-[LR][RSC]B-|--|  ")
_LETTER = regex.compile(r"\p{L}")


class Use(NamedTuple):
    phrase: str
    clause: str
    words: int
    """How many telling words it has."""
    before: str
    """The last telling word before it, whatever stands between, or else all that is before it."""
    after: str
    is_name: bool
    """Whether it starts and ends with a capitalized word, and does not open its clause."""
    is_whole: bool
    """Not so the start of a longer name, the unit of a number, or a label such as "(AFP)"."""


class _Word(NamedTuple):
    clause: int
    place: int
    start: int
    end: int


def phrase_uses(opening: str, language: str) -> Iterator[Use]:
    """Runs of a few words within a clause, that start and end with a telling one."""
    clauses = _BREAK.split(opening)
    words = [
        _Word(number, place, start, end)
        for number, clause in enumerate(clauses)
        for place, (start, end) in enumerate(_spans(clause))
        if _is_telling(clause[start:end], language)
    ]
    written = [clauses[each.clause][each.start : each.end] for each in words]
    context = [opening.partition(written[0])[0] if words else "", *written, ""]
    for number, first in enumerate(words):
        clause = clauses[first.clause]
        for length, last in enumerate(words[number : number + _LONGEST], 1):
            if last.clause != first.clause or last.place - first.place >= _LONGEST:
                break
            if len(phrase := clause[first.start : last.end]) > 1:
                yield Use(
                    phrase,
                    clause,
                    length,
                    before=context[number],
                    after=context[number + length + 1],
                    is_name=first.place > 0
                    and phrase[0].isupper()
                    and clause[last.start].isupper(),
                    is_whole=_is_whole(clause[: first.start], clause[last.end :]),
                )


def _is_whole(left: str, right: str) -> bool:
    is_label = not (left + right).strip()
    return not (is_label or left[-1:].isdigit() or right.lstrip()[:1].isupper())


def _spans(clause: str) -> list[tuple[int, int]]:
    # As part of a word, a hyphen keeps al-Assad and Port-au-Prince whole.
    breaks = WordBreaker(clause.replace("-", "_"), "und").segments()
    return [span for span in breaks if _LETTER.search(clause, *span)]


def _is_telling(word: str, language: str) -> bool:
    # No dictionary has a Chinese person's name, so it comes as single characters.
    return (len(word) > 1 or is_unspaced(word)) and word.lower() not in _skipped(language)


@functools.cache
def _skipped(language: str) -> frozenset[str]:
    return stop_words(language) | phrases(language).titles | calendar_words(language)
