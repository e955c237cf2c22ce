"""What an output folder remembers from night to night, and what a run tells its pages."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timelines import Timeline

HISTORY_FORMAT = 1
TIMELINE_FILE, HISTORY_FILE, PAGE_FILE = "timeline.json", "history.json", "timeline.html"
INDEX_FILE, FEED_FILE = "index.html", "feed.xml"


@dataclass(frozen=True, slots=True)
class Stamp:
    """When a timeline was built, and the night that the build stood for."""

    time: dt.datetime
    night: dt.date


@dataclass(frozen=True, kw_only=True)
class History:
    """history.json. It is published with its timeline, so a retry finds the two in step."""

    format: int = HISTORY_FORMAT
    built: Stamp | None = None
    compares: bool = False
    before: Timeline | None = None
    """What the timeline is compared with."""
    before_built: Stamp | None = None
    joined: dt.date | None = None
    """The night on which it joined a site that was already there."""
    arrivals: Mapping[dt.date, dt.datetime] = field(default_factory=dict)
    """When each day that was not in the first build came in."""


@dataclass(frozen=True, kw_only=True)
class Site:
    """A run's part in its output folder."""

    stamp: Stamp
    output: str = ""
    places: tuple[str, ...] = ()
    """The folders in `output` that hold a timeline, such as "flood/en"."""
    retired: frozenset[str] = frozenset()
    requests: tuple[TimelineRequest, ...] = ()
    stories: StoryList | None = None
