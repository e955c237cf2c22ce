"""Amounts in Chinese characters, alone or mixed with digits: 三百二十, 1.2亿, 3亿5000万."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from chronoglot.model.faithfulness.detail import Detail, plain_number
from chronoglot.schemas.warnings import Concern

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"〇": 0, "两": 2, "兩": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_DIGIT, _UNIT = (f"[{''.join(each)}]" for each in (_DIGITS, _UNITS))
_FIGURE = r"\d{1,15}(?:,\d{3})*(?:\.\d{1,6})?"
# 多 and 余 mean "more than", and stand inside the number: 三十多万. 百分之 is "per cent".
_NUMERAL = regex.compile(
    rf"(?:(?:{_FIGURE}\s?|{_DIGIT}{{1,4}})?[多余餘]?{_UNIT}(?!分之)){{1,12}}"
    rf"(?:{_DIGIT}{{1,2}}|{_FIGURE})?|{_DIGIT}{{1,4}}"
)
_PART = regex.compile(rf"{_FIGURE}|{_DIGIT}+|{_UNIT}")
# Numerals are parts of many words and names, so only a figure or a digit with a unit is sure.
_SURELY_A_NUMBER = regex.compile(rf"\d|(?<!{_DIGIT}){_DIGIT}{_UNIT}|十{_DIGIT}")


def find_numerals(text: str) -> Iterator[Detail]:
    for found in _NUMERAL.finditer(text):
        value = _value(found[0])
        readings = [plain_number(value)]
        if text.startswith("月", found.end()):
            readings.append(f"month {readings[0]}")
        elif text.startswith("成", found.end()):  # Tenths.
            readings.append(plain_number(10 * value))
        elif len(found[0]) == 2 and found[0][0] in _DIGITS and found[0][1] in _DIGITS:
            readings += [str(_DIGITS[each]) for each in found[0]]  # 两三 is two or three.
        is_sure = bool(_SURELY_A_NUMBER.search(found[0]))
        if not is_sure:
            readings += _vague_readings(value)
        yield Detail(Concern.NUMBER, found.span(), tuple(readings), is_sure)


def _value(numeral: str) -> Decimal:
    """A unit multiplies the smaller parts before it, as 万 does in 三百二十万."""
    parts: list[Decimal] = []
    is_after_unit = True
    for part in _PART.findall(numeral):
        if unit := _UNITS.get(part):
            count = Decimal(0) if is_after_unit else parts.pop()
            while parts and parts[-1] < unit:
                count += parts.pop()
            parts.append((count or 1) * Decimal(unit))
        else:
            parts.append(Decimal("".join(str(_DIGITS.get(c, c)) for c in part if c != ",")))
        is_after_unit = part in _UNITS
    return sum(parts, Decimal(0))


def _vague_readings(value: Decimal) -> list[str]:
    """数十万 is hundreds of thousands."""
    zeros = value.adjusted()
    if value != 10**zeros:
        return []
    within = ("", "tens", "hundreds")[zeros % 3]
    group = ("", "thousands", "millions", "billions")[min(zeros // 3, 3)]
    return list(filter(None, [within, group]))
