"""Fitting fusion's linear models to reference timelines, and to model-labelled lines."""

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

_DAY_PENALTY = 0.02
_SENTENCE_PENALTY = 0.1
_KEEPING_PENALTY = 1.0
_KEEPING = (
    *("event", "major", "turning", "alone", "clean", "sound", "short"),
    *("names_day", "late", "week_old", "echo", "listed", "common_words", "support"),
    *("irrelevance", "near_subject", "on_subject", "on_story", "detail"),
)
_SENTENCES = (*_KEEPING, "timely", "chronicle", "fresh_lead", "own_language")
# Set for readers: references do not mind a badly told day, and often lack a lone turning point.
_KEY_EVENT = 0.1
_LEAST = {"kept": 0.25, "major": 0.7, "turning": 0.7}
# ROUGE does not mind a sentence that strays or needs context, so the reader's odds count too.
_READERS_SAY = 0.5
_CHANCE_OF_KEEPING = (0, 0.3, 1, 1)
_WORTH = (0, 0.15, 0.6, 1)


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
    lines: list[Labelled]
    """For each of those days, the features and labels of its model-labelled sentences."""


def fit(examples: Sequence[Examples]) -> Weights:
    references = Counter(each.topic for each in examples)
    shares = [1 / math.sqrt(references[each.topic]) for each in examples]
    lengths = [each.length for each in examples]
    days = _fit_cut([each.days for each in examples], lengths, shares, {})
    lines = [each.lines for each in examples]
    keeping = _logistic(lines, [share * share for share in shares])
    worth = [
        [[(f, _WORTH[int(y)]) for f, y in rows] for rows in days if len(rows) > 1] for days in lines
    ]
    by_rouge, by_reader = (
        _regress(rows, shares) for rows in ([each.sentences for each in examples], worth)
    )
    sentences: dict[str, float] = {
        name: x + _READERS_SAY * by_reader[name] * (name != "own_language")
        for name, x in by_rouge.items()
    }
    looks = [
        [({**rest, "votes": weigh(votes, days)}, label) for votes, rest, label in each.contenders]
        for each in examples
    ]
    sentences["key"] = _KEY_EVENT
    second_look = _fit_cut(looks, lengths, shares, _LEAST)
    return Weights(days, keeping, sentences, second_look)


def _matrix(rows: Labelled, names: Sequence[str]) -> tuple[Floats, Floats]:
    values = np.array([[features[name] for name in names] for features, _ in rows])
    return values, np.array([label for _, label in rows])


def _fit_cut(
    groups: Sequence[Labelled], lengths: Sequence[int], shares: Sequence[float], least: Features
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
        value, slope = _DAY_PENALTY * w @ w, 2 * _DAY_PENALTY * w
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

    bounds = [(least.get(name, 0), None) for name in names]
    best = minimize(loss, np.full(len(names), 0.2), jac=True, bounds=bounds)
    return dict(zip(names, best.x.tolist(), strict=True))


def _regress(groups: Sequence[list[Labelled]], shares: Sequence[float]) -> Features:
    """Ridge regression of ROUGE on features, both taken relative to their day's mean."""
    names = _SENTENCES
    gram, moments = _SENTENCE_PENALTY * np.eye(len(names)), np.zeros(len(names))
    for days, share in zip(groups, shares, strict=True):
        for rows in days:
            values, labels = _matrix(rows, names)
            values -= values.mean(axis=0)
            weight = share / len(rows) / math.sqrt(len(days))
            gram += weight * values.T @ values
            moments += weight * values.T @ labels
    return dict(zip(names, np.linalg.solve(gram, moments).tolist(), strict=True))


def _logistic(groups: Sequence[list[Labelled]], shares: Sequence[float]) -> Features:
    rows = [({**f, "even": 1.0}, y) for days in groups for some in days for f, y in some]
    weights = np.repeat(shares, [sum(map(len, days)) for days in groups])
    names = [*_KEEPING, "even"]
    values, labels = _matrix(rows, names)
    wanted = np.take(_CHANCE_OF_KEEPING, labels.astype(int))

    def loss(w: Floats) -> tuple[float, Floats]:
        odds = values @ w
        value = weights @ (np.logaddexp(0, odds) - wanted * odds) + _KEEPING_PENALTY * w @ w
        return value, (weights * (expit(odds) - wanted)) @ values + 2 * _KEEPING_PENALTY * w

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    return dict(zip(names, best.x.tolist(), strict=True))
