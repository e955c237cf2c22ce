"""Fitting fusion's three linear models to reference timelines."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import expit

from chronoglot.model.events.weights import Features, Weights, weigh

Floats = NDArray[np.float64]
Labelled = list[tuple[Features, float]]

_DAY_PENALTY, _SECOND_LOOK_PENALTY = 0.02, 0.02
_SENTENCE_PENALTY = 0.1
# Some references were copied from a page that is among the articles. Finding it teaches nothing.
_VERBATIM = 0.7
# Set for readers and not fitted: ROUGE does not mind a sentence that strays or needs context.
_SET = {"irrelevance": -0.15, "long": -0.15, "headline": -0.1, "fresh_lead": 0.08, "detail": -0.1}
_SET |= {"reaction": -0.04, "dated_by": 0.0, "carried": 0.05, "on_subject": 0.05}
_SET |= {"names_subject": 0.06, "nameless": -0.1, "eventful": 0.1}


@dataclass(frozen=True)
class Examples:
    """What one reference timeline teaches."""

    topic: str
    length: int
    days: Labelled
    """Each day's votes, and whether the reference has the day."""
    sentences: list[Labelled]
    """For each reference day, its shortlist's features and their ROUGE against the day."""
    contenders: list[tuple[Features, Features, float]]
    """For each day in the running: its votes, its other features and its label."""


def fit(examples: Sequence[Examples]) -> Weights:
    references = Counter(each.topic for each in examples)
    shares = [1 / math.sqrt(references[each.topic]) for each in examples]
    lengths = [each.length for each in examples]
    days = _fit_cut([each.days for each in examples], lengths, shares, _DAY_PENALTY)
    sentences = _regress([each.sentences for each in examples], shares)
    looks = [
        [({**rest, "votes": weigh(votes, days)}, label) for votes, rest, label in each.contenders]
        for each in examples
    ]
    return Weights(days, sentences, _fit_cut(looks, lengths, shares, _SECOND_LOOK_PENALTY))


def _matrix(rows: Labelled, names: Sequence[str]) -> tuple[Floats, Floats]:
    values = np.array([[features[name] for name in names] for features, _ in rows])
    return values, np.array([label for _, label in rows])


def _fit_cut(
    groups: Sequence[Labelled], lengths: Sequence[int], shares: Sequence[float], penalty: float
) -> Features:
    """Raises the share of reference days above each timeline's cut, which is made soft.

    Every feature counts in favour. A loss over all pairs would mostly order days far below the cut.
    """
    names = list(groups[0][0][0])
    tasks = [
        (*_matrix(rows, names), length, share / sum(shares))
        for rows, length, share in zip(groups, lengths, shares, strict=True)
        if len(rows) > length
    ]

    def loss(w: Floats) -> tuple[float, Floats]:
        value, slope = penalty * w @ w, 2 * penalty * w
        for values, labels, length, share in tasks:
            scores = 2 * values @ w
            ends = scores.min() - 20, scores.max() + 20
            cut = brentq(lambda c, s=scores, k=length: expit(s - c).sum() - k, *ends)
            taken = expit(scores - cut)
            spread = taken * (1 - taken)
            value -= share * taken @ labels / length
            slope -= (
                share * 2 * (spread * labels) @ (values - spread @ values / spread.sum()) / length
            )
        return value, slope

    best = minimize(loss, np.full(len(names), 0.2), jac=True, bounds=[(0, None)] * len(names))
    return dict(zip(names, best.x.tolist(), strict=True))


def _regress(groups: Sequence[list[Labelled]], shares: Sequence[float]) -> Features:
    """Ridge regression of ROUGE on features, both taken relative to their day's mean."""
    names = [n for n in next(rows for days in groups for rows in days)[0][0] if n not in _SET]
    gram, moments = _SENTENCE_PENALTY * np.eye(len(names)), np.zeros(len(names))
    for days, share in zip(groups, shares, strict=True):
        for rows in days:
            values, labels = _matrix(rows, names)
            values -= values.mean(axis=0)
            weight = share / len(rows) / math.sqrt(len(days))
            gram += weight * values.T @ values
            moments += weight * values.T @ np.minimum(labels, _VERBATIM)
    return dict(zip(names, np.linalg.solve(gram, moments).tolist(), strict=True)) | _SET
