"""Whether two groups of articles are beyond doubt about different things."""

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.stories.neighbours import Indices
from chronoglot.model.stories.sketches import COUNTRY, TERM, USES_IN_THE_LEAD
from chronoglot.model.stories.term_vectors import Pile
from chronoglot.model.text.words import is_latin

Mask = NDArray[np.bool_]

_CHIEF_FEATURES = 5
# Shares of a group's articles.
_THROUGHOUT, _IN_PASSING = 0.65, 0.4
_A_COMMON_LANGUAGE = 0.2


def is_another_story(pile: Pile, group: Indices, main: Indices) -> bool:
    """It must have a subject that runs through it, and each must hardly mention the other's.

    So a phase of the main story is not one, and nor is a heap of stray pages.
    """
    comparable = _comparable(pile, group, main)
    return (
        _has_a_subject(pile, group)
        and _is_unshared(pile, group, main, comparable)
        and _is_unshared(pile, main, group, comparable)
    )


def _has_a_subject(pile: Pile, group: Indices) -> bool:
    """One that its articles lead with, or use more than once."""
    chief = _chief_features(pile, group, np.ones(len(pile.features), bool))
    return bool(_shares(pile, group, chief, USES_IN_THE_LEAD).max(initial=0) >= _THROUGHOUT)


def _is_unshared(pile: Pile, group: Indices, rival: Indices, comparable: Mask) -> bool:
    chief = _chief_features(pile, group, comparable)
    here, there = _shares(pile, group, chief), _shares(pile, rival, chief)
    is_telling = here.max(initial=0) >= _IN_PASSING
    return bool(is_telling and np.minimum(here, there).sum() < _IN_PASSING * here.sum())


def _chief_features(pile: Pile, group: Indices, among: Mask) -> Indices:
    weights = pile.vectors[group].sum(axis=0).A1.round(4) * among
    chief = np.argsort(-weights, kind="stable")[:_CHIEF_FEATURES]
    return np.asarray(chief[weights[chief] > 0])


def _shares(pile: Pile, group: Indices, features: Indices, uses: int = 1) -> NDArray[np.float64]:
    """For each feature, the share of the group's articles that use it so often."""
    return np.asarray((pile.counts[group][:, features].toarray() >= uses).mean(axis=0))


def _comparable(pile: Pile, one: Indices, other: Indices) -> Mask:
    """The features that both groups would have, if they were one story."""
    kinds, languages = pile.features & 3, pile.languages.max() + 1
    mixes = [np.bincount(pile.languages[g], minlength=languages) / len(g) for g in (one, other)]
    if np.minimum(*mixes).sum() >= _A_COMMON_LANGUAGE:
        return np.ones(len(kinds), bool)
    if _is_in_latin_script(pile, one) and _is_in_latin_script(pile, other):
        return np.asarray(kinds != TERM)
    return np.asarray(kinds == COUNTRY)


def _is_in_latin_script(pile: Pile, group: Indices) -> bool:
    return sum(is_latin(pile.sketches[each].opening) for each in group) * 2 > len(group)
