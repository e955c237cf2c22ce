"""What the articles say for each day. An article has one vote of each kind for a day."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from chronoglot.model.events.sentence_days import places
from chronoglot.model.events.subject import is_on_subject
from chronoglot.model.events.weights import Features, Reach, Repeats, weigh
from chronoglot.model.judge.network import verdicts
from chronoglot.model.text.orders import ORDER
from chronoglot.schemas.articles import Document, Sentence

KINDS = (
    *("published", "announced", "mentioned", "reported", "recalled", "remembered", "listed"),
    *("named", "told", "major", "turning", "breaking"),
)
Tallies = Mapping[tuple[dt.date, str], Sequence[int]]
"""The votes of each kind, by day and language."""

# Votes are whole thousandths, since sums of floats would depend on their order.
ONE_VOTE = 1000
_FURNITURE = ("menu", "caption", "fragment", ORDER)

Vote = tuple[dt.date, str, float]


def cast_votes(document: Document) -> dict[dt.date, list[int]]:
    """One number per kind of vote, for each day that the article speaks for."""
    votes: dict[dt.date, list[int]] = defaultdict(lambda: [0] * len(KINDS))
    if (published := document.published) and document.sentences:
        for day, kind, weight in (*_mentions(document, published), *_news(document, published)):
            tally, place = votes[day], KINDS.index(kind)
            tally[place] = max(tally[place], round(weight * ONE_VOTE))
    return votes


def share_of(sentence: Sentence, document: Document) -> float:
    return sentence.weight / max(sentence.copies, document.copies)


def _mentions(document: Document, published: dt.date) -> Iterator[Vote]:
    yield published, "published", max(share_of(s, document) for s in document.sentences[:3])
    on_subject = is_on_subject(document)
    for sentence in document.sentences:
        # A range says little of each day.
        for day in (m.day for m in sentence.mentions if m.kind != "range"):
            age, usable = (published - day).days, not sentence.flaw
            is_named = sentence.names_subject or (age <= Reach.FRESH_DAYS and on_subject)
            earned = {
                "announced": usable and age < -1,
                "mentioned": age >= 0 and sentence.flaw not in _FURNITURE,
                "reported": usable and age >= 0,
                "recalled": age > 1 and sentence.flaw not in _FURNITURE,
                "remembered": usable and age > Reach.MONTH,
                "named": usable and age >= 0 and is_named,
            }
            share = share_of(sentence, document)
            yield from ((day, kind, share) for kind, has in earned.items() if has)


def _news(document: Document, published: dt.date) -> Iterator[Vote]:
    """By what the judge makes of each sentence, for the first day that it is about."""
    for place in places(document, published):
        if place.days and (day := place.days[0]) <= published:
            sentence = document.sentences[place.number]
            judged = verdicts(sentence.judgement)
            share = share_of(sentence, document)
            weight = share * judged.timely
            if place.listed:
                yield day, "listed", share
            yield day, "told", weight * judged.event
            yield day, "major", weight * judged.major
            yield day, "turning", weight * judged.turning * sentence.names_subject
            if not place.position:
                yield day, "breaking", weight * judged.major


def in_articles(tallies: Tallies) -> dict[dt.date, dict[str, float]]:
    """Each day's votes over all languages. A day that was only announced may never have come."""
    days: dict[dt.date, Counter[str]] = defaultdict(Counter)
    for (day, _), tally in sorted(tallies.items()):
        votes = dict(zip(KINDS, tally, strict=True))
        days[day].update(votes, languages=ONE_VOTE * (votes["named"] > 0))
    return {
        day: {kind: number / ONE_VOTE for kind, number in votes.items()}
        for day, votes in days.items()
        if votes["mentioned"] or votes["published"]
    }


def day_features(tallies: Tallies) -> dict[dt.date, Features]:
    days = in_articles(tallies)
    sizes = {day: votes["reported"] + votes["published"] / 2 for day, votes in days.items()}
    # Before the first article, every day that a background paragraph names would stand alone.
    start = min((day for day, votes in days.items() if votes["published"]), default=dt.date.min)
    sizes = {day: size * ((start - day).days <= Reach.YEAR) for day, size in sizes.items()}
    before, after = (_days_to_a_bigger(sizes, order) for order in (list(days), list(days)[::-1]))
    return {
        day: {kind: math.log1p(votes[kind]) for kind in KINDS}
        | {"languages": math.log(max(1, votes["languages"]))}
        | {"alone": math.log1p(min(before[day], after[day]) / Reach.MONTH) * min(1, sizes[day])}
        for day, votes in days.items()
    }


def _days_to_a_bigger(sizes: Mapping[dt.date, float], order: list[dt.date]) -> dict[dt.date, int]:
    """Looking back along `order`. It makes a peak of a quiet spell, and of a story's two ends."""
    distances: dict[dt.date, int] = {}
    peaks: list[dt.date] = []
    for day in order:
        while peaks and sizes[peaks[-1]] <= sizes[day]:
            peaks.pop()
        distances[day] = min(Reach.YEAR, abs((day - peaks[-1]).days)) if peaks else Reach.YEAR
        peaks.append(day)
    return distances


def score_days(tallies: Tallies, weights: Features) -> dict[dt.date, float]:
    return {day: round(weigh(each, weights), 6) for day, each in day_features(tallies).items()}


def attention(tallies: Tallies) -> dict[dt.date, float]:
    """In articles: those that report each day or, where few name days, those published on it.

    One report of a turning point is as good as two.
    """
    days = in_articles(tallies)
    reported, published = (
        sum(v[kind] for v in days.values()) for kind in ("reported", "published")
    )
    kind = "reported" if 4 * reported >= published else "published"
    return {day: max(votes[kind], min(2, 3 * votes["turning"])) for day, votes in days.items()}


def major_news(tallies: Tallies) -> dict[dt.date, float]:
    """How many articles tell a major event of each day."""
    return {day: votes["major"] for day, votes in in_articles(tallies).items()}


def article_count(tallies: Tallies) -> float:
    """An article that is off the subject counts for less than one."""
    return sum(tally[KINDS.index("published")] for tally in tallies.values()) / ONE_VOTE


def twinned_days(tallies: Tallies) -> set[dt.date]:
    """Those whose date the articles name far more often in another year."""
    named, most = Counter[dt.date](), Counter[tuple[int, int]]()
    for (day, _), tally in tallies.items():
        named[day] += tally[KINDS.index("reported")] + tally[KINDS.index("announced")]
        most[day.month, day.day] = max(most[day.month, day.day], named[day])
    return {day for day, n in named.items() if 0 < Repeats.TWIN * n <= most[day.month, day.day]}
