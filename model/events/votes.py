"""What the articles say for each day. An article has one vote of each kind for a day."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from chronoglot.model.events.cue_words import is_cited, tells_a_turn
from chronoglot.model.events.excerpts import heads_an_item
from chronoglot.model.events.sentence_days import news_day_of
from chronoglot.model.events.sentence_filters import FRESH_DAYS
from chronoglot.model.events.subject import opening_sentences
from chronoglot.model.events.weights import Features, weigh
from chronoglot.model.text.flaws import ORDER
from chronoglot.schemas.articles import Document, Sentence

KINDS = (
    *("published", "announced", "mentioned", "reported", "recalled", "remembered", "listed"),
    *("named", "turning", "breaking"),
)
Tallies = Mapping[tuple[dt.date, str], Sequence[int]]
"""The votes of each kind, by day and language."""

# Votes are whole thousandths, since sums of floats would depend on their order.
_ONE = 1000
_LEADING = 3
_LONG_AFTER = 30
_FURNITURE = ("menu", "caption", "fragment", ORDER)
_MONTH, _LONGEST_GAP = 30, 340


def cast_votes(document: Document) -> dict[dt.date, list[int]]:
    """One number per kind of vote, for each day that the article speaks for."""
    votes: dict[dt.date, list[int]] = defaultdict(lambda: [0] * len(KINDS))
    if document.published and document.sentences:
        for day, kind, weight in _evidence(document, document.published):
            place = KINDS.index(kind)
            votes[day][place] = max(votes[day][place], round(weight * _ONE))
    return votes


def _evidence(document: Document, published: dt.date) -> Iterator[tuple[dt.date, str, float]]:
    language, leading = document.language, document.sentences[:_LEADING]
    yield published, "published", max(sentence.weight for sentence in leading)
    opening = opening_sentences(document)
    for sentence in opening:
        if sentence in leading and tells_a_turn(sentence.text, language):
            yield (day := news_day_of(document, published)), "breaking", sentence.weight
            yield day, "turning", sentence.weight * sentence.names_subject
    opens_on_subject = any(each.names_subject for each in opening)
    for sentence in document.sentences:
        for mention in sentence.mentions if sentence.flaw not in _FURNITURE else ():
            # A range says little of each day.
            if mention.kind != "range" and not is_cited(sentence.text, mention, language):
                age = (published - mention.day).days
                for kind in _kinds(sentence, language, age, opens_on_subject):
                    yield mention.day, kind, sentence.weight


def _kinds(sentence: Sentence, language: str, age: int, opens_on_subject: bool) -> list[str]:
    usable, is_fresh = not sentence.flaw, age <= FRESH_DAYS
    if age < 0:
        return ["announced"] * (usable and age < -1)
    earned = {
        "mentioned": True,
        "reported": usable,
        "recalled": age > 1,
        "remembered": usable and age > _LONG_AFTER,
        "listed": usable and not is_fresh and heads_an_item(sentence),
        "named": usable and (sentence.names_subject or (is_fresh and opens_on_subject)),
        "turning": usable and sentence.names_subject and tells_a_turn(sentence.text, language),
    }
    return [kind for kind, has in earned.items() if has]


def in_articles(tallies: Tallies) -> dict[dt.date, dict[str, float]]:
    """Each day's votes over all languages. A day that was only announced may never have come."""
    days: dict[dt.date, Counter[str]] = defaultdict(Counter)
    for (day, _), tally in sorted(tallies.items()):
        votes = dict(zip(KINDS, tally, strict=True))
        days[day].update(votes, languages=_ONE * (votes["named"] > 0))
    return {
        day: {kind: number / _ONE for kind, number in votes.items()}
        for day, votes in days.items()
        if votes["mentioned"] or votes["published"]
    }


def day_features(tallies: Tallies) -> dict[dt.date, Features]:
    days = in_articles(tallies)
    sizes = {day: votes["reported"] + votes["published"] / 2 for day, votes in days.items()}
    # Before the first article, every day that a background paragraph names would stand alone.
    start = min((day for day, votes in days.items() if votes["published"]), default=dt.date.min)
    sizes = {day: size * ((start - day).days <= _LONGEST_GAP) for day, size in sizes.items()}
    before, after = (_days_to_a_bigger(sizes, order) for order in (list(days), list(days)[::-1]))
    return {
        day: {kind: math.log1p(votes[kind]) for kind in KINDS}
        | {"languages": math.log(max(1, votes["languages"]))}
        | {"alone": math.log1p(min(before[day], after[day]) / _MONTH) * min(1, sizes[day])}
        for day, votes in days.items()
    }


def _days_to_a_bigger(sizes: Mapping[dt.date, float], order: list[dt.date]) -> dict[dt.date, int]:
    """Looking back along `order`. It makes a peak of a quiet spell, and of a story's two ends."""
    distances: dict[dt.date, int] = {}
    peaks: list[dt.date] = []
    for day in order:
        while peaks and sizes[peaks[-1]] <= sizes[day]:
            peaks.pop()
        distances[day] = min(_LONGEST_GAP, abs((day - peaks[-1]).days)) if peaks else _LONGEST_GAP
        peaks.append(day)
    return distances


def score_days(tallies: Tallies, weights: Features) -> dict[dt.date, float]:
    return {day: round(weigh(each, weights), 6) for day, each in day_features(tallies).items()}


def attention(tallies: Tallies) -> dict[dt.date, float]:
    """In articles: those that report each day or, where few name days, those published on it."""
    days = in_articles(tallies)
    reported, published = (
        sum(v[kind] for v in days.values()) for kind in ("reported", "published")
    )
    kind = "reported" if 4 * reported >= published else "published"
    return {day: votes[kind] for day, votes in days.items()}


def article_count(tallies: Tallies) -> float:
    """An article that is off the subject counts for less than one."""
    return sum(tally[KINDS.index("published")] for tally in tallies.values()) / _ONE
