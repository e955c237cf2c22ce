"""The geometry of the coverage chart: a row of daily bars for each language."""

import datetime as dt
import functools
import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.facts import article_counts
from chronoglot.transforms.exports.localization import Wording, direction

MAX_ROWS = 7
_MAX_TICKS = 8
_MAX_LANES, _DOT_ON_A_PHONE = 8, 0.045
_MIN_DAYS = 14
BAR_HEIGHT = 100
_LOWEST_BAR = 6
# The scale ends at so many times the count that nine days in ten stay within.
_HEADROOM, _BUSY_DAYS = 3, 0.1
_GAP_IN_A_CUT_BAR, _LABEL_ON_A_PHONE = (34, 44), 0.09
# The share of articles at either end that may be left off, lest a stray date flatten the rest.
_STRAY_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Row:
    language: str | None
    """None for the row that sums the languages with no row of their own."""
    articles: int
    spans: tuple[tuple[int, int, int], ...]
    """Each is a bar's day, counted from the chart's first, with its top and its bottom."""
    cut: tuple[tuple[dt.date, int], ...]
    """The counts to print beside bars that go past the scale."""

    @property
    def bars(self) -> str:
        """An SVG path, in a box that is a unit wide for each day and 100 high."""
        return "".join(f"M{day}.15 {bottom}V{top}h.7V{bottom}z" for day, top, bottom in self.spans)


@dataclass(frozen=True, slots=True)
class Chart:
    first: dt.date
    days: int
    rows: tuple[Row, ...]
    peak: int
    ticks: tuple[tuple[dt.date, str], ...]
    left_off: int
    lanes: tuple[int, ...]
    """How high each entry's dot stands, to clear the others. Empty if there is no room for dots."""
    is_mirrored: bool

    def share(self, day: dt.date) -> float:
        return ((day - self.first).days + 0.5) / self.days

    def x(self, day: dt.date) -> str:
        return f"{100 * (1 - self.share(day) if self.is_mirrored else self.share(day)):.2f}%"


def row_languages(timeline: Timeline) -> list[str]:
    """The languages with a row and a colour of their own. The reader's is first, even if empty."""
    languages = list(dict.fromkeys([timeline.language, *dict(article_counts(timeline))]))
    return languages if len(languages) <= MAX_ROWS else languages[: MAX_ROWS - 1]


def plan_chart(timeline: Timeline, wording: Wording) -> Chart | None:
    if not any(coverage.articles for coverage in timeline.coverage):
        return None
    first, last = _extent(timeline)
    days = (last - first).days + 1
    counts: dict[str | None, Counter[int]] = {code: Counter() for code in row_languages(timeline)}
    for coverage in timeline.coverage:
        row = coverage.language if coverage.language in counts else None
        counts.setdefault(row, Counter())[(coverage.date - first).days] += coverage.articles
    shown = [n for row in counts.values() for day, n in row.items() if 0 <= day < days]
    ceiling = _ceiling(counts.values(), days)
    return Chart(
        first=first,
        days=days,
        rows=tuple(
            Row(code, row.total(), _bars(row, days, ceiling), _cut(row, first, days, ceiling))
            for code, row in counts.items()
        ),
        peak=max(shown),
        ticks=tuple(_ticks(first, days, wording)),
        left_off=sum(row.total() for row in counts.values()) - sum(shown),
        lanes=_lanes([(entry.date - first).days / days for entry in timeline.entries]),
        is_mirrored=direction(wording.language) == "rtl",
    )


def _lanes(places: Sequence[float]) -> tuple[int, ...]:
    ends, lanes = [-1.0] * _MAX_LANES, []
    for place in places:
        lane = next((n for n, end in enumerate(ends) if place - end >= _DOT_ON_A_PHONE), None)
        if lane is None:
            return ()
        ends[lane] = place
        lanes.append(lane)
    return tuple(lanes)


def _extent(timeline: Timeline) -> tuple[dt.date, dt.date]:
    coverage = sorted((c.date.toordinal(), c.articles) for c in timeline.coverage if c.articles)
    core = [_past_strays(coverage), _past_strays(coverage[::-1])]
    core += [entry.date.toordinal() for entry in timeline.entries]
    reach = max(_MIN_DAYS, (max(core) - min(core)) // 4)
    days = core + [day for day, _ in coverage if min(core) - reach <= day <= max(core) + reach]
    margin = max(0, math.ceil((_MIN_DAYS - (max(days) - min(days) + 1)) / 2))
    first, last = max(1, min(days) - margin), min(dt.date.max.toordinal(), max(days) + margin)
    return dt.date.fromordinal(first), dt.date.fromordinal(last)


def _past_strays(coverage: Sequence[tuple[int, int]]) -> int:
    totals = list(itertools.accumulate(articles for _, articles in coverage))
    pairs = zip(coverage, totals, strict=True)
    return next(day for (day, _), total in pairs if total > totals[-1] * _STRAY_SHARE)


def _ceiling(rows: Iterable[Counter[int]], days: int) -> int:
    """The top of the scale. A few days that dwarf the rest go past it."""
    tallest = functools.reduce(operator.or_, rows)
    counts = sorted((n for day, n in tallest.items() if 0 <= day < days), reverse=True)
    usual = counts[min(len(counts) - 1, math.ceil(_BUSY_DAYS * len(counts)))]
    ceiling = next(count for count in counts if count <= _HEADROOM * usual)
    return ceiling if counts[0] > 2 * ceiling else counts[0]


def _bars(counts: Counter[int], days: int, ceiling: int) -> tuple[tuple[int, int, int], ...]:
    def spans(count: int) -> list[tuple[int, int]]:
        if count > ceiling:
            return [(0, _GAP_IN_A_CUT_BAR[0]), (_GAP_IN_A_CUT_BAR[1], BAR_HEIGHT)]
        return [(BAR_HEIGHT - max(_LOWEST_BAR, round(BAR_HEIGHT * count / ceiling)), BAR_HEIGHT)]

    return tuple(
        (day, top, bottom)
        for day, count in sorted(counts.items())
        if count and 0 <= day < days
        for top, bottom in spans(count)
    )


def _cut(
    counts: Counter[int], first: dt.date, days: int, ceiling: int
) -> tuple[tuple[dt.date, int], ...]:
    """Of those that stand too close for a label each, the tallest."""
    labelled: dict[int, int] = {}
    for day, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        is_clear = all(abs(day - other) >= _LABEL_ON_A_PHONE * days for other in labelled)
        if count > ceiling and 0 <= day < days and is_clear:
            labelled[day] = count
    return tuple((first + dt.timedelta(day), count) for day, count in labelled.items())


def _ticks(first: dt.date, days: int, wording: Wording) -> Iterator[tuple[dt.date, str]]:
    """Round dates that keep clear of the edges, where their labels would be cut."""
    start, stop = first.toordinal() + days // 25, first.toordinal() + days - days // 25
    if days <= 100:
        step = next(step for step in (2, 4, 7, 14) if days / step <= _MAX_TICKS)
        for day in map(dt.date.fromordinal, range(start + 1, stop, step)):
            yield day, wording.date_part(day, "MMMd")
        return
    steps = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000)
    step = next(step for step in steps if days / 30.4 / step <= _MAX_TICKS)
    for months in range(
        first.year * 12 // step * step, dt.date.fromordinal(stop - 1).year * 12 + 12, step
    ):
        day = dt.date(max(1, months // 12), months % 12 + 1, 1)
        if start <= day.toordinal() < stop:
            yield day, wording.date_part(day, "yMMM" if step < 12 else "y")
