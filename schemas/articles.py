"""Articles as they are read, and as documents of tagged sentences."""

import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from chronoglot.schemas.pickling import QuickToPickle

DEFAULT_TOPIC = "all"
CLEANED, TAGGED, FOCUSED, EXCERPTED = "cleaned", "tagged", "focused", "excerpted"

MentionKind = Literal["explicit", "weekday", "relative", "range"]
Omission = Literal["rejected", "duplicate", "filtered"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    """One news article. An empty `language` is detected when the article is cleaned."""

    text: str
    id: str = ""
    date: dt.date | None = None
    language: str = ""
    title: str = ""
    url: str = ""
    topic: str = DEFAULT_TOPIC
    file: str = ""
    position: str = ""
    """Where in `file` the record stands, such as "line 12"."""
    outlet: str = ""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The user's own fields, by name."""
    time: dt.datetime | None = None
    """When it was published, in UTC, if both the clock and its zone are known."""
    revised: dt.datetime | None = None
    """When it was last published, changed or fetched. A time with no zone is taken as UTC."""
    delivered: dt.date | None = None
    """The day of the nightly input that brought it."""
    sequence: int = 0
    """Grows with its place in `file`. These three tell which version is the latest."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    """An input record that the run did not use, and why."""

    file: str
    position: str
    reason: str
    kind: Omission = "rejected"
    topic: str = field(default="", compare=False)
    """Empty if it was left out before that was known."""
    is_damage: bool = field(default=False, compare=False)
    """Whether its file breaks off here, so that more may be lost than this one record."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A day that the characters `start:end` of a sentence refer to."""

    day: dt.date
    start: int
    end: int
    kind: MentionKind


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of an article, word for word."""

    text: str
    flaw: str = ""
    """Why it cannot stand in a timeline ("fragment", "menu", ...); empty if it can."""
    mentions: tuple[Mention, ...] = ()
    original: str = ""
    """What `text` was translated from, in a translated document."""
    weight: float = 1.0
    """How much it counts: less if it is off the query or the subject."""
    names_subject: bool = False
    """Whether it names the people or places that its story is about."""
    judgement: bytes = b""
    """In an excerpt, what the judge of sentences makes of its words."""
    copies: int = 1
    """How many articles have it, if its site prints it day after day."""

    @property
    def days(self) -> tuple[dt.date, ...]:
        """The distinct days that it mentions, in order of appearance."""
        return tuple(dict.fromkeys(mention.day for mention in self.mentions))


@dataclass(frozen=True, slots=True, kw_only=True)
class Document(QuickToPickle):
    """A cleaned article. Its title, if it has one, is its first sentence."""

    id: str
    topic: str
    language: str
    published: dt.date | None
    title: str = ""
    url: str = ""
    sentences: tuple[Sentence, ...]
    digest: str = ""
    """A hash of all that the sentences were made from: text, title, date and given language."""
    translated_from: str = ""
    translator: str = ""
    outlet: str = ""
    file: str = ""
    position: str = ""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)
    steps: tuple[str, ...] = ()
    """What has been done to it. Empty if that is not known."""
    rest: str = ""
    """In an excerpt in a reader's language, the sentences that were cut, one to a line."""
    origin: str = ""
    """If it is a copy of one item, such as an agency's, what all its `copies` have in common."""
    copies: int = 1
    time: dt.datetime | None = None
    """As `Article.time`. `published` is the local day, which may differ from this one's."""

    def after(self, step: str) -> tuple[str, ...]:
        return self.steps if step in self.steps else (*self.steps, step)


@dataclass(frozen=True, slots=True)
class AnnotatedSentence:
    """A row of what `chronoglot annotate` writes."""

    article_id: str
    index: int
    language: str
    published: dt.date | None
    text: str
    dates: tuple[dt.date, ...]
    topic: str
    flaw: str
    extra: Mapping[str, str] = field(default_factory=dict)


def sentence_id(article_id: str, text: str) -> str:
    """The same from night to night, whatever else in the article is added or cut."""
    return hashlib.blake2b(f"{article_id}\0{text}".encode(), digest_size=8).hexdigest()
