"""Stories, and the little of each article that it takes to find them."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

STORIES_FORMAT = 1
STORIES_FILE = "stories.json"
STORIES_PAGE = "stories.html"
MEMBERS_FILE = "stories/part-00000.parquet"


@dataclass(frozen=True, slots=True)
class Sketch:
    """An article without its text."""

    day: int
    """The ordinal of its day, or 0."""
    digest: str
    article_id: str
    language: str
    opening: str
    """About a line: its headline, and the start of its lead."""
    features: bytes
    """Hashed names and terms, as uint32."""
    counts: bytes
    in_headline: int = 0
    """How many of the features, from the first, stand in its headline."""

    def order(self) -> tuple[int, str, str]:
        return self.day, self.digest, self.article_id


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """The articles that belong on one timeline."""

    id: str
    name: str
    terms: tuple[str, ...]
    first_day: dt.date | None
    last_day: dt.date | None
    articles: Mapping[str, int]
    """How many, by language."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Its name in each language that covers it well."""
    split_from: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    """The ids of earlier stories that it has taken in."""

    @property
    def size(self) -> int:
        return sum(self.articles.values())

    def name_in(self, language: str) -> str:
        return self.names.get(language, self.name)


@dataclass(frozen=True, slots=True, kw_only=True)
class StoryList:
    """What stories.json holds. The largest story comes first."""

    format: int = STORIES_FORMAT
    night: dt.date
    unsorted: int
    """How many articles belong to no story."""
    stories: tuple[Story, ...]


@dataclass(frozen=True, slots=True)
class Member:
    article_id: str
    story: str
    """Empty if it belongs to none."""


@dataclass(frozen=True, slots=True)
class Absence:
    """A query that no article is about."""

    topic: str
    query: str
    nearest: tuple[str, ...]
    """The names of the stories that come closest."""

    def __str__(self) -> str:
        nearest = f" The nearest stories are: {'; '.join(self.nearest)}." * bool(self.nearest)
        return f'No story is about "{self.query}".{nearest}'
