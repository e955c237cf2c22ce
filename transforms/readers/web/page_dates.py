"""Which of the dates on a page is its article's own."""

import contextlib
import datetime as dt
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, get_args

from babel import Locale, UnknownLocaleError

from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.read_options import DateOrder
from chronoglot.transforms.readers.faults import BadRecordError, quoted
from chronoglot.transforms.readers.records.clock import parse_clock
from chronoglot.transforms.readers.records.date_lines import (
    DateLine,
    byline_day,
    date_lines,
    dateline_date,
    local_days,
)
from chronoglot.transforms.readers.records.days import parse_day
from chronoglot.transforms.readers.web.page_metadata import metadata_of
from chronoglot.transforms.readers.web.page_outline import Block, Outline

_IN_AN_ADDRESS = re.compile(r"[/_-]((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?=[/_.-]|$)")
_LONGEST_BYLINE = 60
_ARCHIVE = re.compile(r"^https?://[^/]*archive[^/]*/.*?(?=https?:)")
_PUBLISHED, _CHANGED = re.compile("(?i)publi|pubdate|created"), re.compile("(?i)updat|modifi")


@dataclass(frozen=True)
class _Date:
    written: str
    days: tuple[dt.date, ...]
    """Two, if nothing tells whether the day or the month comes first."""
    clock: dt.datetime | None
    is_published: bool = False
    is_updated: bool = False

    @property
    def is_utc(self) -> bool:
        return self.clock is not None and self.clock.utcoffset() == dt.timedelta()


def page_dates(
    tree: Any, outline: Outline, address: str, order: DateOrder | None
) -> dict[str, object]:
    """The fields `date`, `time` and `revised`. The date is an error where it is in doubt."""
    own = tree.xpath("//link[@rel='canonical']/@href|//meta[@property='og:url']/@content")
    address = address or "".join(own[:1])
    page, declared = _Page.of(tree, address, order), metadata_of(tree, outline.headline)
    dated = [block for block in outline.rest if page.shown([block])]
    under, above, rest = map(page.shown, (outline.under, outline.above, dated))
    before_prose = itertools.takewhile(lambda block: not block.is_prose, outline.under)
    linked = _IN_AN_ADDRESS.search(_ARCHIVE.sub("", address).partition("?")[0])
    head = [block.text for block in outline.under if len(block.text) > _LONGEST_BYLINE]
    # Best first. What is labelled as published outranks a bare date in any place.
    ranks = [
        page.read(declared.published)[:4],
        [date for each in (*under, *above) for date in each if date.is_published],
        _unlabelled(page.shown(before_prose)) or _unlabelled(under),
        page.read(["-".join(linked.group(1, 3, 4))] if linked else []),
        page.read([dateline_date(head)]),
        [date for each in rest for date in each if date.is_published],
        _unlabelled(above),
        page.read(declared.undefined)[:1],
        _unlabelled(page.shown(each for each in dated if not each.is_in_the_sites_foot)),
    ]
    changed = page.read(declared.changed)
    changed += [date for each in (*under, *above, *rest) for date in each if date.is_updated]
    found: dict[str, object] = (
        {"revised": changed[0].clock or changed[0].days[0]} if changed else {}
    )
    witnesses = [date for rank in ranks[:5] for date in rank] + _unlabelled(above)
    try:
        if not (best := next(filter(None, ranks), changed[:1])):
            _refuse_foreign_dates(page, outline)
            return found
        date = best[0] if best is ranks[0] or best is ranks[1] else _only_one(best)
        day = _day(date, witnesses)
    except BadRecordError as error:
        return {"date": error}
    if date.is_utc and date.clock:
        shown = (each.days[0] for each in witnesses if not each.is_utc and len(each.days) == 1)
        bylines = (
            byline_day(date.clock, b.text, page.language) for b in (*outline.under, *outline.above)
        )
        possible = local_days(date.clock)
        if not (local := next((each for each in (*shown, *bylines) if each in possible), None)):
            return found | {"date": date.clock}  # A dateline may yet give the day.
        day = local
    clocks = (each.clock for each in (date, *witnesses) if each is date or each.days == (day,))
    return found | {"date": day, "time": next(filter(None, clocks), None)}


def _unlabelled(blocks: list[list[_Date]]) -> list[_Date]:
    """Of two on one line, the later is an update."""
    plain = ([each for each in dates if not each.is_updated] for dates in blocks)
    firsts = [(dates, min(dates, key=lambda each: each.days)) for dates in plain if dates]
    return [each for dates, first in firsts for each in dates if _agree(each, first)]


def _agree(one: _Date, other: _Date) -> bool:
    possible = (local_days(e.clock) if e.clock and e.is_utc else set(e.days) for e in (one, other))
    return bool(set.intersection(*possible))


