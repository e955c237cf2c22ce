"""Holding a translation's Chinese names to the pinyin of the characters that they stand for.

A small model guesses how a name sounds: 马小虎 becomes "Ma Xiaotao".
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

import regex
from anyascii import anyascii

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕"
    "丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严"
    "覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒"
    "阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤时穆桂应柏习"
)
_AS_A_SURNAME = {"曾": "zeng", "单": "shan", "解": "xie", "翟": "zhai", "覃": "qin"}
_KINDS_OF_PLACE = "省市县镇乡村"
_NOT_PINYIN = ("Hong Kong", "Shaanxi", "Macao", "Mekong", "San Juan")
# Sounds that tell pinyin from other languages' names, and the commonest surnames without them.
_TELLTALE = regex.compile(
    r"zh|x|q|ng|ao|u[oi]|iu|[iu]an|ji[ae]|[cs]h[ae]n|^(?:li|wu|hu|lin|lu|yu|jin|wei) "
)
_CAPITALIZED = regex.compile(r"(?<!\w)\p{Lu}\p{Ll}+(?:['’][aeo]\p{Ll}*)?(?![\w-])")
_HAN = regex.compile(r"\p{Han}+")
_LEAST_LIKENESS = 0.4


@dataclass(frozen=True, slots=True)
class _Name:
    start: int
    end: int
    words: tuple[tuple[str, ...], ...]
    """The syllables of each."""

    @property
    def syllables(self) -> list[str]:
        return [syllable for word in self.words for syllable in word]


def with_true_names(chinese: str, translation: str, is_word: Callable[[str], bool]) -> str:
    """Each made-up name is spelled as the name that it is closest to. Empty if there is none.

    `is_word` tells the words and famous names that only look like pinyin, such as "Canadian".
    """
    for name in reversed(_unmatched(translation, chinese, is_word)):
        likeness, spelling = max(_spellings(name, chinese, translation), default=(0.0, ""))
        if likeness < _LEAST_LIKENESS:
            return ""
        translation = translation[: name.start] + spelling + translation[name.end :]
    return translation


def keeps_names(original: str, chinese: str, is_word: Callable[[str], bool]) -> bool:
    """Whether a translation into Chinese has characters that sound like each name in pinyin."""
    return not _unmatched(original, chinese, is_word)


def _unmatched(text: str, chinese: str, is_word: Callable[[str], bool]) -> list[_Name]:
    def is_unmatched(name: _Name) -> bool:
        written = text[name.start : name.end]
        if len(name.syllables) < 2 or written in chinese or any(n in written for n in _NOT_PINYIN):
            return False
        if not _TELLTALE.search(written.lower()) or is_word(written):
            return False
        # A person's names may stand in either order, and two places side by side.
        return not all(_is_spelled("".join(word), chinese) for word in name.words)

    return list(filter(is_unmatched, _names(text, is_word)))


def _names(text: str, is_word: Callable[[str], bool]) -> list[_Name]:
    """Runs of capitalized words that can be read as pinyin."""
    names: list[_Name] = []
    for word in _CAPITALIZED.finditer(text):
        syllables = _syllables(anyascii(word[0]).lower())
        if not syllables or (len(syllables) > 1 and is_word(word[0])):
            continue
        if names and text[names[-1].end : word.start()] == " ":
            before = names.pop()
            names.append(_Name(before.start, word.end(), (*before.words, syllables)))
        else:
            names.append(_Name(word.start(), word.end(), (syllables,)))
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


def _is_spelled(letters: str, chinese: str) -> bool:
    def is_spelled_from(place: int, rest: str) -> bool:
        sounds = _readings(chinese[place]) if place < len(chinese) else ()
        return not rest or any(
            is_spelled_from(place + 1, rest.removeprefix(sound))
            for sound in sounds
            if rest.startswith(sound)
        )

    return any(is_spelled_from(place, letters) for place in range(len(chinese)))


def _spellings(name: _Name, chinese: str, translation: str) -> Iterator[tuple[float, str]]:
    """For each stretch that could be this name and is not yet named, its likeness and pinyin."""
    from pypinyin import lazy_pinyin

    size, is_person = len(name.syllables), len(name.words) > 1
    for start in range(len(chinese) - size + 1):
        stretch, after = chinese[start : start + size], chinese[start + size : start + size + 1]
        is_place = bool(after) and after in _KINDS_OF_PLACE
        if not _HAN.fullmatch(stretch) or not (stretch[0] in _SURNAMES if is_person else is_place):
            continue
        sounds = [each.replace("v", "u") for each in lazy_pinyin(stretch)]
        if is_person:
            sounds[0] = _AS_A_SURNAME.get(stretch[0], sounds[0])
        spelling = f"{_word(sounds[:1])} {_word(sounds[1:])}" if is_person else _word(sounds)
        pairs = list(zip(name.syllables, sounds, strict=True))
        # Surnames are everyday characters too, so a person must have one syllable right.
        if spelling not in translation and (not is_person or any(a == b for a, b in pairs)):
            yield fmean(SequenceMatcher(None, *pair).ratio() for pair in pairs), spelling


def _word(syllables: list[str]) -> str:
    later = (f"'{each}" if each[0] in "aeo" else each for each in syllables[1:])
    return syllables[0].capitalize() + "".join(later)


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
