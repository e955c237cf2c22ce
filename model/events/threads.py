"""A story's threads: those who act in its great events on many days, however quiet each day is."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from chronoglot.model.events.names import names_of
from chronoglot.model.events.sentence_days import places
from chronoglot.model.events.subject import is_on_subject
from chronoglot.model.events.votes import ONE_VOTE, share_of
from chronoglot.model.events.weights import Thread
from chronoglot.model.judge.network import verdicts
from chronoglot.schemas.articles import Document

ThreadVotes = Iterable[tuple[tuple[str, dt.date], int]]
_ANYONE = ""


def cast_thread_votes(document: Document) -> ThreadVotes:
    """By name and day. A name early in a sentence acts or suffers. A later one is its source."""
    votes: dict[tuple[str, dt.date], int] = defaultdict(int)
    if not (published := document.published) or not is_on_subject(document):
        return ()
    for place in places(document, published):
        sentence = document.sentences[place.number]
        judged = verdicts(sentence.judgement)
        worth = judged.event * judged.major * judged.timely * judged.clean
        if worth > Thread.LEAST_WORTH and place.days and (day := place.days[0]) <= published:
            worth *= share_of(sentence, document) * (judged.turning + Thread.NO_TURN)
            opening = " ".join(sentence.text.split()[: Thread.OPENING_WORDS])
            for name in (_ANYONE, *names_of(opening, document.language)):
                votes[name, day] = max(votes[name, day], round(worth * ONE_VOTE))
    return votes.items()


def days_of_threads(
    votes: ThreadVotes, allowed: Collection[dt.date], length: int
) -> Mapping[dt.date, tuple[str, ...]]:
    """The best few days of each thread that is big enough for a timeline of this length."""
    by_name: dict[str, dict[dt.date, int]] = defaultdict(dict)
    for (name, day), number in sorted(votes):
        if day in allowed:
            by_name[name][day] = number
    # No one day, however loud, makes a thread.
    sizes = {name: sum(min(ONE_VOTE, n) for n in days.values()) for name, days in by_name.items()}
    least = Thread.LEAST_LINES * sizes.pop(_ANYONE, 0) / length
    found: dict[dt.date, tuple[str, ...]] = defaultdict(tuple)
    for name, size in sizes.items():
        if size >= least and len(days := by_name[name]) >= Thread.FEWEST_DAYS:
            for day in sorted(days, key=lambda day: -days[day])[: Thread.DAYS_OFFERED]:
                found[day] += (name,)
    return dict(found)
