"""The check: exact details first, then names, then the words that match least."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from chronoglot.model.embedding import Embedder
from chronoglot.model.faithfulness.alignment import Alignment, find_words
from chronoglot.model.faithfulness.claims import Claim, Verdict
from chronoglot.model.faithfulness.details import changed_details, lost_quotations
from chronoglot.schemas.warnings import Concern

# Fitted for the default embedder. docs/models.md says how.
_LEAST_AGREEMENT = 0.62
# A middling match is mostly a paraphrase from a good translator, and mostly an error from these.
_LEAST_FROM_INVENTORS = 0.77
_WORST_WORDS, _SHARE_OF_WORST = 2, 0.35
# One word may be an idiom. From an inventor, two with no counterpart are an error or a lost clause.
_NO_COUNTERPART, _MOST_UNMATCHED = 0.55, 1
# An added word misleads more often than a lost one does.
_SHARE_OF_LOST = 0.15
# People's translations match this much worse where no name or cognate is spelled alike.
_ACROSS_SCRIPTS = 0.08


def check(claims: Sequence[Claim], embedder: Embedder | None) -> list[Verdict]:
    """Without an embedder, only the exact checks are made."""
    verdicts = list(map(_check_details, claims))
    open_claims = [each for each, said in zip(claims, verdicts, strict=True) if not said.warning]
    if embedder is None or not open_claims:
        return verdicts
    compared = map(_check_words, open_claims, align(open_claims, embedder))
    return [verdict if verdict.warning else next(compared) for verdict in verdicts]


def align(claims: Sequence[Claim], embedder: Embedder) -> list[Alignment]:
    words = {p: find_words(*p) for claim in claims for p in (claim.passage, *claim.sources)}
    spans = [[word.span for word in each] for each in words.values()]
    vectors = dict(zip(words, embedder.embed_spans([p.text for p in words], spans), strict=True))
    return [
        Alignment(
            words[claim.passage],
            vectors[claim.passage],
            [word for source in claim.sources for word in words[source]],
            np.concatenate([vectors[source] for source in claim.sources]),
        )
        for claim in claims
    ]


def _check_details(claim: Claim) -> Verdict:
    for concern in (Concern.NUMBER, Concern.DATE, Concern.NEGATION):
        if words := changed_details(claim, concern):
            return Verdict(concern.about(words), 0.0)
    return Verdict()


def _check_words(claim: Claim, alignment: Alignment) -> Verdict:
    if alignment.shares_a_script and (names := alignment.new_names()):
        return Verdict(Concern.NAME.about(names), 0.0)
    if claim.whole and (names := alignment.swapped_names()):
        return Verdict(Concern.ROLES.about(names), 0.0)
    added = alignment.worst_added(_WORST_WORDS)
    lost = alignment.worst_lost(_WORST_WORDS) if claim.whole else added
    if not added or not lost:
        return Verdict(Concern.MEANING.about(), 0.0)
    own, theirs = (fmean(fit for fit, _ in side) for side in (added, lost))
    worst = (1 - _SHARE_OF_LOST) * own + _SHARE_OF_LOST * theirs
    agreement = _SHARE_OF_WORST * worst + (1 - _SHARE_OF_WORST) * alignment.mean_fit
    agreement = round(agreement + (0 if alignment.shares_a_script else _ACROSS_SCRIPTS), 3)
    worst_first = sorted(added + lost if claim.whole else added)
    unmatched = [word for fit, word in worst_first if fit < _NO_COUNTERPART]
    least = _LEAST_FROM_INVENTORS if claim.may_invent else _LEAST_AGREEMENT
    if agreement < least:
        return Verdict(Concern.MEANING.about(unmatched[:3] or [worst_first[0][1]]), agreement)
    # Names have a check of their own.
    if claim.may_invent and sum(word.islower() for word in unmatched) > _MOST_UNMATCHED:
        return Verdict(Concern.MEANING.about(unmatched[:3]), least)
    if claim.may_invent and (quoted := lost_quotations(claim)):
        return Verdict(Concern.MEANING.about(quoted), least)
    return Verdict("", agreement)
