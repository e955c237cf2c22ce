"""Searching the languages that seem to lack an event, before a mark says that they do.

A day's candidates are only leads and dated sentences. A report may stand deep in an article, come
out days later, or have got another day, so the search is over whole articles and the days after.
"""

import datetime as dt
import functools
import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.likeness import likeness, stems
from chronoglot.model.events.names import names_in
from chronoglot.model.events.reports import event_of, joined, with_rivals
from chronoglot.model.events.weights import Budget, Likeness, Reach
from chronoglot.model.judge.network import verdicts
from chronoglot.model.text.refusals import ANOTHER_STORY, HEADLINE
from chronoglot.model.text.words import is_latin
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.candidates import Candidate, DayDraft
from chronoglot.schemas.timelines import Event

Witnesses = list[tuple[str, Candidate]]
"""Each with the id of the event that it may report."""
Clues = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Inquiry:
    """An event of an entry, with a few sentences that tell it."""

    key: str
    topic: str
    day: dt.date
    reader: str
    event: Event
    tellings: tuple[Candidate, ...]


def day_key(draft: DayDraft) -> str:
    return text_key(repr((draft.day.timeline_key, draft.day.date)))


def inquiries(draft: DayDraft) -> Iterator[Inquiry]:
    day = draft.day
    shown = draft.candidates[: max(draft.lines, day.request.sentences)] * (not day.spare)
    for event in dict.fromkeys(each.event for each in shown if each.event):
        tellings = tuple(each for each in draft.candidates if each.event == event)[:3]
        yield Inquiry(day_key(draft), day.topic, day.date, day.request.target, event, tellings)


def gather_witnesses(
    documents: Iterable[Document], asked: Iterable[Inquiry]
) -> Iterator[tuple[str, Witnesses]]:
    """The most promising among these documents, by `day_key`."""
    by_topic = defaultdict(list)
    for inquiry in asked:
        by_topic[inquiry.topic].append(inquiry)

    @functools.cache
    def lacking(topic: str, language: str) -> dict[Inquiry, Clues]:
        """A clue that other events have too, such as the story's own names, is worth less."""
        clues = {e: frozenset().union(*map(_clues, e.tellings[:2])) for e in by_topic[topic]}
        uses = Counter((each.reader, clue) for each, own in clues.items() for clue in own)
        return {
            each: {clue: 1 / uses[each.reader, clue] for clue in own}
            for each, own in clues.items()
            if language not in each.event.articles
        }

    found: dict[Inquiry, Witnesses] = defaultdict(list)
    for document in documents:
        for inquiry, some in _witnesses_in(document, lacking(document.topic, document.language)):
            found[inquiry] += [(inquiry.event.id, each) for each in some]
    for inquiry, some in found.items():
        yield inquiry.key, _most_promising(some, inquiry.reader)


def _witnesses_in(
    document: Document, asked: Mapping[Inquiry, Clues]
) -> Iterator[tuple[Inquiry, list[Candidate]]]:
    """Its likeliest sentences, for each event of its time."""
    if not asked or not (published := document.published):
        return
    named = {mention.day for each in document.sentences for mention in each.mentions}
    sentences: list[Candidate] = []
    for inquiry, clues in asked.items():
        # Only a miss in the reader's language makes a false mark.
        is_readers, age = document.language == inquiry.reader, (published - inquiry.day).days
        is_near = -Reach.NEIGHBOURING_DAYS <= age <= Reach.MONTH if is_readers else age in (0, 1)
        is_near |= any(each.published == published for each in inquiry.tellings)
        if is_near or inquiry.day in named:
            sentences = sentences or _sentences(document)
            own = sentences if is_near else [s for s in sentences if inquiry.day in s.days]
            rated = [(-_promise(each, inquiry, clues), place) for place, each in enumerate(own)]
            yield inquiry, [replace(own[n], merit=-x) for x, n in heapq.nsmallest(3, rated)]


