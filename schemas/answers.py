"""A sentence that answers a question."""

import datetime as dt
from dataclasses import dataclass

from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.timelines import TimelineSentence

ANSWERS_FORMAT = 1
LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Finding:
    """An answer, still in its own language."""

    sentence: Candidate
    day: dt.date
    is_dated: bool
    differs: bool
    is_amount: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(TimelineSentence):
    """Its `event` has the independent reports that say the same, its own among them."""

    date: dt.date
    is_dated: bool
    """Whether a report gives its event that day. If not, it is the day of its article's news."""
    differs: bool = False
    """Whether a number or a day was asked for, and another answer gives another."""
    is_amount: bool = False
    """Whether a number was asked for. Those that differ then read best in order of time."""

    @property
    def reports(self) -> int:
        return sum(self.event.articles.values()) if self.event else 1


def asked(question: str) -> str:
    """On one line, and within the limit."""
    text = " ".join(question.encode(errors="replace").decode().split())
    if not any(map(str.isalnum, text)):
        raise InputError("The question is empty.")
    if len(text) > LONGEST_QUESTION:
        raise InputError(f"The question is longer than the limit of {LONGEST_QUESTION} characters.")
    return text
