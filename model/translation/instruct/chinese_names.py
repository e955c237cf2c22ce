"""Holding a translation's Chinese names to the pinyin of the characters that they stand for.

A small model guesses how a name sounds: 马小虎 becomes "Ma Xiaotao".
"""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from statistics import fmean

import regex

from chronoglot.model.faithfulness.pinyin import PinyinName, unmatched_names

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕"
    "丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严"
    "覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒"
    "阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤时穆桂应柏习"
)
_AS_A_SURNAME = {"曾": "zeng", "单": "shan", "解": "xie", "翟": "zhai", "覃": "qin"}
_KINDS_OF_PLACE = "省市县镇乡村"
_HAN = regex.compile(r"\p{Han}+")
_LEAST_LIKENESS = 0.4


def with_true_names(chinese: str, translation: str, is_word: Callable[[str], bool]) -> str:
    """Each made-up name is spelled as the name that it is closest to. Empty if there is none."""
    for name in reversed(unmatched_names(translation, chinese, is_word)):
        likeness, spelling = max(_spellings(name, chinese, translation), default=(0.0, ""))
        if likeness < _LEAST_LIKENESS:
            return ""
        translation = translation[: name.start] + spelling + translation[name.end :]
    return translation


def keeps_names(original: str, chinese: str, is_word: Callable[[str], bool]) -> bool:
    """Whether a translation into Chinese has characters that sound like each name in pinyin."""
    return not unmatched_names(original, chinese, is_word)


def _spellings(name: PinyinName, chinese: str, translation: str) -> Iterator[tuple[float, str]]:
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
