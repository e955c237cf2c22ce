"""What a dossier's manifest holds. Each name in it is that of an immutable file of the dossier."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from chronoglot.schemas.runs import Tally
from chronoglot.schemas.settings import FUSION, ModelNames, TimelineRequest
from chronoglot.schemas.site import History
from chronoglot.schemas.stories import Absence

DOSSIER_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Share:
    """One topic's articles in a shard."""

    articles: int
    digest: int
    """A sum over the articles, so that it does not depend on how they are sharded."""


@dataclass(frozen=True, slots=True)
class ArticleShard:
    name: str
    characters: int
    topics: Mapping[str, Share]


@dataclass(frozen=True, slots=True)
class Delivery:
    """What one input held: a {date} pattern on one day, or all the plain paths of a build."""

    pattern: str
    """With its topic. Empty for plain paths."""
    shards: tuple[str, ...]
    rejected: Mapping[str, int] = field(default_factory=dict)
    """How many records, by file."""


@dataclass(frozen=True, slots=True)
class Forgotten:
    """The articles that no build may bring back."""

    names: frozenset[str] = frozenset()
    """Their ids or addresses."""
    fingerprints: frozenset[str] = frozenset()
    periods: tuple[tuple[dt.date, dt.date], ...] = ()

    def has(self, article_id: str, url: str, day: dt.date | None, fingerprint: str = "") -> bool:
        if article_id in self.names or url in self.names or fingerprint in self.fingerprints:
            return True
        return day is not None and any(first <= day <= last for first, last in self.periods)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A build's articles and settings: all that it takes to build its timelines again."""

    requests: tuple[TimelineRequest, ...]
    method: str = FUSION
    ranker: str = FUSION
    leads: int | None = None
    tagger: str = "builtin"
    models: ModelNames = field(default_factory=ModelNames)
    stories: int | Literal["all"] | None = None
    may_split: bool = False
    """Whether articles that were given no topic are sorted into stories, if they are several."""
    shards: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    """Those of the shards' topics that it reads."""
    is_dated: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of some articles that are built together, for a night that leaves them alone."""

    tallies: tuple[Tally, ...]
    absences: tuple[Absence, ...] = ()
    timelines: int = 0


@dataclass(frozen=True, kw_only=True)
class KeptTimeline:
    topic: str
    language: str
    folder: str
    """Its place in the output, such as "flood/en"."""
    timeline: str
    built: str = ""
    """The timeline as the pipeline made it, if exact edits have been applied to that since."""
    before: str = ""
    """The timeline that it is compared with."""
    events: str = ""
    history: History = field(default_factory=History)
    request: TimelineRequest | None = None
    plan: str = ""
    """Empty for one that was found in the output, whose articles the dossier lacks."""
    source: str = ""
    """The topic of its articles. Its own name may come from a query."""
    inputs: tuple[str, ...] = ()
    """The topics that its articles came with, before a query or a search for stories."""
    title: str = ""
    outcome: str = ""
    documents: str = ""
    """Digests of what it was made from, as are the next three."""
    edits: str = ""
    exact_edits: str = ""
    models: str = ""
    translated: tuple[str, ...] = ()
    """The languages that it had a translator for."""
    is_current: bool = False
    """Whether the last build that had inputs built it, or found nothing new for it."""
    is_deleted: bool = False
    """Whether the user deleted it from the output, and no build has wanted it since."""
    silent_since: dt.date | None = None
    """The day of its newest article, if it is stale."""

    @property
    def key(self) -> tuple[str, str]:
        return self.topic, self.language

    @property
    def as_built(self) -> str:
        return self.built or self.timeline


@dataclass(frozen=True, slots=True)
class KeptStories:
    listed: str
    members: str


@dataclass(kw_only=True)
class Manifest:
    format: int = DOSSIER_FORMAT
    id: str
    """Of its feeds."""
    nights: dict[str, dt.date] = field(default_factory=dict)
    """The latest that each {date} pattern has been read for."""
    shards: dict[str, ArticleShard] = field(default_factory=dict)
    deliveries: dict[str, Delivery] = field(default_factory=dict)
    forgotten: Forgotten = field(default_factory=Forgotten)
    plans: dict[str, Plan] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    timelines: list[KeptTimeline] = field(default_factory=list)
    retired: set[str] = field(default_factory=set)
    stories: KeptStories | None = None
    """As they were last found."""
    registry: KeptStories | None = None
    """Every story so far, and the last one that each article was in."""
