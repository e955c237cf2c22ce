"""Searching the languages that seem to lack an event, before a mark says that they do.

A day's candidates are only leads and dated sentences. A report may stand deep in an article, come
out days later, or have got another day, so the search is over whole articles and the days after.
"""

import datetime as dt
import functools
import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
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


@dataclass(frozen=True, eq=False)
class Inquiry:
    """An event of an entry, with a few sentences that tell it."""

    key: str
    topic: str
    day: dt.date
    reader: str
    event: Event
    tellings: tuple[Candidate, ...]

    @functools.cached_property
    def clues(self) -> list[frozenset[str]]:
        return list(map(_clues, self.tellings))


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
    def lacking(topic: str, language: str) -> list[Inquiry]:
        return [each for each in by_topic[topic] if language not in each.event.articles]

    found = defaultdict(list)
    for document in documents:
        for inquiry, some in _witnesses_in(document, lacking(document.topic, document.language)):
            found[inquiry] += [(inquiry.event.id, each) for each in some]
    for inquiry, some in found.items():
        yield inquiry.key, _most_promising(some, inquiry.reader)


def _witnesses_in(
    document: Document, asked: Sequence[Inquiry]
) -> Iterator[tuple[Inquiry, list[Candidate]]]:
    """Its two likeliest sentences, for each event of its time."""
    if not asked or not (published := document.published):
        return
    named = {mention.day for each in document.sentences for mention in each.mentions}
    sentences: list[Candidate] = []
    for inquiry in asked:
        # Only a miss in the reader's language makes a false mark.
        reach = Reach.FOLLOWING_DAYS if document.language == inquiry.reader else 1
        is_near = 0 <= (published - inquiry.day).days <= reach
        is_near |= any(each.published == published for each in inquiry.tellings)
        if is_near or inquiry.day in named:
            sentences = sentences or _sentences(document)
            own = sentences if is_near else [s for s in sentences if inquiry.day in s.days]
            rated = [(-_promise(each, inquiry), place) for place, each in enumerate(own)]
            yield inquiry, [replace(own[n], merit=-x) for x, n in heapq.nsmallest(2, rated)]


def _sentences(document: Document) -> list[Candidate]:
    usable = [each for each in document.sentences if each.flaw in ("", HEADLINE, ANOTHER_STORY)]
    usable += map(Sentence, document.rest.splitlines())
    whole = replace(document, sentences=tuple(usable))
    return [Candidate.of(whole, place, place) for place in range(len(usable))]


def _clues(sentence: Candidate) -> frozenset[str]:
    """What two reports have in common in any two languages: names, numbers and kindred words."""
    return stems(sentence.text, sentence.language) | names_in([sentence])


def _promise(sentence: Candidate, inquiry: Inquiry) -> float:
    own = _clues(sentence)
    shared = max(len(own & clues) / (4 + len(own | clues) / 2) for clues in inquiry.clues)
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
    if sure := [each for each, alike in rated if alike >= Likeness.SAME_REPORT]:
        event = joined(event, event_of(event.id, sure))
    unsure = [each for each, alike in rated if alike >= Likeness.SAME_EVENT]
    own = [each for each in witnesses if each.language == inquiry.reader]
    # Across scripts, words say little of which sentences to examine.
    scripts = {is_latin(each.text) for each in inquiry.tellings}
    is_thorough = len(own) < Budget.READERS_WITNESSES or is_latin(own[0].text) in scripts
    may_have_it = inquiry.reader in {*event.articles, *(each.language for each in unsure)}
    return replace(with_rivals(event, unsure), unreported=is_thorough and not may_have_it)