def _only_one(dates: list[_Date]) -> _Date:
    if other := next((each for each in dates if not _agree(each, dates[0])), None):
        both = f"{quoted(dates[0].written)} and {quoted(other.written)}"
        raise BadRecordError(f"the page has the dates {both}, and nothing tells which is its own")
    return dates[0]


def _day(date: _Date, witnesses: list[_Date]) -> dt.date:
    sure = (each.days[0] for each in (date, *witnesses) if len(each.days) == 1)
    if day := next((each for each in sure if each in date.days), None):
        return day
    raise BadRecordError(
        f"the date {quoted(date.written)} may be day-first or month-first, and the page does not "
        "settle it. Say which with --date-order"
    )


def _refuse_foreign_dates(page: "_Page", outline: Outline) -> None:
    if dates := next(filter(None, (page.shown([block]) for block in outline.blocks)), None):
        raise BadRecordError(
            f"the page does not date its article: {quoted(dates[0][0].written)} stands in the "
            "masthead, the foot or with another article"
        )


@dataclass(frozen=True)
class _Page:
    """How this page writes its dates."""

    language: str
    order: DateOrder | None

    @classmethod
    def of(cls, tree: Any, address: str, order: DateOrder | None) -> "_Page":
        tags = tree.xpath(
            "//html/@lang|//meta[@property='og:locale' or @http-equiv='content-language']/@content"
        )
        language = next(filter(None, map(normalize_language, tags)), "") or ""
        country = re.match(r"\w+://[^/]*\.(uk|ie|au|nz|in|us)(?:/|$)", address)
        regions = [country[1].replace("uk", "gb")] if country and language in ("", "en") else []
        places = [*(f"en-{each}" for each in regions), *sorted(tags, key=len, reverse=True)]
        return cls(language, order or next(filter(None, map(_order_in, places)), None))

    def read(self, values: Iterable[str]) -> list[_Date]:
        return [date for each in values if (date := self._date(DateLine(each.strip())))]

    def shown(self, blocks: Iterable[Block]) -> list[list[_Date]]:
        """The dates of each block that has any."""
        return [dates for block in blocks if (dates := list(self._in_block(block)))]

    def _in_block(self, block: Block) -> Iterator[_Date]:
        found = (
            list(date_lines(each, self.language or "en")) for each in (block.text, block.opening)
        )
        lines = next(filter(None, found), [])
        stamps = [(value, names) for value, names in block.stamps if not block.is_prose]
        names = " ".join(each for _, each in stamps)
        valued = [each for each in stamps if each[0]]
        for number, (value, own) in enumerate(valued):
            line = lines[number] if len(lines) == len(valued) else DateLine("")
            is_published = bool(_PUBLISHED.search(own)) and not line.is_updated
            is_updated = not is_published and bool(line.is_updated or _CHANGED.search(own))
            labels = DateLine(value, None, is_published or line.is_published, is_updated)
            yield from filter(None, [self._date(labels)])
        for line in lines:
            if not (line.is_published or line.is_updated) and len(lines) == 1:
                is_published = bool(_PUBLISHED.search(names))
                is_updated = not is_published and bool(_CHANGED.search(names))
                line = DateLine(line.written, line.weekday, is_published, is_updated)
            yield from filter(None, [self._date(line)])

    def _date(self, line: DateLine) -> _Date | None:
        if len(line.written) < 6 or not re.search(r"\d", line.written):
            return None
        readings: dict[DateOrder, dt.date] = {}
        for each in get_args(DateOrder):
            with contextlib.suppress(BadRecordError):
                readings[each] = parse_day(line.written, self.language or "en", lambda o=each: o)  # type: ignore[misc]
        days = {day for day in readings.values() if day.year >= 1900 and day != dt.date(1970, 1, 1)}
        days = {day for day in days if day.weekday() == line.weekday} or days
        # No country writes the month first with dots.
        order = "day-first" if re.match(r"\d\d?\. ?\d\d?\.", line.written) else self.order
        days = {readings[order]} if len(days) > 1 and order else days
        if not days:
            return None
        clock = parse_clock(line.written, min(days)) if len(days) == 1 else None
        return _Date(line.written, tuple(sorted(days)), clock, line.is_published, line.is_updated)


def _order_in(tag: str) -> DateOrder | None:
    """None for plain English, which is written in both ways."""
    try:
        locale = Locale.parse(tag.strip().replace("-", "_"))
    except (UnknownLocaleError, TypeError, ValueError):
        return None
    pattern = locale.date_formats["short"].pattern
    if (locale.language == "en" and not locale.territory) or pattern.startswith("y"):
        return None
    return "month-first" if pattern.index("M") < pattern.index("d") else "day-first"
