"""Publication days. A time and its offset are dropped, so the day stays the publisher's own."""

import contextlib
import datetime as dt
import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

import jdatetime
import regex
from babel import Locale, localedata

from chronoglot.model.dates import load_tagger
from chronoglot.model.languages import plain_forms
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import COMMON_LANGUAGES
from chronoglot.schemas.read_options import DateOrder
from chronoglot.transforms.readers.faults import BadRecordError, quoted

_LONGEST, _WORDS_BEFORE_A_DATE = 100, 4
_YEARS = range(1500, 2201)
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
_UNIX_EPOCH = dt.date(1970, 1, 1)

_YEAR_FIRST = re.compile(r"\D*(\d{4}) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?!\d)")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)(?:[T ]\d.*|\d{4}|\d{6}|\.0+)?")
_YEAR_LAST = re.compile(r"\D*(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_CLOCK = re.compile(
    r"(?<![\d./-])\d\d?(?:(?::| ?h ?)\d\d(?::\d\d(?:\.\d+)?)?|\.\d\d(?![./-]?\d)|(?= ?[ap]\.?m\b)"
    r"|(?= ?(?:uhr|uur|h)\b))(?: ?(?:gmt|utc)? ?[-+]\d\d?:?(?:\d\d)?(?![./-]?\d))?",
    re.IGNORECASE,
)
_BUDDHIST_YEARS, _BUDDHIST_ERA = range(2400, 2744), 543
_PERSIAN_YEARS = range(1300, 1500)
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


def without_clocks(text: str) -> str:
    return _CLOCK.sub(" ", text)


def names_month(word: str, month: int, language: str) -> bool:
    """Whether the word is the month's name, or the start of it."""
    start = _folded(word).rstrip(".")
    names = (pair for code in (language, *COMMON_LANGUAGES) for pair in _months(code).items())
    return any(number == month and name.startswith(start) for name, number in names)


@functools.lru_cache(maxsize=4096)
def weekday_number(word: str, language: str) -> int | None:
    """From 0 for Monday. With no language, only English is known by its short names too."""
    own = [(code, width) for code in (language, "en") for width in ("wide", "abbreviated")]
    others = [(code, "wide") for code in COMMON_LANGUAGES if not language]
    found = (_weekdays(*each).get(_folded(word)) for each in (*own, *others))
    return next((number for number in found if number is not None), None)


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
    if isinstance(value, str) and len(value) <= _LONGEST and (match := _year_last(value)):
        return int(match[1]), int(match[3])
    return None


def _year_last(text: str) -> re.Match[str] | None:
    return _YEAR_LAST.match(text) or _YEAR_LAST.match(_CLOCK.sub(" ", text))


def _day(value: object, language: str, order: Callable[[], DateOrder]) -> dt.date | None:
    if isinstance(value, dt.date):
        return dt.date(value.year, value.month, value.day)
    if isinstance(value, dict):  # CSL JSON, which Zotero writes.
        parts = re.findall(r"\d+", str(value.get("date-parts", "")))
        value = "-".join(parts[:3]) or value.get("raw") or value.get("literal") or value
    text = plain_forms(unicodedata.normalize("NFKC", str(value))).strip().removeprefix("'")
    if len(text) > _LONGEST:
        return None
    year_first = _YEAR_FIRST.match(text) or _COMPACT.fullmatch(text)
    if match := year_first or _YEAR_FIRST.match(_CLOCK.sub(" ", text)):
        try:
            return _date(int(match[1]), int(match[2]), int(match[3]), language)
        except ValueError:
            if not text.isdigit() or len(text) != 12:  # Else milliseconds of the 1970s.
                raise
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if match := _year_last(text):
        first, second = int(match[1]), int(match[3])
        day, month = (first, second) if order() == "day-first" else (second, first)
        return _date(_full_year(match[4]), month, day, language)
    text = _CLOCK.sub(" ", text)
    return _from_words(text, language) or _as_in_a_sentence(str(value), language)


def _date(year: int, month: int, day: int, language: str) -> dt.date:
    if year in _PERSIAN_YEARS and language in ("fa", "ps"):
        solar: dt.date = jdatetime.date(year, month, day).togregorian()
        return solar
    return dt.date(
        year - _BUDDHIST_ERA * (year in _BUDDHIST_YEARS and language in ("th", "lo", "km")),
        month,
        day,
    )


def _as_in_a_sentence(text: str, language: str) -> dt.date | None:
    """The tagger knows each language's eras, calendars and spellings of the months."""
    others = COMMON_LANGUAGES if not language and re.search(r"\d{4}|年", text) else ()
    for code in filter(None, (language, *others)):
        if mentions := load_tagger("builtin").tag([text], code, None)[0]:
            return mentions[0].day
    return None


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
    text = _folded(text)
    numbers = re.findall(r"\d+", text)
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # A month never follows both numbers, as "ago" does in "3 days 10 hours ago".
    named = text[: text.rindex(numbers[1])] if len(numbers[0]) != 4 else text
    # The last name of a month, because "mar." before it is a Tuesday in Spanish or French.
    months = (_month(word, language) for word in reversed(_WORD.findall(named)))
    month = next(filter(None, months), None)
    is_whole = month and (
        len(year) == 4 or (len(year) == 2 and not text.rpartition(year)[2].strip(" ,.")[4:])
    )
    return _date(_full_year(year), month or 0, int(day), language) if is_whole else None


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


@functools.cache
def _weekdays(language: str, width: str) -> dict[str, int]:
    if not localedata.exists(language):
        return {}
    names = Locale(language).days["format"][width].items()
    return {max(_WORD.findall(_folded(name)) or [""], key=len): day for day, name in names}


def _folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", plain_forms(text.casefold())))
