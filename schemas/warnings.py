"""Why a reader should not rely on a line. A warning is one of these, then the words in doubt."""

import re
from collections.abc import Iterable
from enum import StrEnum


class Concern(StrEnum):
    NO_TRANSLATOR = "Not translated, because there is no translator for its language"
    FAILED = "Not translated, because the translator gave nothing usable"
    NUMBER = "A number may be wrong"
    DATE = "A day or month may be wrong"
    NAME = "A name may be wrong"
    NEGATION = "A negation may be added or lost"
    ROLES = "Two names may have changed places"  # Only stored timelines have it.
    WHO = "Who did what to whom may be wrong"
    HEDGE = "A claim may be told as a fact, or a fact as a claim"
    PLAN = "A plan may be told as done, or a deed as a plan"
    MEANING = "Some words do not match the original"

    def about(self, words: Iterable[str] = ()) -> str:
        return ": ".join(filter(None, [self.value, ", ".join(dict.fromkeys(words))]))


def joined(warnings: Iterable[str]) -> str:
    """One warning for a text of several sentences."""
    return ". ".join(dict.fromkeys(filter(None, warnings)))


_MARK = re.compile(r" \[⚠ [^\[\]]*\]$")


def marked(text: str, warning: str) -> str:
    """A line for plain text, where a warning has no place of its own."""
    return f"{text} [⚠ {re.sub(r'[][]', '', warning)}]" if warning else text


def unmarked(line: str) -> str:
    return _MARK.sub("", line)
