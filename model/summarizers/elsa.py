"""Cagliero, Garza and Baralis, "ELSA: A Multilingual Document Summarization Algorithm Based on
Frequent Itemsets and Latent Semantic Analysis" (2019)."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import numbered_terms
from chronoglot.model.summarizers.greedy import Floats, Gains, GreedySummarizer

_MIN_SUPPORT = 0.01
_MAX_ITEMSETS = 1000


class Elsa(GreedySummarizer):
    """Latent semantic analysis of the sets of terms that sentences share."""

    def gains(self, pool: SentencePool) -> Gains:
        support = max(2, _MIN_SUPPORT * len(pool.texts))
        matrix = itemset_matrix(numbered_terms(pool), support, _MAX_ITEMSETS)
        weights = concept_weights(matrix)
        sizes = np.maximum(1, matrix.sum(axis=0))
        redundancy = np.zeros(len(pool.texts))
        while True:
            chosen = yield weights * (1 - redundancy)
            shared = matrix[matrix[:, chosen]].sum(axis=0)
            redundancy = np.maximum(redundancy, shared / np.sqrt(sizes * sizes[chosen]))


def itemset_matrix(
    sentences: Sequence[Sequence[int]], support: float, limit: int
) -> NDArray[np.bool_]:
    """Closed frequent itemsets by sentences, for the `limit` most frequent itemsets.

    A closed itemset is known by the sentences that hold it, here the bits of an integer. Adding a
    term can only lose sentences, so a heap yields the itemsets in order of support.
    """
    holders: defaultdict[int, int] = defaultdict(int)
    for index, sentence in enumerate(sentences):
        for term in sentence:
            holders[term] |= 1 << index
    single_terms = {bits for bits in holders.values() if bits.bit_count() >= support}

    seen, rows = set(single_terms), list[bytes]()
    heap = sorted((-bits.bit_count(), bits) for bits in single_terms)
    width = len(sentences) // 8 + 1
    while heap and len(rows) < limit:
        _, itemset = heapq.heappop(heap)
        rows.append(itemset.to_bytes(width, "little"))
        for term in single_terms:
            larger = itemset & term
            if larger.bit_count() >= support and larger not in seen:
                seen.add(larger)
                heapq.heappush(heap, (-larger.bit_count(), larger))
    packed = np.frombuffer(b"".join(rows), dtype=np.uint8).reshape(len(rows), width)
    return np.unpackbits(packed, axis=1, count=len(sentences), bitorder="little").astype(np.bool_)


def concept_weights(matrix: NDArray[np.bool_]) -> Floats:
    """Each sentence's length among the concepts with at least half the top singular value."""
    values = matrix.astype(np.float64)
    squares, concepts = np.linalg.eigh(values @ values.T)
    strong = concepts[:, squares >= squares.max(initial=0) / 4 - 1e-9]
    weights: Floats = np.linalg.norm(strong.T @ values, axis=0)
    return weights
