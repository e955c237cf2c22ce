"""Names in pinyin, and the Chinese characters that they stand for."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import regex
from anyascii import anyascii

_NOT_PINYIN = ("Hong Kong", "Shaanxi", "Macao", "Mekong", "San Juan")
# Sounds that tell pinyin from other languages' names, and the commonest surnames without them.
_TELLTALE = regex.compile(
    r"zh|x|q|ng|ao|u[oi]|iu|[iu]an|ji[ae]|[cs]h[ae]n|^(?:li|wu|hu|lin|lu|yu|jin|wei) "
)
_CAPITALIZED = regex.compile(r"(?<!\w)\p{Lu}\p{Ll}+(?:['’][aeo]\p{Ll}*)?(?![\w-])")


@dataclass(frozen=True, slots=True)
class PinyinName:
    start: int
    end: int
    words: tuple[tuple[str, ...], ...]
    """The syllables of each."""

    @property
    def syllables(self) -> list[str]:
        return [syllable for word in self.words for syllable in word]


def with_latin_names(chinese: str, other: str) -> str:
    """The Chinese text, with each name that the other text spells right written as it is there."""
    longest_first = sorted(_names(other, lambda _: False), key=lambda name: -len(name.syllables))
    for name in (each for each in longest_first if len(each.syllables) > 1):
        while place := _place_of("".join(name.syllables), chinese):
            chinese = chinese[: place.start] + other[name.start : name.end] + chinese[place.stop :]
    return chinese


def unmatched_names(text: str, chinese: str, is_word: Callable[[str], bool]) -> list[PinyinName]:
    """Those in pinyin that no characters sound like.

    `is_word` tells the words and famous names that only look like pinyin, such as "Canadian".
    """

    def is_unmatched(name: PinyinName) -> bool:
        written = text[name.start : name.end]
        if len(name.syllables) < 2 or written in chinese or any(n in written for n in _NOT_PINYIN):
            return False
        if not _TELLTALE.search(written.lower()) or is_word(written):
            return False
        # A person's names may stand in either order, and two places side by side.
        return not all(_place_of("".join(word), chinese) for word in name.words)

    return list(filter(is_unmatched, _names(text, is_word)))


def _names(text: str, is_word: Callable[[str], bool]) -> list[PinyinName]:
    """Runs of capitalized words that can be read as pinyin."""
    names: list[PinyinName] = []
    for word in _CAPITALIZED.finditer(text):
        syllables = _syllables(anyascii(word[0]).lower())
        if not syllables or (len(syllables) > 1 and is_word(word[0])):
            continue
        if names and text[names[-1].end : word.start()] == " ":
            before = names.pop()
            names.append(PinyinName(before.start, word.end(), (*before.words, syllables)))
        else:
            names.append(PinyinName(word.start(), word.end(), (syllables,)))
    return names


def _syllables(word: str) -> tuple[str, ...]:
    """Empty if it is not pinyin, in which a later syllable has a consonant or an apostrophe."""
    for cut in range(min(len(word), 6), 0, -1):
        first, rest = word[:cut], word[cut:]
        if first in _all_syllables() and not rest.startswith(("a", "e", "o")):
            later = _syllables(rest.removeprefix("'"))
            if later or not rest:
                return (first, *later)
    return ()


def _place_of(letters: str, chinese: str) -> range:
    """The first characters that can be read so. Empty if there are none."""

    def end_from(place: int, rest: str) -> int:
        if not rest:
            return place
        sounds = _readings(chinese[place]) if place < len(chinese) else ()
        ends = (end_from(place + 1, rest[len(each) :]) for each in sounds if rest.startswith(each))
        return max(ends, default=0)

    places = (range(start, end_from(start, letters)) for start in range(len(chinese)))
    return next(filter(None, places), range(0))


@functools.cache
def _readings(character: str) -> tuple[str, ...]:
    from pypinyin.constants import PINYIN_DICT

    marked = PINYIN_DICT.get(ord(character), "")
    return tuple(filter(None, anyascii(marked).split(",")))


@functools.cache
def _all_syllables() -> frozenset[str]:
    from pypinyin.constants import PINYIN_DICT

    sounds = anyascii(",".join(set(PINYIN_DICT.values()))).split(",")
    # Hums and exclamations, which no name has.
    return frozenset(sounds) - {"m", "n", "ng", "hm", "hng", "r"}
