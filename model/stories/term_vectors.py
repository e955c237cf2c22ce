"""A pile's sketches as vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from chronoglot.model.stories.neighbours import Indices, Matrix, membership, unit_rows, weighted
from chronoglot.model.stories.sketches import TERM
from chronoglot.schemas.stories import Sketch

_WEIGHT_OF_KINDS = np.array([1.0, 1.5, 1.5, 2.0])
# With this under the logarithm, the names of a pile that is all one story still count.
_LEAST_RARITY = 4
# What no other article has links nothing, but shows that an article is about something else.
_UNIQUE = 0.4
_FEW_ARTICLES = 20
# Without the names that one language lacks, any two stories that mention the UN look alike.
_WORTH_OF_A_LOCAL_NAME = 0.4
# A headline names the story however long the text is, and whatever a scraper took for the text.
_WORTH_OF_A_HEADLINE = 0.3


class Pile:
    """`sketches` must be in their own order, on which ties depend."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        self.sketches = sketches
        self.days = np.array([each.day for each in sketches])
        self.languages: Indices = np.unique([s.language for s in sketches], return_inverse=True)[1]
        hashes = np.frombuffer(b"".join(each.features for each in sketches), np.uint32)
        counts = np.frombuffer(b"".join(each.counts for each in sketches), np.uint8)
        self.features = np.union1d(hashes, np.zeros(1, np.uint32))
        columns = np.searchsorted(self.features, hashes).astype(np.int32)
        starts = np.cumsum([0, *(len(each.counts) for each in sketches)])
        shape = (len(sketches), len(self.features))
        self.counts: Matrix = sparse.csr_matrix((counts.astype(np.float32), columns, starts), shape)
        headlines = _first_of_each_row(self.counts, [each.in_headline for each in sketches])
        self.counts.sort_indices()
        bearers = np.bincount(columns, minlength=shape[1])
        rarity = np.log(_LEAST_RARITY + shape[0] / np.maximum(1, bearers))
        rarity *= np.where(bearers > 1, 1, _UNIQUE)
        weights = rarity * _WEIGHT_OF_KINDS[self.features & 3]
        self.vectors = unit_rows(
            weighted(self.counts.log1p(), weights)
            + _WORTH_OF_A_HEADLINE * weighted(headlines.log1p(), weights)
        )
        self.name_weights = self._name_weights()

    def _name_weights(self) -> NDArray[np.float64]:
        """What a name is worth across languages: most if it is as common in two of them."""
        if not self.languages.any():
            return np.zeros(len(self.features))
        first, second = np.zeros((2, len(self.features)))
        by_language = membership(self.languages) @ self.counts.sign()
        for bearers, size in zip(by_language, np.bincount(self.languages), strict=True):
            share = bearers.toarray()[0] / (size + _FEW_ARTICLES)
            first, second = np.maximum(first, share), np.maximum(second, np.minimum(first, share))
        travels = second / np.maximum(first, 1e-9)
        return np.asarray((self.features & 3 != TERM) * (_WORTH_OF_A_LOCAL_NAME + travels))


def _first_of_each_row(matrix: Matrix, lengths: Sequence[int]) -> Matrix:
    """In the order in which the entries are stored."""
    starts = np.cumsum([0, *lengths])
    places = np.arange(starts[-1]) + np.repeat(matrix.indptr[:-1] - starts[:-1], lengths)
    return sparse.csr_matrix((matrix.data[places], matrix.indices[places], starts), matrix.shape)
