"""Timelines, as the jobs produce them and the writers and scorers take them."""

import datetime as dt
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from chronoglot.schemas.articles import sentence_id
from chronoglot.schemas.line_copies import before_insertions
from chronoglot.schemas.pickling import QuickToPickle


@dataclass(frozen=True, slots=True)
class Source:
    """An article that reports an event, or that a generated sentence draws on."""

    article_id: str
    language: str
    published: dt.date | None
    url: str = ""
    outlet: str = ""
    headline: str = ""
    time: dt.datetime | None = None
    """In UTC, for an event's reports, where the clock is known."""


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened."""

    id: str
    articles: Mapping[str, int]
    """How many independent reports it has, by language. A language with none is absent."""
    first: Source | None = None
    """The earliest of them, if the clock settles which that is."""
    reports: tuple[Source, ...] = ()
    """Some of them, earliest first."""
    unreported: bool | None = None
    """Whether the reader's language was searched for it in vain. If None, `articles` decides."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.first, *self.reports) if self.first else self.reports

    def __hash__(self) -> int:
        return hash(self.id)


@dataclass(frozen=True, slots=True, kw_only=True)
class TimelineSentence:
    """`text` is in the timeline's language; `original` is the source sentence, in `language`."""

    text: str
    original: str
    language: str
    article_id: str
    published: dt.date | None
    url: str = ""
    translator: str = ""
    """What translated it; empty if nothing did."""
    generated: bool = False
    """Whether a model wrote `text` from `sources`. `original` is then their central sentence."""
    sources: tuple[Source, ...] = ()
    warning: str = ""
    """Empty, or why the reader should not rely on `text`. Untranslated, `text` is `original`."""
    headline: str = ""
    outlet: str = ""
    event: Event | None = None
    """None in an editor's own line, and in a saved timeline that has no events."""
    edited: Literal["", "corrected", "written"] = ""
    """Whether an editor corrected `text`, or wrote the line with no article behind it."""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The user's own fields of its article."""

    @property
    def source(self) -> Source:
        place = (self.published, self.url, self.outlet, self.headline)
        return Source(self.article_id, self.language, *place)

    @property
    def is_verbatim(self) -> bool:
        """Whether `text` is `original`, but for the dates that it was given in square brackets."""
        is_own = not (self.edited or self.translator or self.generated)
        return self.original in (before_insertions(self.text) if is_own else [self.text])

    @property
    def id(self) -> str:
        """Of the source sentence. It is the same in every run and every target language."""
        return sentence_id(self.article_id, self.original)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One day of a timeline. It has no sentences if none could be had in the reader's language."""

    date: dt.date
    score: float
    sentences: tuple[TimelineSentence, ...]
    more: tuple[TimelineSentence, ...] = ()
    """Runners-up, which the page shows on demand."""
    articles: Mapping[str, int] = field(default_factory=dict)
    """Per language, how many articles were published on this day or mention it."""
    major: bool = False
    """Whether it is one of the few days that tell the story in brief."""
    pinned: bool = False
    """Whether an editor put it here."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """How many articles in one language were published on one day."""

    date: dt.date
    language: str
    articles: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Phase:
    """A stretch of a story, with both of its days."""

    name: str
    start: dt.date
    end: dt.date


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline(QuickToPickle):
    """The entries of one topic in one language, oldest first."""

    topic: str
    language: str
    entries: tuple[Entry, ...]
    coverage: tuple[Coverage, ...] = ()
    title: str = ""
    """The editor's, the query, a found story's name, or else a name made from its lines."""
    spares: tuple[Entry, ...] = ()
    """The days that were nearly chosen, with a line each, for an editor to pin."""
    edits: tuple[str, ...] = ()
    """The edits that found what they name, such as "pin 1"."""
    phases: tuple[Phase, ...] = ()
    """In order, and with every entry in one. None for a short story."""
    outlets: int = 0
    """How many its articles name."""

    def _repr_html_(self) -> str:
        # Notebooks look for this method, so it is the one place where a record names a renderer.
        return str(pkgutil.resolve_name("chronoglot.transforms.exports.pages:notebook_html")(self))
