"""Gholipour Ghalandari, "Revisiting the Centroid-based Method: A Strong Baseline for
Multi-Document Summarization" (2017)."""

import itertools

import numpy as np

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import exact_vectors
from chronoglot.model.summarizers.greedy import Gains, GreedySummarizer

# Past this many choices, one product of all vectors is cheaper than a product per choice.
_FEW_CHOICES = 100


class CentroidOpt(GreedySummarizer):
    """Adds the sentence that brings the summary's summed vector closest to the pool's centroid."""

    def gains(self, pool: SentencePool) -> Gains:
        vectors = exact_vectors(pool)
        centroid = vectors.sum(axis=0)
        toward = vectors @ centroid / (np.linalg.norm(centroid) or 1)
        own_squares = (vectors * vectors).sum(axis=1)

        # With sentence i added, the summary has `along[i]` toward the centroid and a squared
        # length of `squares[i]`.
        along, squares, products = toward, own_squares, None
        with_summary = np.zeros(len(vectors))
        for step in itertools.count():
            chosen = yield along / np.sqrt(np.maximum(squares, 1e-12))
            if step == _FEW_CHOICES:
                products = vectors @ vectors.T
            with_summary += vectors @ vectors[chosen] if products is None else products[chosen]
            along = along[chosen] + toward
            squares = squares[chosen] + 2 * with_summary + own_squares
