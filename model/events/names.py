"""The names in sentences, in a form that is the same in many languages."""

import functools
from collections.abc import Iterable

from chronoglot.model.stories.keys import calendar_words, sound, spelling
from chronoglot.model.text.words import is_unspaced, runs, stop_words, terms
from chronoglot.schemas.candidates import Candidate


def names_in(candidates: Iterable[Candidate]) -> set[str]:
    return {name for each in candidates for name in names_of(each.text, each.language)}


@functools.lru_cache(maxsize=20_000)
def names_of(text: str, language: str) -> frozenset[str]:
    """As they sound, so that Gaddafi is Kadhafi. In a script with no capitals, any word."""
    found, common = set[str](), (stop_words(language), calendar_words(language))
    for word in runs(text):
        may_be_name = not word[0].islower() and word.isalpha() and len(word) > 2
        if is_unspaced(word):
            found.update(terms(word, language))
        elif may_be_name and not any(word.lower() in each for each in common):
            found.add(sound(word) or spelling(word))
    return frozenset(found)
