"""Whether a sentence belongs to the story that a timeline's other days tell."""

import functools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.weights import Features, Relevance
from chronoglot.model.stories.keys import countries
from chronoglot.model.text.words import runs
from chronoglot.schemas.candidates import Candidate, DayPool

_UNIONS = frozenset({"EU", "UN"})


def belonging(days: Sequence[DayPool]) -> list[list[Features]]:
    """For each embedded candidate of each day."""
    home = _home([each for pool in days for each in pool.candidates])
    return [
        [
            {"on_story": closeness, "abroad": float(_is_abroad(each, home))}
            for each, closeness in zip(pool.candidates, own, strict=True)
        ]
        for pool, own in zip(days, _closeness_to_the_story(days), strict=True)
    ]


def _home(candidates: Sequence[Candidate]) -> str:
    """The country where the story takes place. A pandemic has none."""
    named = Counter(code for each in candidates for code in _countries(each.text, each.language))
    home = max(sorted(named), key=named.__getitem__, default="")
    return home if named[home] >= Relevance.AT_HOME * len(candidates) else ""


def _is_abroad(candidate: Candidate, home: str) -> bool:
    """Whether it names another country, and nothing of the story's own."""
    text, language = candidate.text, candidate.language
    if not home or candidate.features["names_subject"] or home in _countries(text, language):
        return False
    # A grenade is no island.
    return bool(_countries(" ".join(w for w in runs(text) if not w.islower()), language))


@functools.lru_cache(maxsize=4096)
def _countries(text: str, language: str) -> frozenset[str]:
    return frozenset(countries(runs(text), language)) - _UNIONS


def _closeness_to_the_story(days: Sequence[DayPool]) -> list[list[float]]:
    """Of each sentence to what the other days tell, less what is usual for a day's closest."""
    if not days:
        return []
    matrices = [vectors_of(pool.candidates) for pool in days]
    means = [each.mean(axis=0) * math.log1p(len(each)) for each in matrices]
    others = np.sum(means, axis=0) - means
    others /= np.maximum(1e-6, np.linalg.norm(others, axis=1, keepdims=True))
    cosines = list(map(np.matmul, matrices, others))
    usual = np.median([each.max() for each in cosines])
    # The last bits of a float32 product differ from one machine to the next.
    return [(each - usual).astype(float).round(4).tolist() for each in cosines]
