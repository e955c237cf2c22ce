"""Tixier, Meladianos and Vazirgiannis, "Combining Graph Degeneracy and Submodularity for
Unsupervised Extractive Summarization" (2017)."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import numbered_terms, term_counts
from chronoglot.model.summarizers.greedy import Floats, Gains, GreedySummarizer
from chronoglot.model.text.words import length_in_words


@dataclass(frozen=True)
class CoreRank(GreedySummarizer):
    """Maximizes the summary's keyword scores, plus a reward for the share of keywords it has."""

    window: int = 12
    keyword_share: float = 0.15
    diversity: float = 6.0
    length_exponent: float = 0.5

    def gains(self, pool: SentencePool) -> Gains:
        sentences = numbered_terms(pool)
        counts = term_counts(sentences)
        graph = graph_of_words(sentences, counts.shape[1], self.window)
        scores = (graph > 0) @ core_numbers(graph)
        keywords = np.argsort(-scores, kind="stable")[: math.ceil(self.keyword_share * len(scores))]

        counts = counts[:, keywords]
        coverage = counts @ scores[keywords] / (scores[keywords].sum() or 1)
        contains = (counts > 0).astype(np.float64)
        costs = np.maximum(1, [*map(length_in_words, pool.texts)]) ** self.length_exponent
        reward = np.full(len(keywords), self.diversity / len(keywords))
        while True:
            chosen = yield (coverage + contains @ reward) / costs
            reward[contains.indices[contains.indptr[chosen] : contains.indptr[chosen + 1]]] = 0


def graph_of_words(sentences: Sequence[Sequence[int]], size: int, window: int) -> csr_array:
    """How often two different terms stand within `window` terms of one sentence."""
    flat = np.fromiter(itertools.chain.from_iterable(sentences), dtype=np.int64)
    owner = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    graph = csr_array((size, size))
    for gap in range(1, window):
        left, right = flat[:-gap], flat[gap:]
        linked = (owner[:-gap] == owner[gap:]) & (left != right)
        graph += csr_array((np.ones(linked.sum()), (left[linked], right[linked])), graph.shape)
    return graph + graph.T


def core_numbers(graph: csr_array) -> Floats:
    """For each vertex, the highest k of a subgraph that holds it, with weighted degrees >= k."""
    degrees = graph.sum(axis=1)
    cores, level = np.zeros(len(degrees)), 0.0
    for _ in range(len(degrees)):
        weakest = degrees.argmin()
        cores[weakest] = level = max(level, degrees[weakest])
        edges = slice(graph.indptr[weakest], graph.indptr[weakest + 1])
        degrees[graph.indices[edges]] -= graph.data[edges]
        degrees[weakest] = np.inf
    return cores
