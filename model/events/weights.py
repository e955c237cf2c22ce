"""The coefficients of fusion's three linear models."""

import functools
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

Features = Mapping[str, float]


@dataclass(frozen=True)
class Weights:
    days: Features
    """On the logarithms of a day's votes."""
    sentences: Features
    second_look: Features
    """On a day again, once its sentences are known."""


@functools.cache
def shipped_weights() -> Weights:
    text = (resources.files(__package__) / "data/weights.toml").read_text("utf-8")
    return Weights(**tomllib.loads(text))


def weigh(features: Features, weights: Features) -> float:
    """A feature with no coefficient counts for nothing."""
    return math.fsum(value * weights.get(name, 0.0) for name, value in features.items())
