"""The amounts in a sentence, in digits or in words."""

import functools
from collections.abc import Iterator
from decimal import Decimal

import regex
from text_to_num import Token, find_numbers

from chronoglot.model.faithfulness.chinese_numerals import find_numerals
from chronoglot.model.faithfulness.detail import Detail, plain_number
from chronoglot.model.faithfulness.vocabulary import any_of, vocabulary
from chronoglot.model.languages import fold
from chronoglot.schemas.warnings import Concern

# Languages count large numbers in different units: 30万 is 300,000, and 1.500 millones 1.5 billion.
_UNITS = {
    r"trillion|tn\b|trilh[ãõ]|трлн|триллион|兆|조": 10**12,
    r"千|thousand|mil\b|mille\b|mila\b|tausend|тыс|тис": 10**3,
    r"[万萬만]": 10**4,
    r"百[万萬]|m\b|mio\b|mln\b|mil{1,2}(?:i?[oó]n|h[ãõ]|joen)|млн|миллион|мільйон": 10**6,
    r"千[万萬]": 10**7,
    r"[亿億억]": 10**8,
    r"bn\b|mrd\b|mld\b|mil{1,2}[ij]ard|mil (?:de )?mil|bil{1,2}(?:i?[oó]n|h[ãõ])|млрд|миллиард": 10
    ** 9,
}
# Where a thousand millions have a word of their own, as in Milliarde, a "billion" is 10**12.
_LONG_BILLION = regex.compile(r"bil{1,2}i?[oó]n")
_UNIT = "|".join(f"({unit})" for unit in _UNITS)
_AMOUNT = regex.compile(
    r"(?p)(\d{1,3}(?:(?:[.,'’]|[.,]?\s)\d{3}(?!\d))+|\d{1,30})(?:[.,](\d{1,2})(?!\d|[.]\d))?"
    rf"(?:[\s-]?(?:{_UNIT})\p{{Latin}}*)?"
)
_FOOTNOTE = regex.compile(r"\[\d{1,2}\]")
_DIGITS = regex.compile(r"\d+")
_AFTERNOON = regex.compile(r"(?:[:.]\d\d)?\s?p\.?\s?m\b")
_IN_A_DATE = regex.compile(r"\d[./-]$")
_TOKEN = regex.compile(r"\p{L}+|[^\s-]")
# Roman numerals up to 39, as centuries and kings have them: XIX, XIXe.
_ROMAN = regex.compile(r"\b(?=[IVX]{2})X{0,3}(?:IX|IV|V?I{0,3})(?=e?\b)")
# Below this, an ordinal is as often a fraction, a unit of time or part of a title.
_PLAIN_ORDINAL = 5


def reads_number_words(language: str) -> bool:
    return bool(vocabulary(language))


def find_amounts(text: str, language: str) -> Iterator[Detail]:
    for found in _ROMAN.finditer(text):
        yield Detail(Concern.NUMBER, found.span(), (str(_roman(found[0])),), certain=False)
    text = _FOOTNOTE.sub(_blank, fold(text))
    if language == "zh":
        for numeral in find_numerals(text):
            yield numeral
            start, end = numeral.span
            text = text[:start] + "#" * (end - start) + text[end:]
    for found in _AMOUNT.finditer(text):
        if (readings := _readings(found, language))[0] != "0":
            yield Detail(Concern.NUMBER, found.span(), readings)
    if reads_number_words(language) and language != "zh":
        yield from _spelled(_AMOUNT.sub(_blank, text), language)


def _readings(found: regex.Match[str], language: str) -> tuple[str, ...]:
    whole, fraction, *units = found.groups()
    groups = _DIGITS.findall(whole)
    number = Decimal(f"{''.join(groups)}.{fraction or 0}")
    scale = next((size for size, unit in zip(_UNITS.values(), units, strict=True) if unit), 1)
    if vocabulary(language).get("long_scale") and _LONG_BILLION.search(found[0]):
        scale = 10**12
    values: list[Decimal | int] = [number * scale]
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found[0].endswith("m"):  # Metres.
        values.append(number)
    if regex.search(r"[.,]\s", whole):  # "On 4 April, 100 left" may be two numbers.
        values += map(int, groups)
    if scale == 1 and len(fraction or "") == 2 and number < 25:  # A time, as in 11.40.
        values += [int(number), int(fraction)]
    if _AFTERNOON.match(after):
        values.append(int(number) + 12)
    if after.startswith("s"):  # The 1980s.
        values.append(number % 100)
    is_month = _IN_A_DATE.search(before) or regex.match(r"[./-]\d|\s?[月월]", after)
    return (*map(plain_number, values), *([f"month {plain_number(number)}"] if is_month else ()))


def _roman(numeral: str) -> int:
    plain = numeral.replace("IX", "VIIII").replace("IV", "IIII")
    return 10 * plain.count("X") + 5 * plain.count("V") + plain.count("I")


def _blank(found: regex.Match[str]) -> str:
    return "#" * len(found[0])


class _Word(Token):  # type: ignore[misc]
    def __init__(self, found: regex.Match[str]) -> None:
        self.found = found

    def text(self) -> str:
        return str(self.found[0])


def _spelled(text: str, language: str) -> Iterator[Detail]:
    idioms, amounts, perhaps = _tables(language)
    text = idioms.sub(_blank, text)
    uncertain = set()
    for found in any_of(perhaps).finditer(text):
        uncertain.add(found.span())
        yield Detail(Concern.NUMBER, found.span(), _values_of(found, perhaps), certain=False)
    listed = {found.span(): found for found in any_of(amounts).finditer(text)}
    words = list(map(_Word, _TOKEN.finditer(text)))
    for number in find_numbers(words, language, 0):
        start, end = words[number.start].found.start(), words[number.end - 1].found.end()
        # "Millions" alone is vague, and the listed "several hundred" is more than "hundred".
        if any(first <= start and end <= last for first, last in listed):
            continue
        listed = {span: each for span, each in listed.items() if not start <= span[0] < end}
        least = _PLAIN_ORDINAL if number.is_ordinal else 2
        certain = number.value >= least and (start, end) not in uncertain
        yield Detail(Concern.NUMBER, (start, end), (plain_number(number.value),), certain)
    for span, found in listed.items():
        yield from (Detail(Concern.NUMBER, span, (each,)) for each in _values_of(found, amounts))


def _values_of(found: regex.Match[str], table: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    return table[" ".join(found[0].split())]


@functools.cache
def _tables(
    language: str,
) -> tuple[regex.Pattern[str], dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    def by_word(name: str) -> dict[str, tuple[str, ...]]:
        rows = {value: words.split("|") for value, words in vocabulary(language)[name].items()}
        return {w: tuple(v for v in rows if w in rows[v]) for words in rows.values() for w in words}

    idioms = any_of(vocabulary(language).get("not_numbers", "").split("|"))
    return idioms, by_word("amounts"), by_word("perhaps")
