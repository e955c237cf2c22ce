"""A chronology that runs over several years, and writes none of them."""

import datetime as dt
import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.schemas.articles import Mention

_YEAR = re.compile(r"\d{4}")
_OPENING, _MOST_OF_A_YEAR = 4, 200


def with_years_in_order(
    sentences: Sequence[str], mentions: Sequence[tuple[Mention, ...]]
) -> list[tuple[Mention, ...]]:
    """Each entry was put in the year before its article. Where the next one then falls most of a
    year back, though its date follows, all before it belong to a year earlier."""
    entries = [
        place
        for place, own in enumerate(mentions)
        if own and own[0].kind == "explicit" and own[0].start <= _OPENING
    ]
    steps = [mentions[b][0].day > mentions[a][0].day for a, b in itertools.pairwise(entries)]
    if sum(steps) < max(4, 2 * steps.count(False)):
        return list(mentions)
    placed, years_back = list(mentions), 0
    for place, following in zip(entries[-2::-1], entries[:0:-1], strict=True):
        first, after = mentions[place][0], mentions[following][0].day
        if _YEAR.search(sentences[place], 0, first.end + 1):
            years_back = 0
            continue
        follows = (after.month, after.day) > (first.day.month, first.day.day)
        years_back += follows and _MOST_OF_A_YEAR < (first.day - after).days < 366
        if years_back and first.day.year > years_back:
            placed[place] = (
                replace(first, day=_earlier(first.day, years_back)),
                *placed[place][1:],
            )
    return placed


def _earlier(day: dt.date, years: int) -> dt.date:
    return dt.date(day.year - years, day.month, min(day.day, 28) if day.month == 2 else day.day)
