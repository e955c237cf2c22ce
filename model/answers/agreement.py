"""Which sentences say the same, and which give another number or day."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.answers.passages import Passage
from chronoglot.model.answers.questions import Kind
from chronoglot.model.embedding import Embedder
from chronoglot.model.events.likeness import likeness
from chronoglot.model.events.weights import Likeness
from chronoglot.model.faithfulness.numbers import find_amounts

_YEAR = re.compile(r"(?:19|20)\d\d")
_DAYS_IN_THE_NEWS = 3


def figures(passage: Passage) -> frozenset[str]:
    """Its numbers, as they read in any language, but for those of its dates."""
    amounts = find_amounts(passage.sentence.text, passage.sentence.language)
    return frozenset(
        each.readings[0]
        for each in amounts
        if each.certain
        and not _YEAR.fullmatch(each.readings[0])
        and not any(start <= each.span[0] < end for start, end in passage.dates)
    )


class Agreement:
    """Among the sentences that were found for one question, by their places."""

    def __init__(self, passages: Sequence[Passage], kind: Kind, embedder: Embedder) -> None:
        vectors = embedder.embed([each.sentence.text for each in passages])
        sentences = [
            replace(each.sentence, vector=vector.astype("<f4").tobytes())
            for each, vector in zip(passages, vectors, strict=True)
        ]
        self._passages, self._kind = passages, kind
        self._alike, self._figures = likeness(sentences, sentences), list(map(figures, passages))

    def agree(self, one: int, other: int, both_answer: bool) -> bool:
        """Two that are known to answer need only give the same number or day."""
        a, b = self._passages[one], self._passages[other]
        is_one_time = a.day == b.day if a.is_dated and b.is_dated else _are_close(a.day, b.day)
        if both_answer and self._kind == "day" and a.is_dated and b.is_dated:
            return is_one_time
        least = Likeness.SAME_EVENT if both_answer else Likeness.SAME_REPORT
        ours, theirs = self._figures[one], self._figures[other]
        is_alike = self._alike[one, other] >= least and not _conflict(ours, theirs)
        return bool(is_alike and (is_one_time or (self._kind == "amount" and ours == theirs)))

    def repeats(self, one: int, other: int) -> bool:
        return self.agree(one, other, False) and self._alike[one, other] >= Likeness.SAME_WORDS


def differing(passages: Sequence[Passage], kind: Kind) -> list[bool]:
    """For each, whether another gives another number or day for what was asked."""
    told: list[frozenset[object]] = [
        figures(p) if kind == "amount" else frozenset([p.day] * (kind == "day" and p.is_dated))
        for p in passages
    ]
    return [any(_conflict(own, other) for other in told) for own in told]


def _conflict(ours: frozenset[object], theirs: frozenset[object]) -> bool:
    return not (ours <= theirs or theirs <= ours)


def dated_by(leader: Passage, others: Sequence[Passage]) -> Passage:
    """A sentence that names no day takes the one that a report of its own time names."""
    named = (e.day for e in (leader, *others) if e.is_dated and _are_close(e.day, leader.day))
    day = next((each for each in named if each <= (leader.sentence.published or each)), None)
    return replace(leader, day=day, is_dated=True) if day else leader


def _are_close(day: dt.date, other: dt.date) -> bool:
    return abs((day - other).days) <= _DAYS_IN_THE_NEWS
