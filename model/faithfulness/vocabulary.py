"""The words for amounts and for negation."""

from collections.abc import Iterable
from typing import Any

import regex

from chronoglot.model.languages import language_data


def vocabulary(language: str) -> dict[str, Any]:
    """Empty for a language that has no table."""
    return dict(language_data(language).get("checks", {}))


def any_of(alternatives: Iterable[str]) -> regex.Pattern[str]:
    """Whole words, the longest first. "n't" and "n'" join the word beside them."""
    patterns = [
        ("" if word == "n't" else r"(?<!\w)")
        + word.replace("*", r"\w*").replace(" ", r"\s+")
        + ("" if word.endswith("'") else r"(?!\w)")
        for word in sorted(set(filter(None, alternatives)), key=lambda word: (-len(word), word))
    ]
    return regex.compile("|".join(patterns) or "(?!)")
