"""What embeddings add: joining groups that share no language, and perhaps no script."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.stories.grouping import apartness
from chronoglot.model.stories.neighbours import (
    Indices,
    dots,
    membership,
    renumbered,
    strongest,
    weighted,
)
from chronoglot.model.stories.sketches import COUNTRY
from chronoglot.model.stories.term_vectors import Pile

_TYPICAL, _PROFILE = 6, 200
_MOST_BRIDGED = 1000
_SAME_MEANING, _LOST_TO_TIME, _LOST_ELSEWHERE = 0.6, 0.4, 0.15


def members_of(pile: Pile, groups: Indices) -> list[Indices]:
    """Each group's articles, the most typical first."""
    sums = strongest(membership(groups) @ pile.vectors, _PROFILE)
    fit = dots(pile.vectors, sums, np.arange(len(groups)), groups)
    return np.split(np.lexsort((-fit, groups)), np.cumsum(np.bincount(groups))[:-1])


def meanings(pile: Pile, members: Sequence[Indices], embed: Embed) -> NDArray[np.float64]:
    """A unit vector for each group, from the openings of a few typical articles."""
    texts = [[pile.sketches[n].opening for n in each[:_TYPICAL]] for each in members]
    distinct = list(dict.fromkeys(text for some in texts for text in some))
    vectors = dict(zip(distinct, (np.frombuffer(v, "<f4") for v in embed(distinct)), strict=True))
    sums = np.array([np.sum([vectors[text] for text in some], axis=0) for some in texts], float)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def bridged(pile: Pile, groups: Indices, embed: Embed) -> Indices:
    """Only the largest groups take part, so the work has a bound."""
    if not pile.languages.any():
        return groups
    largest = np.argsort(-np.bincount(groups), kind="stable")[:_MOST_BRIDGED]
    sums = membership(groups)[largest]
    spoken = (sums @ membership(pile.languages).T).toarray()
    spoken = spoken >= spoken.max(axis=1, keepdims=True) / 10
    apart = ~(spoken @ spoken.T)
    if not apart.any():
        return groups
    members = members_of(pile, groups)
    vectors = meanings(pile, [members[each] for each in largest], embed)
    places = weighted(sums @ pile.vectors, pile.features & 3 == COUNTRY)
    is_placed = np.diff(places.indptr) > 0
    elsewhere = np.outer(is_placed, is_placed) * (1 - (places @ places.T).toarray())
    likeness = vectors @ vectors.T - _LOST_ELSEWHERE * elsewhere
    likeness -= _LOST_TO_TIME * apartness(pile, groups, largest[:, None], largest[None, :])
    likeness = np.triu(likeness.round(3) * apart)
    one, other = np.nonzero(likeness > _SAME_MEANING)
    home = np.arange(len(largest))
    for pair in np.argsort(-likeness[one, other], kind="stable"):
        first, second = home[one[pair]], home[other[pair]]
        if not (spoken[first] & spoken[second]).any():
            spoken[first] |= spoken[second]
            home[home == second] = first
    joined = np.arange(len(members))
    joined[largest] = largest[home]
    return renumbered(joined[groups])
