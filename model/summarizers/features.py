"""A pool's sentences as rows of terms, or as vectors."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.greedy import Floats
from chronoglot.model.text.words import terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GRID = 2.0**18


def numbered_terms(pool: SentencePool) -> list[list[int]]:
    """Each sentence's terms, as their places in the pool's sorted vocabulary."""
    sentences = list(itertools.starmap(terms, zip(pool.texts, pool.languages, strict=True)))
    numbers = {term: number for number, term in enumerate(sorted(set[str]().union(*sentences)))}
    return [[numbers[term] for term in sentence] for sentence in sentences]


def term_counts(sentences: Sequence[Sequence[int]]) -> "csr_array":
    """Sentences by terms. There is one empty column if there are no terms."""
    from scipy.sparse import csr_array

    rows = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    columns = np.fromiter(itertools.chain.from_iterable(sentences), dtype=np.int64)
    shape = len(sentences), columns.max(initial=0) + 1
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def exact_vectors(pool: SentencePool) -> Floats:
    """The embeddings on a grid where dot products are exact, whatever BLAS and threads do."""
    if pool.vectors is None or len(pool.vectors) != len(pool.texts):
        raise ValueError("This summarizer needs one vector for each sentence of the pool")
    return np.round(pool.vectors.astype(np.float64) * _GRID) / _GRID
