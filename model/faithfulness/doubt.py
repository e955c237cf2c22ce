"""What the entailment model makes of a hypothesis, once it has read the premise."""

from dataclasses import dataclass

import regex

from chronoglot.schemas.warnings import Concern

# Chinese and Japanese have no spaces, so a token stands for a word.
_WORD = regex.compile(r"(?V1)[[\w'’-]--[\p{Han}\p{Hiragana}\p{Katakana}]]+")
_MOST_WORDS = 3
_NEARLY_AS_DOUBTFUL = 1.0
_NO_DOUBT = -10.0
# The model is seldom sure of these, and seldom wrong when it suspects them.
_EXTRA = {Concern.WHO: 2.0, Concern.HEDGE: 1.0}


@dataclass(frozen=True, slots=True)
class Doubt:
    """Doubts are log odds that the hypothesis does not follow."""

    hypothesis: str
    overall: float
    of_tokens: dict[tuple[int, int], float]
    """By each token's place in the hypothesis."""
    fault: Concern
    """What seems wrong with the most doubted token."""

    @property
    def of_worst_token(self) -> float:
        return max(self.of_tokens.values(), default=_NO_DOUBT)

    @property
    def amount(self) -> float:
        return (self.overall + self.of_worst_token) / 2 + _EXTRA.get(self.fault, 0.0)

    def within(self, start: int, end: int) -> float:
        inside = (d for (first, last), d in self.of_tokens.items() if first < end and last > start)
        return max(inside, default=_NO_DOUBT)

    def words(self) -> list[str]:
        """The most doubted ones, in the order of the text."""
        least = self.of_worst_token - _NEARLY_AS_DOUBTFUL
        worst_first = sorted(self.of_tokens, key=self.of_tokens.__getitem__, reverse=True)
        spans = [self._word_around(*span) for span in worst_first if self.of_tokens[span] >= least]
        chosen = sorted(list(dict.fromkeys(spans))[:_MOST_WORDS])
        words = (self.hypothesis[start:end].strip() for start, end in chosen)
        return [word for word in words if any(map(str.isalnum, word))]

    def _word_around(self, start: int, end: int) -> tuple[int, int]:
        spans = (found.span() for found in _WORD.finditer(self.hypothesis))
        return next((span for span in spans if span[0] < end and span[1] > start), (start, end))
