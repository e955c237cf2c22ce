"""A query's words, in the forms under which any language may have them."""

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from chronoglot.model.stories.keys import countries, sound, spelling
from chronoglot.model.stories.sketches import COUNTRY, NAME, SOUND, TERM, feature, features
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_unspaced, runs, stop_words, terms
from chronoglot.schemas.languages import COMMON_LANGUAGES
from chronoglot.schemas.stories import Sketch

_LIKELY_LANGUAGES = ("en", "es", "fr", "it", "de", "pt")
_CAPITALIZED_ROW = regex.compile(r"\p{Lu}\w*(?: \p{Lu}\w*)*")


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


def is_a_name(word: Word, uses: Callable[[frozenset[int]], float]) -> bool:
    """As a pile writes it, or as the query does if the pile lacks it."""
    as_name, as_term = uses(word.spelt_as_name), uses(word.as_term)
    if word.is_country or not (as_name or as_term):
        return word.is_country or word.is_capitalized
    return as_name > (1 if word.is_capitalized else 4) * as_term


def asks_for_someone(query: str, sketches: Sequence[Sketch]) -> bool:
    """Whether it is the name of a person or a body, and nothing else. A country is a story."""
    found = np.frombuffer(b"".join(each.features for each in sketches), np.uint32)
    counts = np.frombuffer(b"".join(each.counts for each in sketches), np.uint8)

    def uses(forms: frozenset[int]) -> float:
        return float(counts[np.isin(found, list(forms))].sum())

    return all(not word.is_country and is_a_name(word, uses) for word in query_words(query))


def names_the_same(query: str, text: str, language: str, small_words: Collection[str]) -> bool:
    """Not where another name stands against it: Tony Blair is not Tony Hayward.

    A word before it is a title, and no name, if it is among the article's `small_words`.
    """
    wanted = query_words(query)

    def place_in_query(word: str) -> int | None:
        own = set(features(f"a {word}", language))
        return next((n for n, each in enumerate(wanted) if not own.isdisjoint(each.forms)), None)

    for row in _CAPITALIZED_ROW.findall(text):
        names = runs(row)
        places = list(map(place_in_query, names))
        for number, place in enumerate(places):
            if place is None:
                continue
            before = names[number - 1].lower() if number and places[number - 1] is None else ""
            is_title = before in small_words or before in phrases(language).titles
            has_other_first = (
                place and before and not is_title and before not in stop_words(language)
            )
            has_other_last = place < len(wanted) - 1 and places[number + 1 :][:1] == [None]
            if not has_other_first and not has_other_last:
                return True
    return not _CAPITALIZED_ROW.search(text)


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
