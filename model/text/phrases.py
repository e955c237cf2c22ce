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
    additives: frozenset[str] = frozenset()
    """Words such as "also", which near a sentence's start add to an earlier one."""
    back_references: frozenset[str] = frozenset()
    """Openings that lean on an earlier sentence."""
    sequels: frozenset[str] = frozenset()
    """Words that end an opening such as "Two days later,"."""
    earlier: frozenset[str] = frozenset()
    """Words that put an event before the day, without naming another."""
    personal: frozenset[str] = frozenset()
    """First and second person: speech, opinion, or a site addressing its visitor."""
    pronouns: frozenset[str] = frozenset()
    """Third-person subjects, which dangle if no name comes before them."""
    captions: frozenset[str] = frozenset()
    """Words that describe or credit a picture."""
    landmarks: frozenset[str] = frozenset()
    """Words after which a day is a point of reference, and not when the sentence happens."""
    genitives: frozenset[str] = frozenset()
    """Words after which a day names an event, as in "the revolution of 25 January"."""
    relatives: frozenset[str] = frozenset()
    continuers: frozenset[str] = frozenset()
    """In a script that ends sentences with a space alone, words that cannot start one."""
    ordinal_stops: frozenset[str] = frozenset()
    """Given if "3." is "third", where the locale's dates do not show it."""
    reports: frozenset[str] = frozenset()
    """Words before which a day is that of the report, and not of the event."""


@functools.cache
def phrases(language: str) -> Phrases:
    """A language's word classes; all empty for a language that has none listed."""
    classes = language_data(language).get("sentences", {})
    return Phrases(**{name: frozenset(map(str.strip, v.split(","))) for name, v in classes.items()})
