"""The greedy loop that all summarizers share."""

from abc import ABC, abstractmethod
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.text.words import words

Floats = NDArray[np.float64]
Gains = Generator[Floats, int, None]
"""Yields what each sentence would add to the summary, and is sent the index of the one chosen."""


class GreedySummarizer(ABC):
    """Takes the sentence with the highest gain, again and again.

    A sentence that repeats an earlier one word for word weighs in the gains, but ranks after all
    distinct sentences: syndicated text would otherwise fill a day with one sentence.
    """

    @abstractmethod
    def gains(self, pool: SentencePool) -> Gains: ...

    def rank(self, pool: SentencePool, count: int) -> list[int]:
        if count <= 0 or not pool.texts:
            return []
        repeated = _repeats(pool)
        excluded = np.where(repeated, -np.inf, 0.0)
        steps = self.gains(pool)
        chosen: list[int] = []
        for _ in range(min(count, int((~repeated).sum()))):
            gains = steps.send(chosen[-1]) if chosen else next(steps)
            # Rounding lets sentences that tie on paper tie here.
            chosen.append(int((gains.round(9) + excluded).argmax()))
            excluded[chosen[-1]] = -np.inf
        return [*chosen, *np.flatnonzero(repeated).tolist()][:count]


def _repeats(pool: SentencePool) -> NDArray[np.bool_]:
    first: dict[tuple[str, ...], int] = {}
    keys = (tuple(words(text)) for text in pool.texts)
    return np.array([first.setdefault(key, index) != index for index, key in enumerate(keys)])
