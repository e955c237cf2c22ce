"""Matching each word of a passage with the closest one in its sources, and the other way."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import mode

import numpy as np
import regex

from chronoglot.model.embedding.recipe import Floats
from chronoglot.model.faithfulness.calendar import find_calendar_words
from chronoglot.model.text.words import stemmer, stop_words

# Chinese and Japanese go by pairs of characters, which is the length of most of their words.
_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}"
    r"|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
_WIDE = regex.compile(r"[\p{Han}\p{Hangul}]")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\p{Pi}\"„])[\W\d]*\Z")
# Shorter words are mostly grammar, which languages do not share.
_SHORTEST = 4
_SAME_SPELLING = 0.75
_SAME_NAME = 0.7


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stem: str
    span: tuple[int, int]
    is_name: bool
    is_content: bool


def find_words(text: str, language: str) -> list[Word]:
    found = list(_WORD.finditer(text))
    # A capital says nothing in German, or in a headline that gives every word one.
    long = [each[0] for each in found if len(each[0]) >= _SHORTEST]
    telling = language != "de" and not all(word[0].isupper() for word in long)
    days = {detail.span[0] for detail in find_calendar_words(text, language)}

    def word(match: regex.Match[str]) -> Word:
        written = match[0]
        is_common = written.lower() in stop_words(language)
        is_capital = telling and len(written) > 1 and written[0].isupper()
        # Titles and weekdays have capitals too, and languages differ in their use of them.
        is_name = is_capital and (written.isupper() or not is_common) and match.start() not in days
        is_long = len(written) + len(_WIDE.findall(written)) >= _SHORTEST
        return Word(
            written,
            stemmer(language)(written.lower()),
            match.span(),
            is_name=is_name and not _SENTENCE_START.search(text[: match.start()]),
            is_content=is_long and not is_common,
        )

    return list(map(word, found))


class Alignment:
    """`own` are the passage's words, and `theirs` its sources'. Each has a row of vectors."""

    def __init__(
        self, own: Sequence[Word], vectors: Floats, theirs: Sequence[Word], their_vectors: Floats
    ) -> None:
        self._own, self._theirs = own, theirs
        # The last bits of a float32 product differ from one machine to the next.
        likeness = (vectors @ their_vectors.T).round(3)
        self._own_fit = _fits_without_repeats(own, likeness)
        self._their_fit = likeness.max(axis=0, initial=0)

    @property
    def mean_fit(self) -> float:
        return float(self._own_fit.mean())

    def worst_added(self, count: int) -> list[tuple[float, str]]:
        """The passage's words that match least, each after its likeness to its best match."""
        return _worst(self._own, self._own_fit, count)

    def worst_lost(self, count: int) -> list[tuple[float, str]]:
        return _worst(self._theirs, self._their_fit, count)

    @property
    def shares_a_script(self) -> bool:
        own, theirs = (_main_script(words) for words in (self._own, self._theirs))
        return own == theirs

    def new_names(self) -> list[str]:
        """Names that the sources have in no spelling and no translation."""
        return [
            word.text
            for word, fit in zip(self._own, self._own_fit, strict=True)
            if word.is_name and fit < _SAME_NAME and not _namesakes(word, self._theirs)
        ]

    def swapped_names(self) -> list[str]:
        """Two names that have changed places around what is said of them."""
        places = [
            (place, found[0])
            for place, word in enumerate(self._own)
            if word.text[0].isupper() and word.is_content
            if len(found := _namesakes(word, self._theirs)) == 1 == len(_namesakes(word, self._own))
            if word.is_name or self._theirs[found[0]].is_name
        ]
        for (first, was_first), (second, was_second) in itertools.combinations(places, 2):
            now, before = self._own[first + 1 : second], self._theirs[was_second + 1 : was_first]
            if _says_something(now) and _says_something(before):
                return [self._own[first].text, self._own[second].text]
        return []


def _fits_without_repeats(words: Sequence[Word], likeness: Floats) -> Floats:
    """A word said twice needs two counterparts, or "arrested for arresting" would pass."""
    fits: Floats = likeness.max(axis=1, initial=0)
    taken: dict[str, list[int]] = defaultdict(list)
    for row in np.argsort(-fits, kind="stable"):
        if words[row].is_content and likeness.size:
            free = likeness[row].copy()
            free[taken[words[row].stem]] = 0
            taken[words[row].stem].append(int(free.argmax()))
            fits[row] = free.max()
    return fits


def _worst(words: Sequence[Word], fits: Floats, count: int) -> list[tuple[float, str]]:
    rated = [(float(fit), word) for fit, word in zip(fits, words, strict=True)]
    content = [each for each in rated if each[1].is_content] or rated
    return sorted((fit, word.text) for fit, word in content)[:count]


def _main_script(words: Sequence[Word]) -> str:
    """As Unicode's names of letters begin: "LATIN", "CYRILLIC", "CJK"."""
    names = (unicodedata.name(word.text[0], "") for word in words if word.text[0].isalpha())
    return mode([*(name.partition(" ")[0] for name in names), ""])


def _says_something(words: Sequence[Word]) -> bool:
    return any(word.is_content and word.text.islower() for word in words)


def _namesakes(name: Word, words: Sequence[Word]) -> list[int]:
    matcher = SequenceMatcher(b=_bare(name.text))

    def is_alike(word: Word) -> bool:
        matcher.set_seq1(_bare(word.text))
        return matcher.quick_ratio() >= _SAME_SPELLING and matcher.ratio() >= _SAME_SPELLING

    return np.flatnonzero(list(map(is_alike, words))).tolist()


def _bare(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))
