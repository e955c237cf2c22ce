"""What the check is given, and what it answers."""

from typing import NamedTuple

from chronoglot.schemas.summaries import Passage


class Claim(NamedTuple):
    """A passage that should say what its sources do."""

    passage: Passage
    sources: tuple[Passage, ...]
    whole: bool = True
    """A translation says all that its one source does. A summary may leave things out."""
    guessed: tuple[str, ...] = ()
    """Its words that were in nothing that its writer read."""

    @classmethod
    def of_translation(cls, original: str, translation: str, source: str, target: str) -> "Claim":
        return cls(Passage(translation, target), (Passage(original, source),))


class Verdict(NamedTuple):
    warning: str = ""
    agreement: float = 1.0
    """From 0 to 1. Under a half there is a warning, and it is 0 where an exact check fails."""
