"""Grouping by words: communities of neighbours, merged while they are alike, then tidied."""

import graspologic_native
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from chronoglot.model.stories.neighbours import (
    Indices,
    Matrix,
    dots,
    membership,
    nearest,
    renumbered,
    strongest,
    unit_rows,
    weighted,
)
from chronoglot.model.stories.term_vectors import Pile

_NEIGHBOURS, _LEAST_LIKENESS = 10, 0.1
_ABROAD, _LEAST_ABROAD, _WORTH_ABROAD = 3, 0.2, 0.6
_RESOLUTION = 0.03
_PROFILE = 1200
_SAME_STORY, _HANDICAP_OF_THE_SMALL = 0.28, 1.5
_WORTH_OF_ALL_WORDS, _WORTH_OF_LINKS = 0.5, 0.8
_MOST_LOST_TO_TIME, _LONG_GAP = 0.2, 60
_FEWEST_TO_OWN_A_WORD = 3
_MOST_LOST_TO_RIVALRY, _SHARPNESS, _ENOUGH_AGREEMENT = 0.5, 3, 1 / 6
_FEW, _A_MINOR_PART = 3, 0.15
_MUCH_LARGER, _MOST_ROUNDS = 4, 40
_LEAST_FIT, _SHARE_OF_USUAL_FIT = 0.1, 0.3


def group_by_words(pile: Pile) -> Indices:
    """Each article's group. One that fits nowhere is a group of its own."""
    links = _links(pile)
    groups = _communities(links)
    for _ in range(_MOST_ROUNDS):
        groups, before = _merged(pile, links, groups), groups
        if groups.max() == before.max():
            break
    return _tidied(pile, _tidied(pile, groups))


def _links(pile: Pile) -> Matrix:
    """To an article's nearest, and to those nearest by names alone in each other language."""
    vectors, languages = pile.vectors, pile.languages
    links = _linked(vectors, np.arange(len(languages)), _NEIGHBOURS, _LEAST_LIKENESS)
    if languages.any():
        names, abroad = weighted(vectors, pile.name_weights), links * 0
        for language in range(languages.max() + 1):
            found = _linked(names, np.flatnonzero(languages == language), _ABROAD, _LEAST_ABROAD)
            foreign = sparse.diags((languages != language).astype(np.float32)) @ found
            abroad = strongest(abroad + foreign, _NEIGHBOURS)
        links = links.maximum(abroad * _WORTH_ABROAD)
    return links.maximum(links.T).tocsr()


