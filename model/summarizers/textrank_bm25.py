"""Barrios et al., "Variations of the Similarity Function of TextRank for Automated
Summarization" (2016)."""

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from chronoglot.model.ranking.graph import pagerank
from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import numbered_terms, term_counts
from chronoglot.model.summarizers.greedy import Gains, GreedySummarizer

_K1 = 1.2
_B = 0.75
_EPSILON = 0.25


class TextRankBm25(GreedySummarizer):
    """PageRank, where the edge from one sentence to another is the other's BM25 as its query."""

    def gains(self, pool: SentencePool) -> Gains:
        scores = pagerank(self.similarities(pool)) * len(pool.texts)
        while True:
            yield scores

    def similarities(self, pool: SentencePool) -> LinearOperator:
        """The edges, kept as a product of two sparse matrices: they are never laid out."""
        queries = term_counts(numbered_terms(pool))
        size, lengths = len(pool.texts), queries.sum(axis=1)
        containing = (queries > 0).sum(axis=0)
        idf = np.log(size - containing + 0.5) - np.log(containing + 0.5)
        idf[containing > size / 2] = max(0.0, _EPSILON * idf.mean())

        documents = queries.tocoo(copy=True)
        damping = _K1 * (1 - _B + _B * lengths[documents.row] / lengths.mean())
        documents.data *= idf[documents.col] * (_K1 + 1) / (documents.data + damping)
        to_itself = diags_array(queries.multiply(documents).sum(axis=1))
        edges = aslinearoperator(queries) @ aslinearoperator(documents.T)
        return edges - aslinearoperator(to_itself)
