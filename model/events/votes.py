"""What the articles say for each day. An article has one vote of each kind for a day."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from chronoglot.model.events.weights import Features, weigh
from chronoglot.schemas.articles import Document

KINDS = ("mentioned", "reported", "recalled", "published")
_MENTIONED, _REPORTED, _RECALLED, _PUBLISHED = range(len(KINDS))

# Votes are whole thousandths, since sums of floats would depend on their order.
_ONE = 1000
_LEADING = 3


def cast_votes(document: Document) -> dict[dt.date, list[int]]:
    """One number per kind of vote, for each day that the article speaks for."""
    published = document.published
    if published is None or not document.sentences:
        return {}
    votes: dict[dt.date, list[int]] = defaultdict(lambda: [0] * len(KINDS))
    for sentence in document.sentences:
        for mention in sentence.mentions:
            age = (published - mention.day).days
            # A plan is no evidence that anything happened, and a range says little of each day.
            if age < 0 or mention.kind == "range":
                continue
            tally = votes[mention.day]
            for kind, earned in (
                (_MENTIONED, True),
                (_REPORTED, not sentence.flaw),
                (_RECALLED, age > 1),
            ):
                tally[kind] = max(tally[kind], earned * round(sentence.weight * _ONE))
    lead = max(sentence.weight for sentence in document.sentences[:_LEADING])
    votes[published][_PUBLISHED] = round(lead * _ONE)
    return votes


def day_features(tallies: Mapping[dt.date, Sequence[int]]) -> dict[dt.date, Features]:
    """For each day that was mentioned or had an article."""
    return {
        day: {kind: math.log1p(n / _ONE) for kind, n in zip(KINDS, tally, strict=True)}
        for day, tally in tallies.items()
        if tally[_MENTIONED] or tally[_PUBLISHED]
    }


def score_days(tallies: Mapping[dt.date, Sequence[int]], weights: Features) -> dict[dt.date, float]:
    return {day: round(weigh(each, weights), 6) for day, each in day_features(tallies).items()}


def attention(tallies: Mapping[dt.date, Sequence[int]]) -> dict[dt.date, float]:
    """In articles: those that report each day or, where few name days, those published on it."""
    reported, published = (
        sum(t[kind] for t in tallies.values()) for kind in (_REPORTED, _PUBLISHED)
    )
    kind = _REPORTED if 4 * reported >= published else _PUBLISHED
    return {day: tally[kind] / _ONE for day, tally in tallies.items()}