def _linked(vectors: Matrix, among: Indices, most: int, least: float) -> Matrix:
    rows, places = nearest(vectors, vectors[among], most * 3 // 2 + 2)
    likeness = dots(vectors, vectors, rows, columns := among[places])
    kept, size = (likeness > least) & (rows != columns), vectors.shape[0]
    found = (likeness[kept].astype(np.float32), (rows[kept], columns[kept]))
    return strongest(sparse.csr_matrix(found, (size, size)), most)


def _communities(links: Matrix) -> Indices:
    """Leiden's, under a measure that does not swallow small ones as the pile grows."""
    size = links.shape[0]
    if not links.nnz:
        return np.arange(size)
    graph = (
        links.indptr.astype(np.int64),
        links.indices.astype(np.int32),
        links.data.astype(float),
    )
    _, found = graspologic_native.leiden_csr(
        *graph, size, resolution=_RESOLUTION, use_modularity=False, iterations=2, seed=1
    )
    return renumbered(np.array([found.get(node, size + node) for node in range(size)]))


def _merged(pile: Pile, links: Matrix, groups: Indices) -> Indices:
    """A group joins its likest if the feeling is mutual, or that one is much larger."""
    sizes = np.bincount(groups)
    one, other, likeness = _likeness(pile, links, groups)
    best = _best(one, other, likeness * (likeness > _SAME_STORY), len(sizes))
    own = np.arange(len(sizes))
    joins = (best[best] == own) | (sizes * _MUCH_LARGER <= sizes[best])
    pairs = sparse.csr_matrix((joins[joins], (own[joins], best[joins])), (len(own), len(own)))
    return renumbered(connected_components(pairs)[1][groups])


def _likeness(
    pile: Pile, links: Matrix, groups: Indices
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    members, sizes = membership(groups), np.bincount(groups)
    profiles = unit_rows(strongest(members @ pile.vectors, _PROFILE))
    names, between = weighted(profiles, pile.name_weights), (members @ links @ members.T).tocsr()
    between_others = between - sparse.diags(between.diagonal())
    sought = [nearest(each, each, 5) for each in (profiles, names)]
    pairs = np.hstack([*sought, strongest(between_others.tocsr(), 3).nonzero()])
    one, other = np.unique(np.sort(pairs[:, pairs[0] != pairs[1]], axis=0), axis=1)
    if not len(one):
        return one, other, np.zeros(0)
    # Groups in different languages have only their names to show.
    mix = unit_rows((members @ membership(pile.languages).T).tocsr())
    by_names = dots(names, names, one, other) * (1 - dots(mix, mix, one, other))
    likeness = _WORTH_OF_ALL_WORDS * np.maximum(dots(profiles, profiles, one, other), by_names)
    signatures = _signatures(profiles, sizes)
    likeness += dots(signatures, signatures, one, other)
    reach = between.sum(axis=1).A1 + 1
    likeness += _WORTH_OF_LINKS * between[one, other].A1 / np.minimum(reach[one], reach[other])
    likeness *= 1 - _MOST_LOST_TO_RIVALRY * _rivalry(pile, profiles, sizes, one, other)
    likeness *= 1 + _HANDICAP_OF_THE_SMALL / np.minimum(sizes[one], sizes[other])
    likeness *= 1 - _MOST_LOST_TO_TIME * apartness(pile, groups, one, other)
    return np.r_[one, other], np.r_[other, one], np.tile(likeness.round(4), 2)


def _signatures(profiles: Matrix, sizes: Indices) -> Matrix:
    """Each group's chief words, so far as few other groups have them.

    The phases of one story share little but these, and stories of one kind share all but these.
    """
    owners = profiles[sizes >= min(_FEWEST_TO_OWN_A_WORD, sizes.max())]
    exclusiveness = owners.max(axis=0).toarray()[0] / np.maximum(owners.sum(axis=0).A1, 1e-9)
    return weighted(profiles.power(2), exclusiveness**2)


def _rivalry(
    pile: Pile, profiles: Matrix, sizes: Indices, one: Indices, other: Indices
) -> NDArray[np.float64]:
    """Towards 1 for groups of some size that have none of their chief names in common.

    Stories of one time and region are alike, and linked by the articles that survey them all.
    """
    chief = weighted(profiles.power(_SHARPNESS), 1 + pile.name_weights)
    disagreement = np.maximum(0, 1 - dots(chief, chief, one, other) / _ENOUGH_AGREEMENT)
    smaller, larger = np.sort([sizes[one], sizes[other]], axis=0)
    return np.asarray(disagreement * smaller / (smaller + _FEW + _A_MINOR_PART * larger))


def apartness(pile: Pile, groups: Indices, one: Indices, other: Indices) -> NDArray[np.float64]:
    """0 for groups that run at the same time or have no dates, and towards 1 for distant ones."""
    dated = pile.days > 0
    sizes = np.bincount(groups, dated)
    middle = np.bincount(groups, pile.days) / np.maximum(1, sizes)
    spread = np.bincount(groups, dated * (pile.days - middle[groups]) ** 2) / np.maximum(1, sizes)
    reach = np.where(sizes > 0, 1.5 * np.sqrt(spread), np.inf)
    gap = np.maximum(0, np.abs(middle[one] - middle[other]) - reach[one] - reach[other])
    return np.asarray(gap / (gap + _LONG_GAP))


def _tidied(pile: Pile, groups: Indices) -> Indices:
    """Each article goes to the group that it fits best, as that would be without it."""
    sizes, everyone = np.bincount(groups), np.arange(len(groups))
    sums = strongest(membership(groups) @ pile.vectors, _PROFILE)
    squares = sums.power(2).sum(axis=1).A1
    shared = np.flatnonzero(sizes > 1)
    if not len(shared):
        return groups
    articles, places = nearest(pile.vectors, unit_rows(sums[shared]), 3)
    pairs = np.hstack([(articles, shared[places]), (everyone, groups)])
    articles, homes = np.unique(pairs[:, sizes[pairs[1]] > 1], axis=1)
    is_own = homes == groups[articles]
    products = dots(pile.vectors, sums, articles, homes)
    itself = is_own * dots(pile.vectors.power(2), sums.sign(), articles, homes)
    rest = np.maximum(squares[homes] - is_own * (2 * products - itself), 1e-3)
    fit = (products - itself) / np.sqrt(rest)
    usual = np.bincount(homes, fit * is_own, len(sizes)) / sizes
    fits = (fit > _LEAST_FIT) & (fit > _SHARE_OF_USUAL_FIT * usual[homes])
    merit = (fits * fit * sizes[homes] / (sizes[homes] + 1)).round(4)
    return renumbered(_best(articles, homes + len(groups), merit, len(groups)))


def _best(rows: Indices, columns: Indices, merit: NDArray[np.float64], size: int) -> Indices:
    """For each row the column of most merit, or the row's own number if none has any."""
    order = np.lexsort((columns, -merit, rows))
    order = order[merit[order] > 0]
    present, first = np.unique(rows[order], return_index=True)
    best = np.arange(size)
    best[present] = columns[order[first]]
    return best
