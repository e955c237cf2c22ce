"""How alike two embedded sentences are, in any two languages."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.weights import Likeness
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.candidates import Candidate


def likeness(rows: Sequence[Candidate], columns: Sequence[Candidate]) -> NDArray[np.float64]:
    if not rows or not columns:
        return np.zeros((len(rows), len(columns)))
    ours, theirs = ([stems(each.text, each.language) for each in side] for side in (rows, columns))
    overlaps = [[len(a & b) / max(3, min(len(a), len(b))) for b in theirs] for a in ours]
    cosines = vectors_of(rows) @ vectors_of(columns).T
    alike: NDArray[np.float64] = cosines + Likeness.OVERLAP * np.array(overlaps)
    return alike.round(4)


@functools.lru_cache(maxsize=4096)
def stems(text: str, language: str) -> frozenset[str]:
    return frozenset(word_starts(text, language))
