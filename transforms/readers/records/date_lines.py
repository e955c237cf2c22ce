"""The lines that date an article, as against those that only mention a day."""

import contextlib
import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from chronoglot.model.languages import plain_forms
from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.faults import BadRecordError
from chronoglot.transforms.readers.records.days import (
    is_a_date_line,
    names_month,
    needs_order,
    parse_day,
    weekday_number,
    without_clocks,
)

_NAME, _NTH = r"\p{L}[\p{L}\p{M}]{2,}\.?", r"\d\d?(?:st|nd|rd|th|er|[º°.])?"
_DAY_AND_MONTH = rf"{_NTH}[ -]*(?:de |of |d['’])?{_NAME}"
_DATE = regex.compile(
    r"(?<![\d/]|\d[.-])(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?"
    r"|\d\d? ?([-/.]) ?\d\d? ?\1 ?(?:\d{4}|\d\d)"
    rf"|{_DAY_AND_MONTH}[ ,-]+(?:del? )?\d{{4}}|\b{_NAME} ?{_NTH}(?:, ?| )\d{{4}}"
    rf"|\d{{4}}\. ?{_NAME} \d\d?|\d\d? tháng \d\d?,? (?:năm )?\d{{4}})(?!\d)",
    regex.IGNORECASE,
)
_HAS_A_YEAR = re.compile(r"\d{4}|\d[-/.]\d\d?[-/.]\d\d")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_PUBLISHED = re.compile(
    r"publi|posted|filed|issued|released|created|written|pubblicat|veröffentlich|erschienen"
    r"|erstellt|geschrieben|verfasst|geplaatst|opublikow|zveřejněn|julkaistu|yayın|mis en ligne"
    r"|posté|опублик|опублік|نشر|发布|發布|发表|公開|配信|掲載|입력"
    r"|\b(?:date|datum|fecha|data|дата|日期|时间) ?[:：]",
    re.IGNORECASE,
)
_UPDATED = re.compile(
    r"updat|modifi|edited|revised|changed|corrected|a[ck]?tuali[sz]|aggiorn|geändert|änderung"
    r"|bearbeitet|\bstand\b|à jour|bijgewerkt|gewijzigd|uppdater|opdater|oppdater|обновл|оновл"
    r"|güncel|تحديث|更新|수정",
    re.IGNORECASE,
)
_OTHER_DAY = re.compile(
    r"retrieved|accessed|printed|downloaded|today|deadline|expires|\bborn\b|photo|abgerufen|heute"
    r"|consulté|aujourd|\bhoy\b|\boggi\b|©|copyright",
    re.IGNORECASE,
)
_BY = re.compile(r"(?:by|par|por|von|door|di|av|af|автор)\b", re.IGNORECASE)
_FILLERS = frozenset(
    [
        "on",
        "at",
        "le",
        "à",
        "a",
        "el",
        "las",
        "los",
        "am",
        "um",
        "vom",
        "den",
        "uhr",
        "il",
        "alle",
        "ore",
        "em",
        "às",
        "op",
        "om",
        "uur",
        "de",
        "pm",
        "p",
        "m",
        "h",
        "г",
        "года",
        "feira",
        "last",
        "first",
        "zuletzt",
    ]
)
_SEPARATORS = tuple(",|·•—–-/:()[]：，（）")
_LONGEST, _LONGEST_NAME, _HEAD_LINES = 200, 5, 8

