"""A timeline as one run publishes it: with its history, its changes and its neighbours."""

import datetime as dt
import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from chronoglot.schemas.site import History, Revision, Stamp
from chronoglot.schemas.timelines import Entry, Timeline
from chronoglot.transforms.exports.changes import Changes, compare_timelines


@dataclass(frozen=True, kw_only=True)
class Edition:
    timeline: Timeline
    history: History = field(default_factory=History)
    languages: tuple[str, ...] = ()
    """Those in which the site has its topic. Empty for a page that stands alone."""
    is_rebuilt: bool = True
    silent_since: dt.date | None = None
    """The day of its newest article, if its topic is stale."""

    @functools.cached_property
    def changes(self) -> Changes:
        reasons = {day: each.reason for day, each in self.history.revisions.items()}
        return compare_timelines(self.history.before, self.timeline, reasons)


def first_history(timeline: Timeline, stamp: Stamp, joins: bool) -> History:
    """All its days are news only if it `joins` a site that readers already follow."""
    if not joins:
        return History(built=stamp)
    arrivals = {each.date: stamp.time for each in timeline.entries}
    return History(built=stamp, joined=stamp.night, arrivals=arrivals)


def next_history(
    timeline: Timeline, last: Timeline, history: History, stamp: Stamp, why: Callable[[Entry], str]
) -> History:
    """A second build of a night is compared with what the first was, so its marks stay."""
    is_again = history.before and history.built and history.built.night == stamp.night
    before, built = (history.before, history.before_built) if is_again else (last, history.built)
    known = {entry.date for entry in last.entries} - history.arrivals.keys()
    arrivals = {
        entry.date: history.arrivals.get(entry.date, stamp.time)
        for entry in timeline.entries
        if entry.date not in known
    }
    changes = compare_timelines(last, timeline)
    back = {entry.date for entry in changes.new}
    revisions = {day: each for day, each in history.revisions.items() if day not in back}
    revisions |= {now.date: Revision(stamp) for _, now in changes.changed}
    revisions |= {entry.date: Revision(stamp, why(entry)) for entry in changes.gone}
    return replace(
        history,
        built=stamp,
        before=before,
        before_built=built,
        arrivals=arrivals,
        revisions=revisions,
    )
