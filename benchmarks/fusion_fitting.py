"""Fitting fusion's three linear models to reference timelines."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from chronoglot.model.events.weights import Features, Weights, weigh

Floats = NDArray[np.float64]
Labelled = list[tuple[Features, float]]

_PAIRS = 1000
_LEAST = 0.05
_DAY_PENALTY = 0.01
_SECOND_LOOK_PENALTY = 0.002
_SENTENCE_PENALTY = 0.1
# Some references were copied from a page that is among the articles. Finding it teaches nothing.
_VERBATIM = 0.7
# Set for readers and not fitted: ROUGE does not mind a sentence that strays or needs context.
_SET = {"irrelevance": -0.15, "long": -0.15, "headline": -0.1, "fresh_lead": 0.08, "detail": -0.1}


@dataclass(frozen=True)
class Examples:
    """What one reference timeline teaches."""

    topic: str
    days: Labelled
    """Each day's votes, and whether the reference has the day."""
    sentences: list[Labelled]
    """For each reference day, its shortlist's features and their ROUGE against the day."""
    contenders: list[tuple[Features, Features, float]]
    """For each day in the running: its votes, its other features and its label."""


def fit(examples: Sequence[Examples]) -> Weights:
    references = Counter(each.topic for each in examples)
    shares = [1 / math.sqrt(references[each.topic]) for each in examples]
    days = _rank_pairs([each.days for each in examples], shares, _DAY_PENALTY)
    sentences = _regress([each.sentences for each in examples], shares)
    looks = [
        [({**rest, "votes": weigh(votes, days)}, label) for votes, rest, label in each.contenders]
        for each in examples
    ]
    return Weights(days, sentences, _rank_pairs(looks, shares, _SECOND_LOOK_PENALTY))


def _matrix(rows: Labelled, names: Sequence[str]) -> tuple[Floats, Floats]:
    values = np.array([[features[name] for name in names] for features, _ in rows])
    return values, np.array([label for _, label in rows])


def _rank_pairs(groups: Sequence[Labelled], shares: Sequence[float], penalty: float) -> Features:
    """Logistic regression on a reference day against another. Every feature counts in favour."""
    names, random = list(groups[0][0][0]), np.random.default_rng(0)
    differences, importance = [], []
    for rows, share in zip(groups, shares, strict=True):
        values, labels = _matrix(rows, names)
        if 0 < labels.sum() < len(labels):
            right, wrong = (random.choice(np.flatnonzero(labels == x), _PAIRS) for x in (1, 0))
            differences.append(values[right] - values[wrong])
            importance += [share] * _PAIRS
    pairs, weight = np.concatenate(differences), np.array(importance) / sum(importance)
    scale = pairs.std(axis=0)
    pairs /= scale

    def loss(w: Floats) -> tuple[float, Floats]:
        margins = pairs @ w
        value = weight @ np.logaddexp(0, -margins) + penalty * w @ w
        return value, 2 * penalty * w - pairs.T @ (weight * expit(-margins))

    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=[(_LEAST, None)] * len(names))
    return dict(zip(names, (best.x / scale).tolist(), strict=True))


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