_SHORT_DATE = (
    rf"(?:(?<day>{_NTH})[ -]*(?:de )?(?<month>{_NAME})|(?<month>{_NAME}) (?<day>\d\d?)"
    r"|(?<number>\d\d?) ?[月월] ?(?<day>\d\d?)[日일])(?!\d)"
)
_ANY_SHORT_DATE = regex.compile(rf"(?<![\d\p{{Latin}}]){_SHORT_DATE}", regex.IGNORECASE)
# "PARIS, Sept 14 (Reuters) -", "Madrid, 14 sep (EFE).-", "新华社北京9月14日电".
_DATELINE = regex.compile(
    rf"[^\d\n]{{2,60}}?(?:[,(/–—-] ?{_SHORT_DATE}(?:,? (?:de )?(?<year>\d{{4}}))?\)?\.? ?[(/–—:-]"
    r"|(?<number>\d\d?)月(?<day>\d\d?)日 ?[电電讯訊]|(?<day>\d\d?)日(?:共同|時事|ロイター|AFP))",
    regex.IGNORECASE,
)
# "Berlin, den 12.07.2016 – ", "(12.07.2016) ".
_PLACE = regex.compile(r"\p{Lu}[\p{L}. /-]{1,30}[,(] ?(?:den |le |il )?|\(")
_END_OF_A_DATELINE = re.compile(r"\)|\.? ?[(|–—-]|\. [A-ZÄÖÜ]")
_WESTMOST, _EASTMOST = dt.timedelta(hours=-12), dt.timedelta(hours=14)


@dataclass(frozen=True)
class DateLine:
    written: str
    """The date, and its time of day if that follows."""
    weekday: int | None = None
    is_published: bool = False
    is_updated: bool = False
    is_alone: bool = False
    """Whether the line has nothing but the date, its time and a label."""


def date_lines(line: str, language: str = "") -> Iterator[DateLine]:
    """The dates of a byline or a date line. One that is part of a phrase is not among them."""
    if len(line) > _LONGEST or not _HAS_A_YEAR.search(line):
        return
    line = " ".join(plain_forms(line).split())
    dates = [each for each in _DATE.finditer(line) if _is_a_day(each[0], language)]
    for number, date in enumerate(dates):
        before = line[dates[number - 1].end() if number else 0 : date.start()]
        after = line[date.end() : dates[number + 1].start() if dates[number + 1 :] else None]
        near = _WORD.findall(without_clocks(before))[-2:] + _WORD.findall(after)[:1]
        weekdays = [day for word in near if (day := weekday_number(word, language)) is not None]
        left, right = _other_words(before, language), _other_words(after, language)
        is_labelled = bool(_PUBLISHED.search(before) or _UPDATED.search(before))
        if _OTHER_DAY.search(before) and not is_labelled:
            continue
        if _is_set_off(before, left, after, right, is_labelled):
            clock = re.match(r"[^\d]{0,16}\d\d?(?:[:h.]\d\d| ?[ap]\.?m)[^|·•]{0,16}", after, re.I)
            yield DateLine(
                date[0] + (clock[0] if clock else ""),
                weekdays[-1] if weekdays else None,
                is_published=is_labelled and not _is_an_update(before),
                is_updated=_is_an_update(before),
                is_alone=not left and not right,
            )


def is_only_a_date(line: str) -> bool:
    return any(each.is_alone for each in date_lines(line))


def first_date_in(text: str) -> str:
    """For a line that is known to hold the article's date."""
    dates = (each[0] for each in _DATE.finditer(" ".join(text[: 2 * _LONGEST].split())))
    return next((each for each in dates if _is_a_day(each, "")), "")


def own_date(lines: Sequence[str]) -> tuple[int, str] | None:
    """Which of a document's first lines has its date, and that date."""
    found = []
    for place, line in enumerate(lines[:_HEAD_LINES]):
        is_the_headline = place == 0 and ends_a_sentence("".join(lines[1:2]))
        for each in date_lines(line):
            if each.is_alone or each.is_published or not is_the_headline:
                # What stands above the headline may be the day of printing.
                rank = (each.is_updated, not each.is_published, not place, not each.is_alone)
                found.append((rank, place, each.written))
        # Eras, other calendars and other orders of words.
        if len(line) <= 30 and not _DATE.search(plain_forms(line)) and is_a_date_line(line):
            found.append(((False, True, not place, True), place, line))
    return min(found)[1:] if found else None


