"""Searching the languages that seem to lack an event, before a mark says that they do.

A day's candidates are only leads and dated sentences. A report may stand deep in an article, come
out days later, or have got another day, so the search is over whole articles and all later days.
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
from chronoglot.model.events.names import names_of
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
    timeline: tuple[str, str]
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
        yield Inquiry(
            day_key(draft), day.timeline_key, day.date, day.request.target, event, tellings
        )


def light_inquiries(draft: DayDraft) -> Iterator[Inquiry]:
    """With only what `gather_witnesses` reads, since every worker gets them all."""
    bare = (replace(each, vector=b"", features={}) for each in draft.candidates)
    return inquiries(replace(draft, candidates=tuple(bare)))


def gather_witnesses(
    documents: Iterable[Document], asked: Iterable[Inquiry]
) -> Iterator[tuple[str, Witnesses]]:
    """The most promising among these documents, by `day_key`."""
    by_topic = defaultdict(list)
    for inquiry in asked:
        by_topic[inquiry.timeline[0]].append(inquiry)

    @functools.cache
    def lacking(topic: str, language: str) -> dict[Inquiry, Clues]:
        """A clue that other events have too, such as the story's own names, is worth less."""
        clues = {
            e: {clue for c in e.tellings[:2] for clue in _clues(c.text, c.language)}
            for e in by_topic[topic]
        }
        uses = Counter((each.timeline, clue) for each, own in clues.items() for clue in own)
        return {
            each: {clue: 1 / uses[each.timeline, clue] for clue in own}
            for each, own in clues.items()
            if language not in each.event.articles
        }

    found: dict[Inquiry, Witnesses] = defaultdict(list)
    for document in documents:
        for inquiry, some in _witnesses_in(document, lacking(document.topic, document.language)):
            found[inquiry] += [(inquiry.event.id, each) for each in some]
    for inquiry, witnesses in found.items():
        yield inquiry.key, _most_promising(witnesses, inquiry.reader, inquiry.day)


def _witnesses_in(
    document: Document, asked: Mapping[Inquiry, Clues]
) -> Iterator[tuple[Inquiry, list[Candidate]]]:
    """Its likeliest sentences, for each event that it may report."""
    if not asked or not (published := document.published):
        return
    named = {mention.day for each in document.sentences for mention in each.mentions}
    whole = functools.cache(lambda: _whole(document))
    clues_of = functools.cache(lambda text: _clues(text, document.language))
    for inquiry, clues in asked.items():
        # Only a miss in the reader's language makes a false mark. In others, versions are sought.
        age = (published - inquiry.day).days
        read_whole = document.language == inquiry.reader and age >= -Reach.NEIGHBOURING_DAYS
        positions = [each.position for each in inquiry.tellings if each.published == published]
        if not (read_whole or positions or inquiry.day in named):
            continue
        rated, position = [], 0
        for place, each in enumerate(whole().sentences):
            if (names_day := inquiry.day in each.days) or read_whole or positions:
                shared = math.fsum(clues[clue] for clue in clues_of(each.text) & clues.keys())
                # A translation of an article has the sentence in the same place.
                nearness = max((1 / (1 + abs(position - other)) for other in positions), default=0)
                is_news = verdicts(each.judgement).event / (1 + position)
                promise = 0.1 * (shared + nearness + is_news) + 0.15 * names_day
                rated.append((-round(promise, 4), place, position))
            position += not each.flaw
        best = heapq.nsmallest(3, rated)
        yield inquiry, [Candidate.of(whole(), place, at, -promise) for promise, place, at in best]


def _whole(document: Document) -> Document:
    usable = [each for each in document.sentences if each.flaw in ("", HEADLINE, ANOTHER_STORY)]
    return replace(document, sentences=(*usable, *map(Sentence, document.rest.splitlines())))


def _clues(text: str, language: str) -> frozenset[str]:
    """What two reports have in common in any two languages: names, numbers and kindred words."""
    return stems(text, language) | names_of(text, language)


def _looks_back(witness: Candidate, reader: str, day: dt.date) -> bool:
    """In the reader's language and from long after, without naming the day."""
    age = ((witness.published or day) - day).days
    return witness.language == reader and age > Reach.MONTH and day not in witness.days


def _most_promising(found: Iterable[tuple[str, Candidate]], reader: str, day: dt.date) -> Witnesses:
    taken, kept = Counter[tuple[str, str, bool]](), Witnesses()
    for name, each in sorted(found, key=lambda pair: (pair[0], pair[1].precedence())):
        kind = (name, each.language, _looks_back(each, reader, day))
        taken[kind] += 1
        most = Budget.READERS_WITNESSES if each.language == reader else Budget.WITNESSES
        kept += [(name, each)] * (taken[kind] <= most)
    return kept


def with_witnesses(
    days: Sequence[tuple[DayDraft, Iterable[Witnesses]]], embed: Embed
) -> list[DayDraft]:
    """Each draft, with the reports that its witnesses add, and its marks settled."""
    chosen = [
        _most_promising(itertools.chain(*found), draft.day.request.target, draft.day.date)
        for draft, found in days
    ]
    vectors = iter(embed([each.text for some in chosen for _, each in some]))
    return [
        _settled(draft, [(name, replace(each, vector=next(vectors))) for name, each in some])
        for (draft, _), some in zip(days, chosen, strict=True)
    ]


def _settled(draft: DayDraft, embedded: Witnesses) -> DayDraft:
    events = {
        each.event.id: _examined(
            each, draft.day.without_dropped(c for name, c in embedded if name == each.event.id)
        )
        for each in inquiries(draft)
    }

    def settled(event: Event) -> Event:
        return events.get(event.id) or replace(event, unreported=False)

    candidates = (replace(c, event=c.event and settled(c.event)) for c in draft.candidates)
    return replace(draft, candidates=tuple(candidates))


def _examined(inquiry: Inquiry, witnesses: Sequence[Candidate]) -> Event:
    closest = likeness(witnesses, inquiry.tellings).max(axis=1, initial=0)
    rated, later = list[tuple[Candidate, float]](), list[float]()
    for each, alike in zip(witnesses, closest.tolist(), strict=True):
        if _looks_back(each, inquiry.reader, inquiry.day):
            later.append(alike)
        else:
            rated.append((each, alike))
    event = inquiry.event
    # A translation comes out on the same day, and is often no closer than another report would be.
    days = {each.published for each in inquiry.tellings}
    bars = {True: Likeness.SAME_EVENT, False: Likeness.SAME_REPORT}
    if sure := [each for each, alike in rated if alike >= bars[each.published in days]]:
        event = joined(event, event_of(event.id, sure))
    unsure = [each for each, alike in rated if alike >= Likeness.SAME_EVENT]
    own = [each for each, _ in rated if each.language == inquiry.reader]
    # Across scripts, words say little of which sentences to examine.
    scripts = {is_latin(each.text) for each in inquiry.tellings}
    is_thorough = len(own) < Budget.READERS_WITNESSES or is_latin(own[0].text) in scripts
    is_thorough &= sum(inquiry.day in each.days for each in own) < Budget.ON_THE_DAY
    may_have_it = inquiry.reader in event.articles or any(
        alike >= Likeness.RELATED or each.merit >= Likeness.TELLING_CLUES
        for each, alike in rated
        if each.language == inquiry.reader
    )
    may_have_it |= max(later, default=0) >= Likeness.ONE_EVENT
    return replace(with_rivals(event, unsure), unreported=is_thorough and not may_have_it)
