"""Seeing that each phase and each thread of a story is told, and not its loudest weeks alone."""

import datetime as dt
from collections.abc import Mapping, Sequence

import numpy as np

from chronoglot.model.events.names import names_in
from chronoglot.model.events.weights import Bonus, Reach
from chronoglot.schemas.candidates import Candidate, DayPool


class Coverage:
    """Of one timeline. A thread is a name, as `threads` finds them."""

    def __init__(self, pools: Sequence[DayPool]) -> None:
        self._threads = {name for pool in pools for name in pool.chosen_by[0].threads}
        self._length = pools[0].chosen_by[0].length if pools else 1
        first, last = np.percentile([pool.date.toordinal() for pool in pools] or [0], [5, 95])
        self._usual_gap = max(1, (last - first) / self._length)
        published = [c.published.toordinal() for p in pools for c in p.candidates if c.published]
        self._start = np.percentile(published or [0], 5) - Reach.YEAR

    def in_order(self, days: Mapping[dt.date, tuple[float, Candidate]]) -> list[dt.date]:
        """From each day's score and line. It gains by how far it lies from those before it, and
        if its line opens a thread. A day from long before the articles is only background."""
        dates = sorted(days)
        ordinals = np.array([each.toordinal() for each in dates])
        scores = np.array([days[each][0] for each in dates])
        untold = [names_in([days[each][1]]) & self._threads for each in dates]
        gaps, order = np.full(len(dates), float(Bonus.LONGEST_GAP)), list[dt.date]()
        for _ in dates:
            bonus = Bonus.PHASE * np.log1p(gaps)
            if 2 * len(order) >= self._length:
                bonus += Bonus.THREAD * np.array(list(map(bool, untold)))
            bonus[ordinals < self._start] = Bonus.BACKGROUND
            order.append(dates[best := int((scores + bonus).round(6).argmax())])
            scores[best], told = -np.inf, untold[best]
            gaps = np.minimum(gaps, abs(ordinals - ordinals[best]) / self._usual_gap)
            untold = [each - told for each in untold] if told else untold
        return order