def dateline_date(lines: Sequence[str]) -> str:
    """From the dateline that opens an agency's report, if it has a year."""
    for found in filter(None, map(_DATELINE.match, lines[:4])):
        written = f"{found['day']} {found['month']} {found['year']}"
        if found["year"] and found["month"] and _is_a_day(written, ""):
            return written
    for line in lines[:4]:
        date = _DATE.search(line, 0, _LONGEST)
        is_placed = date and _PLACE.fullmatch(line, 0, date.start())
        if (
            date
            and is_placed
            and _END_OF_A_DATELINE.match(line, date.end())
            and _is_a_day(date[0], "")
        ):
            return str(date[0])
    return ""


def dateline_day(stamp: dt.datetime, text: str, language: str) -> dt.date | None:
    """The local day of a UTC stamp, if the text's dateline gives it."""
    starts = (line[:120] for line in text[:1000].split("\n")[:4])
    datelines = filter(None, map(_DATELINE.match, filter(re.compile(r"\d").search, starts)))
    return next(filter(None, (_day_named(each, stamp, language) for each in datelines)), None)


def byline_day(stamp: dt.datetime, line: str, language: str) -> dt.date | None:
    """The same by a line such as "Sept. 14, 10:40 p.m.", which has no year."""
    if len(line) > _LONGEST or ends_a_sentence(line.replace(".m.", "")) or _UPDATED.search(line):
        return None
    dates = _ANY_SHORT_DATE.finditer(line, overlapped=True)
    return next(filter(None, (_day_named(each, stamp, language) for each in dates)), None)


def local_days(stamp: dt.datetime) -> set[dt.date]:
    """The days that it is somewhere at this time in UTC."""
    return {(stamp + shift).date() for shift in (_WESTMOST, dt.timedelta(), _EASTMOST)}


def _day_named(found: "regex.Match[str]", stamp: dt.datetime, language: str) -> dt.date | None:
    for day in local_days(stamp):
        if day.day == int(found["day"].rstrip("stndrhSTNDRHeEº°.")) and (
            names_month(found["month"], day.month, language)
            if found["month"]
            else int(found["number"] or day.month) == day.month
        ):
            return day
    return None


def _is_a_day(text: str, language: str) -> bool:
    with contextlib.suppress(BadRecordError):
        return bool(parse_day(text, language or "en", lambda: "day-first"))
    with contextlib.suppress(BadRecordError):
        return needs_order(text) and bool(parse_day(text, "", lambda: "month-first"))
    return False


def _is_an_update(before: str) -> bool:
    """By the last label: "Updated 2 hours ago, first published" is not one."""
    ends = [max((m.end() for m in p.finditer(before)), default=0) for p in (_UPDATED, _PUBLISHED)]
    return ends[0] > ends[1]


def _other_words(text: str, language: str) -> list[str]:
    return [
        word
        for word in _WORD.findall(without_clocks(text))
        if word.lower() not in _FILLERS
        and not re.fullmatch(r"[A-Z]{1,3}[TZ]|UTC|MSK|T|Z", word)
        and not (_PUBLISHED.search(f"{word}:") or _UPDATED.search(word))
        and weekday_number(word, language) is None
    ]


def _is_set_off(
    before: str, left: list[str], after: str, right: list[str], has_label: bool
) -> bool:
    """Whether the other words on each side are a name, or stand behind a mark."""

    def is_a_name(words: list[str]) -> bool:
        return len(words) <= _LONGEST_NAME and not any(word[0].islower() for word in words)

    is_credit = has_label or bool(_BY.match(before.strip()))
    if ends_a_sentence(after.replace(".m.", "")) and len(left + right) > 3 + 4 * is_credit:
        return False
    gap_before = before.rpartition(left[-1])[2] if left else ""
    gap_after = after.partition(right[0])[0] if right else ""
    return (
        not left
        or (is_credit and (len(left) <= 2 * _LONGEST_NAME))
        or any(mark in gap_before for mark in _SEPARATORS)
        or (len(left) > 1 and is_a_name(left) and not gap_before.strip() and not right)
    ) and (
        not right
        or bool(_BY.match(right[0]))
        or any(mark in gap_after for mark in _SEPARATORS)
        or (is_a_name(right) and not left)
        or (is_credit and not ends_a_sentence(after))
    )
