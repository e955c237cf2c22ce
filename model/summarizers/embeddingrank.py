"""Zheng and Lapata, "Sentence Centrality Revisited for Unsupervised Summarization" (2019)."""

from collections.abc import Iterator

import numpy as np

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import exact_vectors
from chronoglot.model.summarizers.greedy import Floats, Gains, GreedySummarizer

_BLOCK = 512
_BETA = 0.6
"""Where the threshold lies between the lowest similarity and the highest."""


class EmbeddingRank(GreedySummarizer):
    """Degree centrality, counting only what a similarity has above a threshold.

    Edges have no direction: sentences of different articles do not precede one another.
    """

    def gains(self, pool: SentencePool) -> Gains:
        vectors = exact_vectors(pool)
        lowest, highest = min(block.min() for block in _similarities(vectors)), 1.0
        threshold = lowest + _BETA * (highest - lowest)
        degrees = [np.maximum(block - threshold, 0).sum(axis=1) for block in _similarities(vectors)]
        to_itself = np.maximum((vectors * vectors).sum(axis=1) - threshold, 0)
        scores = np.concatenate(degrees) - to_itself
        while True:
            yield scores


def _similarities(vectors: Floats) -> Iterator[Floats]:
    for start in range(0, len(vectors), _BLOCK):
        yield vectors[start : start + _BLOCK] @ vectors.T
