"""The words for amounts and for negation."""

from collections.abc import Iterable
from typing import Any

import regex

from chronoglot.model.languages import language_data

# Chinese has no spaces, so any of its characters may end a word.
_LETTER = r"[^\W\p{Han}]"


def vocabulary(language: str) -> dict[str, Any]:
    """Empty for a language that has no table."""
    return dict(language_data(language).get("checks", {}))


def any_of(alternatives: Iterable[str]) -> regex.Pattern[str]:
    """Whole words, the longest first. "n't" joins the word before it."""
    patterns = [
        ("" if word == "n't" else rf"(?<!{_LETTER})") + word.replace(" ", r"\s+") + f"(?!{_LETTER})"
        for word in sorted(set(filter(None, alternatives)), key=lambda word: (-len(word), word))
    ]
    return regex.compile("|".join(patterns) or "(?!)")
