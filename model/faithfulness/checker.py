"""The check: numbers and days exactly, and then the meaning, by entailment both ways."""

import itertools
import math
from collections.abc import Sequence

from chronoglot.model.faithfulness.claims import Claim, Verdict
from chronoglot.model.faithfulness.details import changed_details
from chronoglot.model.faithfulness.doubt import Doubt
from chronoglot.model.faithfulness.entailment_model import EntailmentModel
from chronoglot.model.faithfulness.names import new_names, supplied_names
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.warnings import Concern

# Doubts are log odds. About 92% of benchmarks/meaning.py's own true lines pass this limit.
_MOST_DOUBT = 0.6
# A name that the source does not spell is often sound, but it takes less doubt to warn of it.
_NEW_NAME = 1.5
# The model was trained on short premises, and its time grows faster than their length.
_PREMISE_BYTES = 700
# An agreement of 0 is kept for numbers and days, which another translator may get right.
_LEAST_AGREEMENT = 0.001


def check(claims: Sequence[Claim], model: EntailmentModel | None) -> list[Verdict]:
    """Without a model, only the exact checks are made, and any lone negation fails."""
    exact = [Concern.NUMBER, Concern.DATE, *([] if model else [Concern.NEGATION])]
    verdicts = [_check_details(claim, exact) for claim in claims]
    if model is None:
        return verdicts
    pairs = {c: _pairs(c) for c, said in zip(claims, verdicts, strict=True) if not said.warning}
    doubts = iter(model.doubts([pair for own in pairs.values() for pair in own]))
    judged = {
        claim: _check_meaning(claim, list(itertools.islice(doubts, len(own))))
        for claim, own in pairs.items()
    }
    return [judged.get(claim, said) for claim, said in zip(claims, verdicts, strict=True)]


def _check_details(claim: Claim, concerns: Sequence[Concern]) -> Verdict:
    for concern in concerns:
        if words := changed_details(claim, concern):
            return Verdict(concern.about(words), 0.0)
    if claim.whole and (names := supplied_names(claim.passage, claim.sources[0])):
        return Verdict(Concern.NAME.about(names), _LEAST_AGREEMENT)
    return Verdict()


def _pairs(claim: Claim) -> list[tuple[str, str]]:
    """Premises and hypotheses. A summary is read after each run of its sources."""
    line = claim.passage.text
    if claim.whole:
        return [(claim.sources[0].text, line), (line, claim.sources[0].text)]
    premises: list[str] = []
    for source in claim.sources:
        if (
            premises
            and len(f"{premises[-1]}{source.text}".encode(errors="replace")) < _PREMISE_BYTES
        ):
            premises[-1] += f" {source.text}"
        else:
            premises.append(source.text)
    return [(premise, line) for premise in premises or [""]]


def _check_meaning(claim: Claim, doubts: Sequence[Doubt]) -> Verdict:
    if claim.whole:
        added, lost = doubts
    else:
        added = lost = min(doubts, key=lambda each: each.amount)
    doubt = max(added.amount, (added.amount + lost.amount) / 2)
    names = {
        claim.passage.text[start:end]: added.within(start, end) + _NEW_NAME
        for start, end in new_names(claim.passage, claim.sources)
    }
    doubt = max([doubt, *names.values()])
    agreement = round(1 / (1 + math.exp(doubt - _MOST_DOUBT)), 3)
    if doubt <= _MOST_DOUBT:
        return Verdict("", agreement)
    # A name is blamed only where no other word is doubted more.
    least = max(added.of_worst_token, _MOST_DOUBT)
    doubted_names = [name for name, each in names.items() if each > least]
    return Verdict(_warning(claim, added, lost, doubted_names), max(agreement, _LEAST_AGREEMENT))


def _warning(claim: Claim, added: Doubt, lost: Doubt, names: Sequence[str]) -> str:
    if names:
        return Concern.NAME.about(names)
    worse = max(added, lost, key=lambda each: each.of_worst_token)
    # A negation on one side proves nothing, as "failed" is "no logró". It may explain a doubt.
    if negations := _lone_negations(claim):
        return Concern.NEGATION.about(negations)
    sides = [each for each in (lost, added) if each is worse or each.of_worst_token > 0]
    return worse.fault.about(word for each in sides for word in each.words())


def _lone_negations(claim: Claim) -> list[str]:
    """A summary's line can only have lost the negation of a source that has most of its words."""
    own = word_starts(claim.passage.text)
    retold = [each for each in claim.sources if 2 * len(own & word_starts(each.text)) > len(own)]
    if retold and not claim.whole:
        claim = Claim(claim.passage, tuple(retold))
    return changed_details(claim, Concern.NEGATION)
