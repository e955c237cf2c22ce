"""Publication days. A time and its offset are dropped, so the day stays the publisher's own."""

import contextlib
import datetime as dt
import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

import regex
from babel import Locale, localedata

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import COMMON_LANGUAGES
from chronoglot.schemas.read_options import DateOrder
from chronoglot.transforms.io.readers.faults import BadRecordError, quoted

_LONGEST, _WORDS_BEFORE_A_DATE = 100, 4
_YEARS = range(1500, 2201)
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
_UNIX_EPOCH = dt.date(1970, 1, 1)

_YEAR_FIRST = re.compile(r"\D*(\d{4}) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?!\d)")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)(?:[T ]\d.*|\d{4}|\d{6}|\.0+)?")
_YEAR_LAST = re.compile(r"\D*(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_CLOCK = re.compile(
    r"\d\d?(?:[:h]\d\d(?::\d\d(?:\.\d+)?)?|\.\d\d(?= ?(?:uhr|h\b|[ap]m))|(?= ?[ap]\.?m\b))"
    r"(?: ?(?:gmt|utc)? ?[-+]\d\d?:?(?:\d\d)?)?"
)
_NOT_MONTHS = frozenset({"gmt", "utc", "z", "am", "pm", "at", "de", "del"})
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def parse_day(value: object, language: str, order: Callable[[], DateOrder]) -> dt.date:
    """The day of a date cell. `order` is asked only about dates such as 01/02/2024."""
    try:
        day = _day(value, language, order)
    except (ValueError, OverflowError):
        day = None
    if day is None or day.year not in _YEARS:
        hint = f" as {order()}" if _day_and_month(value) else ""
        raise BadRecordError(f"the date {quoted(value)} cannot be read{hint}")
    return day


def is_a_date_line(line: str) -> bool:
    """Whether a line of a document's head is its date, perhaps with a weekday or an edition."""
    if len(line) > _LONGEST or line.endswith((".", "。")) or not re.search(r"\d{4}", line):
        return False
    if len(re.findall(r"[^\W\d]+", re.split(r"\d", line)[0])) > _WORDS_BEFORE_A_DATE:
        return False
    with contextlib.suppress(BadRecordError):
        return not line.isdigit() and bool(parse_day(line, "", lambda: "day-first"))
    return needs_order(line)


def needs_order(value: object) -> bool:
    """Whether the value is a date in figures with the year last."""
    return _day_and_month(value) is not None


def settle_order(file: str, dates: Iterable[tuple[str, object]]) -> DateOrder:
    """The one order that fits all of a file's (position, date) pairs."""
    proofs: dict[DateOrder, str] = {}
    doubtful = ""
    for position, value in dates:
        if (pair := _day_and_month(value)) is None or min(pair) > 12 or max(pair) > 31:
            continue
        if max(pair) > 12:
            order: DateOrder = "day-first" if pair[0] > 12 else "month-first"
            proofs.setdefault(order, f"{quoted(value)} ({position}) is {order}")
        elif pair[0] != pair[1] and min(pair) > 0:
            doubtful = doubtful or f"{quoted(value)} ({position})"
    fix = "Say which with --date-order day-first or --date-order month-first."
    if len(proofs) == 2:
        raise InputError(f"{file}: {', but '.join(proofs.values())}. {fix}")
    if doubtful and not proofs:
        raise InputError(
            f"{file}: the date {doubtful} may be day-first or month-first, "
            f"and no other date settles it. {fix}"
        )
    return next(iter(proofs), "day-first")


def _day_and_month(value: object) -> tuple[int, int] | None:
    if isinstance(value, str) and len(value) <= _LONGEST and (match := _YEAR_LAST.match(value)):
        return int(match[1]), int(match[3])
    return None


def _day(value: object, language: str, order: Callable[[], DateOrder]) -> dt.date | None:
    if isinstance(value, dt.date):
        return dt.date(value.year, value.month, value.day)
    text = unicodedata.normalize("NFKC", str(value)).strip().removeprefix("'")
    if len(text) > _LONGEST:
        return None
    if match := _YEAR_FIRST.match(text) or _COMPACT.fullmatch(text):
        try:
            return dt.date(int(match[1]), int(match[2]), int(match[3]))
        except ValueError:
            if not text.isdigit() or len(text) != 12:  # Else milliseconds of the 1970s.
                raise
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        day, month = (first, second) if order() == "day-first" else (second, first)
        return dt.date(_full_year(match[4]), month, day)
    return _from_words(text, language)


def _from_number(number: float) -> dt.date | None:
    if 10_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + dt.timedelta(days=int(number))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= abs(number) / per_second < 1e10:
            return _UNIX_EPOCH + dt.timedelta(days=number / per_second // 86_400)
    return None


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year


def _from_words(text: str, language: str) -> dt.date | None:
    text = _CLOCK.sub(" ", _folded(text))
    numbers = re.findall(r"\d+", text)
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # The last name of a month, because "mar." before it is a Tuesday in Spanish or French.
    months = (_month(word, language) for word in reversed(_WORD.findall(text)))
    month = next(filter(None, months), None)
    return dt.date(_full_year(year), month, int(day)) if month and len(year) in (2, 4) else None


def _month(word: str, language: str) -> int | None:
    """By the article's language, or English, or else any common language if they all agree."""
    if month := _months(language).get(word) or _months("en").get(word):
        return month
    if word in _NOT_MONTHS:
        return None
    months = {_months(code).get(word) for code in COMMON_LANGUAGES} - {None}
    return months.pop() if len(months) == 1 else None


@functools.cache
def _months(language: str) -> dict[str, int]:
    if not localedata.exists(language):
        return {}
    months = Locale(language).months
    table = {"sept": 9} if language == "en" else {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in months[context][width].items():
                words = _WORD.findall(_folded(name))
                if words and not any(map(str.isdigit, name)):
                    table[words[-1]] = number
    return table


def _folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
