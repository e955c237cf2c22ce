"""A query's words, in the forms under which any language may have them."""

import functools
from dataclasses import dataclass

from chronoglot.model.stories.keys import countries, sound, spelling
from chronoglot.model.stories.sketches import COUNTRY, NAME, SOUND, TERM, feature, features
from chronoglot.model.text.words import is_unspaced, runs, terms
from chronoglot.schemas.languages import COMMON_LANGUAGES

_LIKELY_LANGUAGES = ("en", "es", "fr", "it", "de", "pt")


@dataclass(frozen=True)
class Word:
    as_term: frozenset[int]
    as_name: frozenset[int] = frozenset()
    is_capitalized: bool = False
    is_country: bool = False

    @property
    def forms(self) -> frozenset[int]:
        return self.as_term | self.as_name

    @property
    def spelt_as_name(self) -> frozenset[int]:
        return frozenset(each for each in self.as_name if each & 3 == NAME)


@functools.lru_cache(maxsize=4096)
def query_words(query: str) -> tuple[Word, ...]:
    """Without the stop words, unless there are no others."""
    written = runs(query)
    words: list[Word] = []
    for word in [each for each in written if _is_content(each)] or written:
        places = _places(written[written.index(word) :])
        if is_unspaced(word):
            words += [Word(frozenset({feature(TERM, pair)})) for pair in terms(word, "")]
            words += [Word(frozenset(), places, is_country=True)] * bool(places)
            continue
        names = {feature(NAME, spelling(word))} | places
        names |= {feature(SOUND, sound(word))} if word[0].isupper() and sound(word) else set()
        as_term = frozenset({feature(TERM, spelling(word))})
        words.append(Word(as_term, frozenset(names), word[0].isupper(), bool(places)))
    return tuple(dict.fromkeys(words))


def share_of(query: str, text: str, language: str) -> float:
    """Half of the query's words make a full match, since people are named by one of their names."""
    wanted, found = query_words(query), set(features(text, language))
    hits = sum(not found.isdisjoint(word.forms) for word in wanted)
    return min(1.0, hits / min(2, len(wanted) / 2)) if wanted else 0.0


def _places(words: list[str]) -> frozenset[int]:
    """The country whose name starts with the first of these words."""
    is_english_or_name = words[0][0].isupper() or not words[0].isascii()
    for language in COMMON_LANGUAGES if is_english_or_name else ("en",):
        if codes := set(countries(words, language)) - set(countries(words[1:], language)):
            return frozenset(feature(COUNTRY, code) for code in codes)
    return frozenset()


def _is_content(word: str) -> bool:
    if len(word) > 4 or (word[0].isupper() and (len(word) > 3 or word.isupper())):
        return True
    return all(terms(word, language) for language in _LIKELY_LANGUAGES)
