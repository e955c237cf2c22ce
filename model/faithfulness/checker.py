"""The check: numbers and days exactly, and then the meaning, by entailment both ways."""

import itertools
import math
import re
from collections.abc import Sequence

from chronoglot.model.faithfulness.claims import Claim, Verdict
from chronoglot.model.faithfulness.details import changed_details
from chronoglot.model.faithfulness.doubt import Doubt
from chronoglot.model.faithfulness.entailment_model import EntailmentModel
from chronoglot.model.faithfulness.measures import with_shared_amounts
from chronoglot.model.faithfulness.names import (
    is_chinese,
    misspelled_names,
    new_names,
    supplied_names,
    with_shared_names,
)
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.summaries import Passage
from chronoglot.schemas.warnings import Concern

# Doubts are log odds. With this limit, nine in ten of people's own translations pass.
_MOST_DOUBT = 2.5
# It holds for a line of the usual length. A shorter one has fewer words to doubt by chance.
_FEWEST_TOKENS, _USUAL_TOKENS, _MOST_TOKENS = 8, 32, 64
# Among several sentences, the model is less sure of a fault.
_IN_A_SUMMARY = -1.5
# To leave a word out is less often a fault than to add one.
_LEFT_OUT = -0.5
# A negation on one side proves nothing, as "failed" is "no logró", but it adds to a doubt.
_LONE_NEGATION = 2.0
# A name that the source does not have is often right, but it takes less doubt to warn of it.
_NEW_NAME = 1.5
# A writer mends a broken translation by guessing, and a wrong guess is still a likely word.
_MOST_DOUBT_OF_A_GUESS = -2.75
# Characters do not tell how a Japanese or Korean name sounds, so the model must be sure of it.
_NAME_IN_CHARACTERS = 3.0
# The model was trained on short premises, and its time grows faster than their length.
_PREMISE_BYTES = 700
# An agreement of 0 is kept for numbers and days, which another translator may get right.
_LEAST_AGREEMENT = 0.001


def check(claims: Sequence[Claim], model: EntailmentModel | None) -> list[Verdict]:
    """Without a model, only the exact checks are made, and any lone negation fails."""
    claims = list(map(with_shared_amounts, claims))
    exact = [Concern.NUMBER, Concern.DATE, *([] if model else [Concern.NEGATION])]
    verdicts = [_check_details(claim, exact) for claim in claims]
    if model is None:
        return verdicts
    left = (claim for claim, said in zip(claims, verdicts, strict=True) if not said.warning)
    read = {claim: with_shared_names(claim) for claim in left}
    pairs = {claim: _pairs(as_read) for claim, as_read in read.items()}
    doubts = iter(model.doubts([pair for own in pairs.values() for pair in own]))
    judged = {
        claim: _check_meaning(read[claim], list(itertools.islice(doubts, len(own))))
        for claim, own in pairs.items()
    }
    return [judged.get(claim, said) for claim, said in zip(claims, verdicts, strict=True)]


def _check_details(claim: Claim, concerns: Sequence[Concern]) -> Verdict:
    for concern in concerns:
        if words := changed_details(claim, concern):
            return Verdict(concern.about(words), 0.0)
    line, sources = claim.passage, claim.sources
    if claim.whole and (
        names := supplied_names(line, *sources) or misspelled_names(line, *sources)
    ):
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
    names = _name_doubts(claim.passage, claim.sources, added)
    if claim.whole and is_chinese(claim.passage):
        names = _name_doubts(claim.sources[0], [claim.passage], lost)
    doubt = max(added.amount, lost.amount + _LEFT_OUT) + _LONE_NEGATION * bool(
        _lone_negations(claim)
    )
    doubt = max([doubt, *names.values()])
    limit = _limit(claim, len(added.of_tokens))
    agreement = round(1 / (1 + math.exp(doubt - limit)), 3)
    if doubt <= limit:
        guesses = _unsure_guesses(claim, added)
        return (
            Verdict(Concern.MEANING.about(guesses), _LEAST_AGREEMENT)
            if guesses
            else Verdict("", agreement)
        )
    # A name is blamed only where no other word is doubted more.
    least = max(added.of_worst_token, limit)
    doubted_names = [name for name, each in names.items() if each > least]
    return Verdict(_warning(claim, added, lost, doubted_names), max(agreement, _LEAST_AGREEMENT))


def _unsure_guesses(claim: Claim, doubt: Doubt) -> list[str]:
    found = (m for word in claim.guessed for m in re.finditer(re.escape(word), doubt.hypothesis))
    return [m[0] for m in found if doubt.within(*m.span()) > _MOST_DOUBT_OF_A_GUESS]


def _limit(claim: Claim, tokens: int) -> float:
    length = min(max(tokens, _FEWEST_TOKENS), _MOST_TOKENS) / _USUAL_TOKENS
    return _MOST_DOUBT + math.log(length) + (0 if claim.whole else _IN_A_SUMMARY)


def _name_doubts(text: Passage, others: Sequence[Passage], doubt: Doubt) -> dict[str, float]:
    extra = _NAME_IN_CHARACTERS if all(map(is_chinese, others)) else _NEW_NAME
    return {
        text.text[slice(*each)]: doubt.within(*each) + extra for each in new_names(text, others)
    }


def _warning(claim: Claim, added: Doubt, lost: Doubt, names: Sequence[str]) -> str:
    if names and added.fault != Concern.WHO:
        return Concern.NAME.about(names)
    worse = max(added, lost, key=lambda each: each.of_worst_token)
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
