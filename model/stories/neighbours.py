"""Sparse vectors, and their nearest neighbours in time that grows with their number."""

import heapq
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix: TypeAlias = Any
"""A `scipy.sparse.csr_matrix` of float32, with a row for each vector."""
Indices = NDArray[np.int64]

# A vector looks for others by its strongest features, among the strongest bearers of each.
_STRONGEST, _BEARERS = 40, 200
_PAIRS_AT_ONCE, _ROWS_AT_ONCE = 20_000, 500


def nearest(rows: Matrix, among: Matrix, most: int) -> tuple[Indices, Indices]:
    """Pairs of a row and one of the `most` in `among` that seem nearest to it."""
    index, sought = strongest(among.T.tocsr(), _BEARERS), strongest(rows, _STRONGEST)
    pairs = [np.zeros((2, 0), np.int64)]
    for start in range(0, rows.shape[0], _ROWS_AT_ONCE):
        products = sought[start : start + _ROWS_AT_ONCE] @ index
        places = _largest(products.data, products.indptr, most)
        own = np.searchsorted(products.indptr, places, "right") - 1
        pairs.append(np.stack([start + own, products.indices[places]]))
    found, columns = np.hstack(pairs)
    return found, columns


def dots(left: Matrix, right: Matrix, rows: Indices, columns: Indices) -> NDArray[np.float64]:
    """The dot product of each pair. The last bits differ between machines, and are dropped."""
    products = np.zeros(len(rows))
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        products[some] = left[rows[some]].multiply(right[columns[some]]).sum(axis=1).A1
    return products.round(5)


def strongest(matrix: Matrix, most: int) -> Matrix:
    """With no more than `most` entries in a row, all above 0."""
    last = matrix.nnz - 1
    backwards = _largest(matrix.data[last::-1], matrix.nnz - matrix.indptr[::-1], most)
    places = last - backwards[::-1]
    starts = np.searchsorted(places, matrix.indptr)
    kept = sparse.csr_matrix((matrix.data[places], matrix.indices[places], starts), matrix.shape)
    kept.sort_indices()
    return kept


def _largest(values: NDArray[Any], starts: NDArray[Any], most: int) -> Indices:
    """The places of each row's `most` largest values above 0. A heap settles ties."""
    lengths, least = np.diff(starts), np.zeros(len(starts) - 1, values.dtype)
    long = np.flatnonzero(lengths > most)
    for row, start, end in zip(
        *(e.tolist() for e in (long, starts[long], starts[long + 1])), strict=True
    ):
        own = values[start:end].copy()
        own.partition(-most)
        least[row] = own[-most]
    places = np.flatnonzero(values >= np.repeat(least.clip(np.finfo(values.dtype).tiny), lengths))
    edges = np.searchsorted(places, starts)
    kept = np.ones(len(places), bool)
    for row in np.flatnonzero(np.diff(edges) > most).tolist():
        tied = slice(edges[row], edges[row + 1])
        own = values[starts[row] : starts[row + 1]].tolist()
        staying = _left_in_a_heap(own, most)
        kept[tied] = [id(own[each]) in staying for each in (places[tied] - starts[row]).tolist()]
    return places[kept]


def _left_in_a_heap(values: list[float], most: int) -> set[int]:
    """The largest, by their identity, since some are equal."""
    heap = [0.0] * most
    for value in values:
        if value > heap[0]:
            heapq.heappop(heap)
            heapq.heappush(heap, value)
    return set(map(id, heap))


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
