"""A probabilistic lexicon, learned by word alignment in the model's own vocabulary.

The aligner is IBM Model 2 with a diagonal prior (Dyer, Chahuneau and Smith, 2013), trained in both
directions at once so that only links on which they agree count (Liang, Taskar and Klein, 2006).
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.cgs.vocabulary import END

_ITERATIONS = 5
_DIAGONAL_PULL = 4.0
_UNALIGNED = 1e-4
_SAME_TOKEN_HEAD_START = 10.0
_LEAST_COUNT = 0.05
MOST_LINKS = 40_000_000
"""Token pairs that are aligned, which takes about 3 GB. Text past them is not read."""


def learn_lexicon(
    parallel: Iterable[tuple[Sequence[int], Sequence[int]]], vocabulary: int, keep: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The Naive strategy: a token's `keep` likeliest translations, renormalized.

    Gives the candidates and their falling chances, both [token, candidate].
    A token that was never aligned translates to itself, which is right for parts of names.
    """
    candidates = np.repeat(np.arange(vocabulary)[:, None], keep, axis=1)
    chances = np.zeros((vocabulary, keep), dtype=np.float32)
    chances[:, 0] = 1
    sources, targets, counts = _align(parallel, vocabulary)
    order = np.lexsort((-counts, sources))
    order = order[(counts[order] >= _LEAST_COUNT) & (sources[order] > END) & (targets[order] > END)]
    sources, targets, counts = sources[order], targets[order], counts[order]
    ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
    best = ranks < keep
    candidates[sources[best], ranks[best]] = targets[best]
    chances[sources[best], ranks[best]] = counts[best]
    return candidates, chances / chances.sum(1, keepdims=True)


def _align(
    parallel: Iterable[tuple[Sequence[int], Sequence[int]]], vocabulary: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Every source and target token that meet, and how often they are expected to be aligned."""
    meetings, priors, source_places, target_places = [], [], [], []
    links = source_start = target_start = 0
    for source, target in parallel:
        if not source or not target:
            continue
        if (links := links + len(source) * len(target)) > MOST_LINKS:
            break
        rows, columns = np.indices((len(source), len(target)), dtype=np.int32).reshape(2, -1)
        meetings.append(np.add.outer(np.multiply(source, vocabulary), target).ravel())
        distance = np.abs((rows + 0.5) / len(source) - (columns + 0.5) / len(target))
        priors.append(np.exp(-_DIAGONAL_PULL * distance, dtype=np.float32))
        source_places.append(rows + source_start)
        target_places.append(columns + target_start)
        source_start, target_start = source_start + len(source), target_start + len(target)
    if not meetings:
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    kinds, kind_of_link = np.unique(np.concatenate(meetings), return_inverse=True)
    sources, targets = np.divmod(kinds, vocabulary)
    prior = np.concatenate(priors)
    directions = (
        (sources, np.concatenate(target_places)),
        (targets, np.concatenate(source_places)),
    )
    counts = np.bincount(kind_of_link, prior)
    counts[sources == targets] *= _SAME_TOKEN_HEAD_START
    for _ in range(_ITERATIONS):
        agreed = np.ones_like(prior)
        for given, places in directions:
            chances = counts / (np.bincount(given, counts)[given] + _UNALIGNED)
            belief = chances.astype(np.float32)[kind_of_link] * prior
            agreed *= belief / (np.bincount(places, belief) + _UNALIGNED).astype(np.float32)[places]
        counts = np.bincount(kind_of_link, agreed)
    return sources, targets, counts.astype(np.float64)
