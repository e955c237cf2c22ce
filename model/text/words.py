"""Words, stop words and stems, for any language."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

import regex
import Stemmer
import stopwordsiso
from icu4py.breakers import WordBreaker

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# These have letters but no spaces, so only a dictionary can find their words.
_JOINED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_IDEOGRAPHS}]]+"
_WORD = regex.compile(rf"(?V1)[{_IDEOGRAPHS}]|{_SPACED}")
_RUN = regex.compile(rf"(?V1)[{_IDEOGRAPHS}]+|{_SPACED}")
_IDEOGRAPH_RUN = regex.compile(rf"([{_IDEOGRAPHS}]+)")
_JOINED_RUN = regex.compile(rf"[{_JOINED}]+")
# Where a text has no marks and no ideographs, Python's own patterns agree, and are far quicker.
_PLAIN_WORD = re.compile(r"[^\W_]+")
_BEYOND_LATIN = re.compile("[^\x00-\u02af\u2010-\u205e€]")
_BEYOND_EUROPE = re.compile("[\u0e00-\u1dff\u3000-\U0003ffff]")
_PREFIX = 5


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits. Chinese and Japanese go by character."""
    small = text.lower()
    return _PLAIN_WORD.findall(small) if is_latin(small) else _WORD.findall(with_spaces(small))


def runs(text: str) -> list[str]:
    """Words as they are written. A run of Chinese or Japanese characters stays whole."""
    return _PLAIN_WORD.findall(text) if is_latin(text) else _RUN.findall(with_spaces(text))


def is_latin(text: str) -> bool:
    return text.isascii() or not _BEYOND_LATIN.search(text)


def with_spaces(text: str) -> str:
    """Thai, Lao, Khmer and Burmese with spaces between their words."""
    if text.isascii() or not _BEYOND_EUROPE.search(text):
        return text
    return str(_JOINED_RUN.sub(lambda run: f" {' '.join(WordBreaker(run[0], 'und'))} ", text))


def is_unspaced(word: str) -> bool:
    return bool(_IDEOGRAPH_RUN.match(word))


def length_in_words(text: str) -> int:
    """A length that compares across scripts: five Chinese characters count as three words."""
    if text.isascii() or not _BEYOND_EUROPE.search(text):
        return len(words(text))
    characters = sum(map(len, _IDEOGRAPH_RUN.findall(text)))
    return len(words(text)) - characters * 2 // 5


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(language))


@functools.cache
def stemmer(language: str) -> Callable[[str], str]:
    """The language's Snowball stemmer, or the identity where there is none."""
    try:
        return functools.lru_cache(maxsize=100_000)(Stemmer.Stemmer(language, 0).stemWord)
    except KeyError:
        return str


def terms(text: str, language: str, stemmed: bool = True) -> list[str]:
    """Stems of the content words, in order. Scripts without spaces give character pairs."""
    stem, skipped = stemmer(language) if stemmed else str, stop_words(language)
    if is_latin(text):
        return [stem(word) for word in words(text) if word not in skipped]
    found: list[str] = []
    for piece in _IDEOGRAPH_RUN.split(text):
        if _IDEOGRAPH_RUN.match(piece):
            pairs = (piece[i : i + 2] for i in range(max(1, len(piece) - 1)))
            found += [pair for pair in pairs if pair not in skipped]
        else:
            found += [stem(word) for word in words(piece) if word not in skipped]
    return found


def join_sentences(sentences: Iterable[str], language: str) -> str:
    return ("" if language in ("zh", "ja") else " ").join(sentences)


def word_starts(text: str, language: str = "") -> set[str]:
    """The starts of content words, with no accents. They survive inflection and many borders."""
    return set(map(_start, terms(text, language, stemmed=False)))


@functools.lru_cache(maxsize=100_000)
def _start(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word)
    return "".join(each for each in letters if not unicodedata.combining(each))[:_PREFIX]


def is_small(letter: str) -> bool:
    """Whether a sentence would start with another form of it. Georgian has no such form."""
    return letter.islower() and letter.title() != letter
