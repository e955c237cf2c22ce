"""What an output folder remembers from night to night, and what its pages are told."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timelines import Timeline

HISTORY_FORMAT = 1
TIMELINE_FILE, HISTORY_FILE, PAGE_FILE = "timeline.json", "history.json", "timeline.html"
CHANGES_FILE, INDEX_FILE, FEED_FILE = "changes.json", "index.html", "feed.xml"
WORD_FILE = "timeline.docx"


@dataclass(frozen=True, slots=True)
class Stamp:
    """When a timeline was built, and the night that the build stood for."""

    time: dt.datetime
    night: dt.date


@dataclass(frozen=True, slots=True)
class Revision:
    """The last time that a day's lines changed, or that it went."""

    stamp: Stamp
    reason: str = ""
    """Why it went. Empty if it is still there."""


@dataclass(frozen=True, kw_only=True)
class History:
    """history.json. It is published with its timeline, so a retry finds the two in step."""

    format: int = HISTORY_FORMAT
    built: Stamp | None = None
    before: Timeline | None = None
    """What the timeline is compared with."""
    before_built: Stamp | None = None
    joined: dt.date | None = None
    """The night on which it joined a site that was already there."""
    arrivals: Mapping[dt.date, dt.datetime] = field(default_factory=dict)
    """When each day that was not in the first build came in."""
    revisions: Mapping[dt.date, Revision] = field(default_factory=dict)
    has_dossier: bool = False


@dataclass(frozen=True, kw_only=True)
class Site:
    """What a site's front page and feeds say, besides its timelines."""

    stamp: Stamp
    id: str = ""
    stories: StoryList | None = None
