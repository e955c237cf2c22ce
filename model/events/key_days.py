"""The few days that tell a story in brief."""

import datetime as dt
import math
from collections.abc import Mapping

_FEWEST, _MOST = 5, 10
_SAME_SPELL = 3


def major_days(scores: Mapping[dt.date, float]) -> set[dt.date]:
    """The best half, and five to ten of more than five. A busy spell first counts only once."""
    ranked = sorted(scores, key=lambda day: (-scores[day], day))
    count = min(_MOST, math.ceil(len(ranked) / 2))
    count = max(count, _FEWEST) if len(ranked) > _FEWEST else count
    peaks: list[dt.date] = []
    for day in ranked[: 3 * count]:
        if all(abs((day - peak).days) > _SAME_SPELL for peak in peaks):
            peaks.append(day)
    return set(list(dict.fromkeys([*peaks, *ranked]))[:count])
