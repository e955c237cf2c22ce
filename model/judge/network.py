"""The judge's network, as benchmarks/judge_training.py trains it.

It first reads a sentence's words, which is quick enough for every sentence of every lead. Its
second look adds the default embedder's vector, for the few that have one.
"""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from chronoglot.model.judge.pieces import TRAITS, Pieces

WEIGHTS = Path(__file__).parent / "data/judge.safetensors"
WINDOW = 3
STEPS = 8
"""A judgement travels as bytes: the log odds of each verdict, in this many steps to the unit."""

_SENTENCES_AT_ONCE = 100
_thread_pools = functools.cache(ThreadpoolController)
_PROBABILITIES = [round(1 / (1 + math.exp((128 - n) / STEPS)), 3) for n in range(256)]


class Verdicts(NamedTuple):
    """How likely each is."""

    event: float
    """It tells something that happened, and is no reaction, detail, colour or comment."""
    major: float
    turning: float
    """A death, a verdict, a fall from power, the start or end of a war, or the like."""
    alone: float
    """It is understood without the sentences before it."""
    timely: float
    """Its event is on the first day that it names or, if it names none, has just happened."""
    clean: float
    """It is one sentence of prose, with no heading, caption or reader's comment in it."""


_EVEN = bytes([128] * len(Verdicts._fields))


def verdicts(judgement: bytes) -> Verdicts:
    """Even odds, for a sentence that was not judged."""
    return Verdicts(*map(_PROBABILITIES.__getitem__, judgement or _EVEN))


def judge_words(texts: Sequence[str]) -> list[bytes]:
    """A judgement for each text, in which the first day is marked."""
    starts = range(0, len(texts), _SENTENCES_AT_ONCE)
    # On products this small, further threads only spin.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return [each for n in starts for each in _packed(_read(texts[n : n + _SENTENCES_AT_ONCE]))]


def judge_meaning(
    judgements: Sequence[bytes], vectors: NDArray[np.float32], embedder: str
) -> list[bytes]:
    """Better judgements, if the vectors are the default embedder's."""
    weights, _, trained_on = _loaded()
    if embedder != trained_on or not judgements:
        return list(judgements)
    steps = np.frombuffer(b"".join(judgements), np.uint8).reshape(len(vectors), -1)
    return _packed(_layers(weights, "meaning", np.c_[(steps - 128.0) / STEPS, vectors]))


def _read(texts: Sequence[str]) -> NDArray[np.float64]:
    weights, pieces, _ = _loaded()
    ids, traits, starts = pieces.read(texts)
    rows = np.zeros((len(ids) + 1, weights["table"].shape[1] + TRAITS), np.float32)
    rows[:-1, :-TRAITS], rows[:-1, -TRAITS:] = weights["table"][ids], traits
    windows = np.lib.stride_tricks.sliding_window_view(rows, (WINDOW, rows.shape[1]))
    # All of these are small integers, so the sums are exact, and the same in any batch.
    found = windows.reshape(len(windows), -1) @ weights["window.weight"] + weights["window.bias"]
    np.maximum(found, 0, out=found)
    found[starts - 1] = 0
    lengths = np.diff(starts, append=len(ids) - 1)[:, None]
    peaks, sums = (each.reduceat(found, starts) for each in (np.maximum, np.add))
    return _layers(weights, "words", np.c_[peaks, sums / lengths, np.log(lengths)])


def _layers(
    weights: dict[str, NDArray[np.float32]], name: str, inputs: NDArray[np.float64]
) -> NDArray[np.float64]:
    hidden = np.maximum(
        0, inputs @ weights[f"{name}.hidden.weight"] + weights[f"{name}.hidden.bias"]
    )
    return np.asarray(hidden @ weights[f"{name}.out.weight"] + weights[f"{name}.out.bias"])


def _packed(odds: NDArray[np.float64]) -> list[bytes]:
    steps = np.clip(np.round(odds * STEPS) + 128, 0, 255).astype(np.uint8)
    return [row.tobytes() for row in steps]


@functools.cache
def _loaded() -> tuple[dict[str, NDArray[np.float32]], Pieces, str]:
    from safetensors.numpy import load_file

    weights = load_file(WEIGHTS)
    embedder, *vocabulary = weights.pop("texts").tobytes().decode().split("\n")
    return weights, Pieces(vocabulary), embedder
