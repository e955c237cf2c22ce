"""The few days that tell a story in brief."""

import datetime as dt
import math
from collections.abc import Mapping

_MOST = 10
_SAME_SPELL = 3


def major_days(scores: Mapping[dt.date, float]) -> set[dt.date]:
    """The best half, and at most ten. A busy spell counts once before it counts again."""
    ranked = sorted(scores, key=lambda day: (-scores[day], day))
    count = min(_MOST, math.ceil(len(ranked) / 2))
    peaks: list[dt.date] = []
    for day in ranked[: 2 * count]:
        if all(abs((day - peak).days) > _SAME_SPELL for peak in peaks):
            peaks.append(day)
    return set(list(dict.fromkeys([*peaks, *ranked]))[:count])
