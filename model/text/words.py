"""Words, stop words and stems, for any language."""

import functools
import unicodedata
from collections.abc import Callable, Iterable

import regex
import Stemmer
import stopwordsiso

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+")
_UNSPACED_RUN = regex.compile(rf"([{_UNSPACED}]+)")
_PREFIX = 5


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits. Chinese and Japanese go by character."""
    found: list[str] = _WORD.findall(text.lower())
    return found


def length_in_words(text: str) -> int:
    """A length that compares across scripts: five Chinese characters count as three words."""
    if text.isascii():
        return len(words(text))
    characters = sum(map(len, _UNSPACED_RUN.findall(text)))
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
    found: list[str] = []
    for piece in _UNSPACED_RUN.split(text):
        if _UNSPACED_RUN.match(piece):
            pairs = (piece[i : i + 2] for i in range(max(1, len(piece) - 1)))
            found += [pair for pair in pairs if pair not in skipped]
        else:
            found += [stem(word) for word in words(piece) if word not in skipped]
    return found


def join_sentences(sentences: Iterable[str], language: str) -> str:
    return ("" if language in ("zh", "ja") else " ").join(sentences)


def word_starts(text: str) -> set[str]:
    """The starts of words without their accents, which survive inflection and many borders."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(each for each in letters if not unicodedata.combining(each))
    return {term[:_PREFIX] for term in terms(text, "")}
