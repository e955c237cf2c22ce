"""Lin and Bilmes, "A Class of Submodular Functions for Document Summarization" (2011)."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import exact_vectors
from chronoglot.model.summarizers.greedy import Floats, Gains, GreedySummarizer

_BLOCK = 16


@dataclass(frozen=True)
class SubModular(GreedySummarizer):
    """Maximizes saturated coverage of every sentence, plus a reward for drawing on new clusters."""

    saturation: float = 5.0
    """A sentence counts as covered at this many times its mean similarity to the pool."""
    diversity: float = 6.0
    cluster_share: float = 0.2

    def gains(self, pool: SentencePool) -> Gains:
        vectors = exact_vectors(pool)
        similarity = vectors @ vectors.T
        np.maximum(similarity, 0, out=similarity)
        rewards = similarity.mean(axis=1)
        clusters = _cluster(vectors, math.ceil(self.cluster_share * len(vectors)))

        uncovered, earned = self.saturation * rewards, np.zeros(len(vectors))
        coverage = _coverage(similarity, np.arange(len(vectors)), uncovered)
        while True:
            before = earned[clusters]
            chosen = yield coverage + self.diversity * (np.sqrt(before + rewards) - np.sqrt(before))
            earned[clusters[chosen]] += rewards[chosen]
            # Most sentences are covered after a few choices, and cost nothing from then on.
            changed = np.flatnonzero((similarity[chosen] > 0) & (uncovered > 0))
            coverage -= _coverage(similarity, changed, uncovered)
            uncovered = np.maximum(uncovered - similarity[chosen], 0)
            coverage += _coverage(similarity, changed[uncovered[changed] > 0], uncovered)


def _coverage(similarity: Floats, rows: NDArray[np.intp], uncovered: Floats) -> Floats:
    """What each sentence would add to the coverage of the sentences `rows`."""
    total = np.zeros(len(similarity))
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        total += np.minimum(similarity[block], uncovered[block, None]).sum(axis=0)
    return total


def _cluster(vectors: Floats, count: int) -> NDArray[np.intp]:
    """Seeded k-means. It sorts the vectors first, so the pool's order does not matter."""
    distinct, places = np.unique(vectors, axis=0, return_inverse=True)
    seeds = np.random.default_rng(0).permutation(distinct)[:count]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        _, labels = kmeans2(distinct, seeds, iter=5, minit="matrix")
    return np.asarray(labels[places.ravel()], dtype=np.intp)
