"""The words for amounts and for negation, from data/words.toml."""

import functools
import tomllib
from collections.abc import Iterable
from importlib import resources
from typing import Any

import regex


@functools.cache
def vocabulary(language: str) -> dict[str, Any]:
    """Empty for a language that has no table."""
    tables = tomllib.loads((resources.files(__package__) / "data/words.toml").read_text("utf-8"))
    return dict(tables.get(language, {}))


def any_of(alternatives: Iterable[str]) -> regex.Pattern[str]:
    """Whole words, the longest first. "n't" and "n'" join the word beside them."""
    patterns = [
        ("" if word == "n't" else r"(?<!\w)")
        + word.replace("*", r"\w*").replace(" ", r"\s+")
        + ("" if word.endswith("'") else r"(?!\w)")
        for word in sorted(set(filter(None, alternatives)), key=lambda word: (-len(word), word))
    ]
    return regex.compile("|".join(patterns) or "(?!)")
