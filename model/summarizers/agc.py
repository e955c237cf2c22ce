"""Jiang et al., "ClueGraphSum" (2022): the heaviest vertices of the article graph."""

import numpy as np

from chronoglot.model.clues.extractors import DEFAULT_CLUES
from chronoglot.model.clues.graph import clues_by_sentence, vertex_weights
from chronoglot.model.clues.plain import plain_clues
from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.greedy import Gains, GreedySummarizer


class Agc(GreedySummarizer):
    """The day's sentences are one article, whose clues TextRank finds on plain tokens."""

    def gains(self, pool: SentencePool) -> Gains:
        clues = plain_clues(pool.texts, pool.languages[0], DEFAULT_CLUES)
        weights = np.array(vertex_weights(clues_by_sentence(pool.texts, clues)), dtype=np.float64)
        while True:
            yield weights
