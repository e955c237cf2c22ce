"""What passes between the stages that lead from documents to a timeline."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from chronoglot.schemas.articles import Document, sentence_id
from chronoglot.schemas.edits import Edits
from chronoglot.schemas.pickling import QuickToPickle
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Event, Source, TimelineSentence

SPARES = 4
"""Candidates drafted beyond those asked for, since translations can fail."""
CHOSEN = 100.0
"""The merit of a sentence that an editor chose, which no other comes near."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate(QuickToPickle):
    """A sentence that may stand for a day. `text` is in `language`."""

    text: str
    language: str
    article_id: str
    url: str
    published: dt.date | None
    position: int
    """How many usable sentences of its article come before it."""
    days: tuple[dt.date, ...] = ()
    original: str = ""
    translated_from: str = ""
    translator: str = ""
    merit: float = 0.0
    """Higher is better."""
    features: Mapping[str, float] = field(default_factory=dict)
    """What `merit` was worked out from."""
    doubt: str = ""
    """Why it would not stand alone; empty if it would."""
    vector: bytes = b""
    """Its embedding, as float32."""
    headline: str = ""
    outlet: str = ""
    event: Event | None = None
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)
    time: dt.datetime | None = None
    origin: str = ""
    """As its document's."""
    judgement: bytes = b""
    """As its sentence's."""

    @classmethod
    def of(
        cls,
        document: Document,
        index: int,
        position: int,
        merit: float = 0.0,
        text: str = "",
        features: Mapping[str, float] | None = None,
    ) -> "Candidate":
        """`text` is the part of the sentence to show, if that is not all of it."""
        sentence = document.sentences[index]
        return cls(
            text=text or sentence.text,
            language=document.language,
            article_id=document.id,
            url=document.url,
            published=document.published,
            position=position,
            days=sentence.days,
            original=sentence.original,
            translated_from=document.translated_from,
            translator=document.translator,
            merit=merit,
            features=features or {},
            headline=document.title,
            outlet=document.outlet,
            extra=document.extra,
            time=document.time,
            origin=document.origin,
            judgement=sentence.judgement,
        )

    @property
    def voice(self) -> tuple[str, str]:
        """The same for all sentences of one report, and of its copies."""
        return self.language, self.origin or self.article_id

    @property
    def id(self) -> str:
        return sentence_id(self.article_id, self.original or self.text)

    @property
    def source(self) -> Source:
        language = self.translated_from or self.language
        return Source(
            self.article_id, language, self.published, self.url, self.outlet, self.headline
        )

    def precedence(self) -> tuple[object, ...]:
        """A total order, best first, that does not depend on the order of the input."""
        source = (self.published or dt.date.max, self.article_id, self.language, self.url)
        return -self.merit, self.position, *source, self.text, self.original, self.days

    def shown(self, text: str, translator: str = "", warning: str = "") -> TimelineSentence:
        return TimelineSentence(
            text=" ".join(text.split()),
            original=self.original or self.text,
            language=self.translated_from or self.language,
            article_id=self.article_id,
            published=self.published,
            url=self.url,
            translator=translator or self.translator,
            warning=warning,
            headline=self.headline,
            outlet=self.outlet,
            event=self.event,
            extra=self.extra,
        )


def best_distinct(candidates: Iterable[Candidate], most: int) -> list[Candidate]:
    distinct: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=Candidate.precedence):
        distinct.setdefault(candidate.text, candidate)
    return list(distinct.values())[:most]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChosenDay(QuickToPickle):
    """A day in the running for one timeline."""

    request: TimelineRequest
    topic: str
    date: dt.date
    score: float
    length: int
    """How many days the timeline gets. Any others are spares, for days with nothing to say."""
    by_mentions: bool = False
    """Whether the ranker counts a sentence toward the day it names, and not its article's."""
    spare: bool = False
    """Whether it was nearly chosen, and is only offered to an editor."""
    place: int = 0
    """In the order of choice, where that is not by score. The last give way to an editor's days."""
    held: bool = False
    """Whether an editor pinned or corrected it."""
    added: bool = False
    """Whether it is here only because it is held. It has taken no other day's place."""
    has_twin: bool = False
    """Whether the story dwells far more on the same date of another year."""
    threads: tuple[str, ...] = ()
    """The names that run through the story, and have one of their chief days here."""

    @property
    def edits(self) -> Edits:
        return self.request.edits_of(self.topic)

    def without_dropped(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        if not self.request.edits:
            return list(candidates)
        edits = self.edits
        return [
            each
            for each in candidates
            if not edits.withholds(each.original or each.text, each.article_id, self.date)
        ]

    def with_pinned_first(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """A pinned sentence gets the merit `CHOSEN`. A copy does only if the sentence is gone."""
        if not self.held:
            return list(candidates)
        edits, named = self.edits, defaultdict(list)
        for each in candidates:
            for pin in edits.naming("pin", each.original or each.text, each.article_id, self.date):
                named[pin].append(each)
        pinned: list[Candidate] = []
        for pin, some in named.items():
            pinned += [each for each in some if pin.quotes(each.original or each.text)] or some
        return [
            *(replace(c, merit=c.merit + CHOSEN, doubt="") for c in candidates if c in pinned),
            *(each for each in candidates if each not in pinned),
        ]

    @property
    def timeline_key(self) -> tuple[str, str]:
        return self.topic, repr(self.request)


@dataclass(frozen=True, slots=True, kw_only=True)
class DayPool(QuickToPickle):
    """A day's candidates, shared by all the timelines that chose the day."""

    topic: str
    date: dt.date
    candidates: tuple[Candidate, ...]
    chosen_by: tuple[ChosenDay, ...] = ()
    others: tuple[Candidate, ...] = ()
    """Sentences that are not embedded or shown, but count toward an event's articles."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DayDraft(QuickToPickle):
    """A day's candidates in order of choice, with spares for translations that fail."""

    day: ChosenDay
    candidates: tuple[Candidate, ...]
    lines: int = 1
    """How many of the first make the entry, if they translate well."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DaySummary(QuickToPickle):
    """A day's sentences in the reader's language: the entry's own, then the runners-up."""

    day: ChosenDay
    sentences: tuple[TimelineSentence, ...]
    more: tuple[TimelineSentence, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """Those of its draft, from which it can be written again."""
