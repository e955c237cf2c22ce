"""What the check is given, and what it answers."""

from typing import NamedTuple

from chronoglot.schemas.summaries import Passage


class Claim(NamedTuple):
    """A passage that should say what its sources do."""

    passage: Passage
    sources: tuple[Passage, ...]
    whole: bool = True
    """A translation says all that its one source does. A summary may leave things out."""
    may_invent: bool = False
    """Whether its writer is a model that often says fluent, false things."""

    @classmethod
    def of_translation(
        cls, original: str, translation: str, source: str, target: str, may_invent: bool = False
    ) -> "Claim":
        return cls(Passage(translation, target), (Passage(original, source),), True, may_invent)


class Verdict(NamedTuple):
    warning: str = ""
    agreement: float = 1.0
    """How well the words match, from 0 to 1. It is 0 where an exact check fails."""
