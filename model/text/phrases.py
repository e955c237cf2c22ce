"""The few closed word classes that cleaning needs."""

import functools
from dataclasses import dataclass

from chronoglot.model.languages import language_data


@dataclass(frozen=True)
class Phrases:
    titles: frozenset[str] = frozenset()
    """Abbreviations that stand before a name."""
    articles: frozenset[str] = frozenset()
    openers: frozenset[str] = frozenset()
    """Words that, capitalized before a lower-case word, start a sentence and never a name."""
    lettered: frozenset[str] = frozenset()
    """Nouns that a letter follows, as in "vitamin A"."""
    relatives: frozenset[str] = frozenset()
    """In a script that ends sentences with a space alone, words that cannot end one."""
    continuers: frozenset[str] = frozenset()
    """And those that cannot start one."""
    ordinal_stops: frozenset[str] = frozenset()
    """Given if "3." is "third", where the locale's dates do not show it."""


@functools.cache
def phrases(language: str) -> Phrases:
    """A language's word classes; all empty for a language that has none listed."""
    classes = language_data(language).get("sentences", {})
    return Phrases(**{name: frozenset(map(str.strip, v.split(","))) for name, v in classes.items()})