def _sentences(document: Document) -> list[Candidate]:
    usable = [each for each in document.sentences if each.flaw in ("", HEADLINE, ANOTHER_STORY)]
    usable += map(Sentence, document.rest.splitlines())
    whole = replace(document, sentences=tuple(usable))
    positions = itertools.accumulate((not each.flaw for each in usable[:-1]), initial=0)
    return [Candidate.of(whole, *place) for place in enumerate(positions)] if usable else []


def _clues(sentence: Candidate) -> frozenset[str]:
    """What two reports have in common in any two languages: names, numbers and kindred words."""
    return stems(sentence.text, sentence.language) | names_in([sentence])


def _promise(sentence: Candidate, inquiry: Inquiry, clues: Clues) -> float:
    shared = math.fsum(clues[each] for each in _clues(sentence) & clues.keys()) / 10
    # A translation of an article has the same day, and the sentence in the same place.
    distances = (
        abs(each.position - sentence.position)
        for each in inquiry.tellings
        if each.published == sentence.published
    )
    nearness = max((1 / (1 + distance) for distance in distances), default=0)
    is_news = verdicts(sentence.judgement).event / (1 + sentence.position)
    return round(shared + 0.15 * (inquiry.day in sentence.days) + 0.1 * (nearness + is_news), 4)


def _most_promising(found: Iterable[tuple[str, Candidate]], reader: str) -> Witnesses:
    taken, kept = Counter[tuple[str, str]](), Witnesses()
    for name, each in sorted(found, key=lambda pair: (pair[0], pair[1].precedence())):
        taken[name, each.language] += 1
        most = Budget.READERS_WITNESSES if each.language == reader else Budget.WITNESSES
        kept += [(name, each)] * (taken[name, each.language] <= most)
    return kept


def with_witnesses(
    days: Sequence[tuple[DayDraft, Iterable[Witnesses]]], embed: Embed
) -> list[DayDraft]:
    """Each draft, with the reports that its witnesses add, and its marks settled."""
    chosen = [_most_promising(itertools.chain(*found), d.day.request.target) for d, found in days]
    vectors = iter(embed([each.text for some in chosen for _, each in some]))
    return [
        _settled(draft, [(name, replace(each, vector=next(vectors))) for name, each in some])
        for (draft, _), some in zip(days, chosen, strict=True)
    ]


def _settled(draft: DayDraft, embedded: Witnesses) -> DayDraft:
    events = {
        each.event.id: _examined(each, [c for name, c in embedded if name == each.event.id])
        for each in inquiries(draft)
    }

    def settled(event: Event) -> Event:
        return events.get(event.id) or replace(event, unreported=False)

    candidates = (replace(c, event=c.event and settled(c.event)) for c in draft.candidates)
    return replace(draft, candidates=tuple(candidates))


def _examined(inquiry: Inquiry, witnesses: Sequence[Candidate]) -> Event:
    closest = likeness(witnesses, inquiry.tellings).max(axis=1, initial=0)
    rated = list(zip(witnesses, closest.tolist(), strict=True))
    event = inquiry.event
    # A translation comes out on the same day, and is often no closer than another report would be.
    days = {each.published for each in inquiry.tellings}
    bars = {True: Likeness.SAME_EVENT, False: Likeness.SAME_REPORT}
    if sure := [each for each, alike in rated if alike >= bars[each.published in days]]:
        event = joined(event, event_of(event.id, sure))
    unsure = [each for each, alike in rated if alike >= Likeness.SAME_EVENT]
    own = [each for each in witnesses if each.language == inquiry.reader]
    # Across scripts, words say little of which sentences to examine.
    scripts = {is_latin(each.text) for each in inquiry.tellings}
    is_thorough = len(own) < Budget.READERS_WITNESSES or is_latin(own[0].text) in scripts
    may_have_it = inquiry.reader in event.articles or any(
        alike >= Likeness.RELATED or each.merit >= Likeness.TELLING_CLUES
        for each, alike in rated
        if each.language == inquiry.reader
    )
    return replace(with_rivals(event, unsure), unreported=is_thorough and not may_have_it)
