"""How much a sentence is like those that editors put on timelines."""

import functools
import tomllib
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray


def eventfulness(vectors: NDArray[np.float32], embedder: str) -> NDArray[np.float64]:
    """From 0 to 1. Only the default embedder's vectors can be read."""
    classifier = _classifier()
    if embedder != classifier["embedder"]:
        return np.zeros(len(vectors))
    scores = vectors @ np.array(classifier["direction"]) + classifier["intercept"]
    return np.array(1 / (1 + np.exp(-scores))).round(3)


@functools.cache
def _classifier() -> dict[str, Any]:
    return tomllib.loads(
        (resources.files(__package__) / "data/eventfulness.toml").read_text("utf-8")
    )
