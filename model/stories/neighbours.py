"""Sparse vectors, and their nearest neighbours in time that grows with their number."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

Matrix: TypeAlias = Any
"""A `scipy.sparse.csr_matrix` of float32, with a row for each vector."""
Indices = NDArray[np.int64]

# A vector looks for others by its strongest features, among the strongest bearers of each.
_STRONGEST, _BEARERS = 40, 200
_PAIRS_AT_ONCE = 20_000


def nearest(rows: Matrix, among: Matrix, most: int) -> tuple[Indices, Indices]:
    """Pairs of a row and one of the `most` in `among` that seem nearest to it."""
    index = strongest(among.T.tocsr(), _BEARERS)
    found = sp_matmul_topn(strongest(rows, _STRONGEST), index, top_n=most).tocoo()
    return found.row.astype(np.int64), found.col.astype(np.int64)


def dots(left: Matrix, right: Matrix, rows: Indices, columns: Indices) -> NDArray[np.float64]:
    """The dot product of each pair. The last bits differ between machines, and are dropped."""
    products = np.zeros(len(rows))
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        products[some] = left[rows[some]].multiply(right[columns[some]]).sum(axis=1).A1
    return products.round(5)


def strongest(matrix: Matrix, most: int) -> Matrix:
    """With no more than `most` entries in a row."""
    identity = sparse.identity(matrix.shape[1], np.float32, "csr")
    kept = sp_matmul_topn(matrix, identity, top_n=most, threshold=0.0)
    kept.sort_indices()
    return kept


def weighted(matrix: Matrix, weights: NDArray[Any]) -> Matrix:
    """Unit rows, after each column is multiplied by its weight."""
    scaled = matrix.copy()
    scaled.data *= weights[scaled.indices].astype(np.float32)
    scaled.eliminate_zeros()
    return unit_rows(scaled)


def unit_rows(matrix: Matrix) -> Matrix:
    lengths = np.sqrt(matrix.power(2).sum(axis=1).A1)
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


def membership(groups: Indices) -> Matrix:
    """A row for each group, so that a product with it sums the group's vectors."""
    ones = np.ones(len(groups), np.float32)
    return sparse.csr_matrix((ones, (groups, np.arange(len(groups)))))


def renumbered(groups: Indices) -> Indices:
    """From 0, in the order of their first members."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
