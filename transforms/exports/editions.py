"""A timeline as one run publishes it: with its history, its changes and its neighbours."""

import functools
from dataclasses import dataclass, field, replace

from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.site import History, Stamp
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.changes import Changes, compare_timelines


@dataclass(frozen=True, kw_only=True)
class Edition:
    timeline: Timeline
    history: History = field(default_factory=History)
    request: TimelineRequest | None = None
    edits: tuple[Edit, ...] = ()
    """The whole file, with those of other timelines."""
    languages: tuple[str, ...] = ()
    """Those in which the site has its topic. Empty for a page that stands alone."""
    is_rebuilt: bool = True

    @functools.cached_property
    def changes(self) -> Changes | None:
        if not self.history.compares:
            return None
        return compare_timelines(self.history.before, self.timeline, self.request)


def next_history(
    timeline: Timeline,
    last: tuple[Timeline, History] | None,
    stamp: Stamp,
    compares: bool,
    joins: bool,
) -> History:
    """A second build of a night is compared with what the first was, so its marks stay."""
    if last is None:
        arrivals = (
            dict.fromkeys((each.date for each in timeline.entries), stamp.time) if joins else {}
        )
        return History(
            built=stamp, compares=compares, joined=stamp.night if joins else None, arrivals=arrivals
        )
    earlier, history = last
    known = {entry.date for entry in earlier.entries} - history.arrivals.keys()
    arrivals = {
        entry.date: history.arrivals.get(entry.date, stamp.time)
        for entry in timeline.entries
        if entry.date not in known
    }
    is_again = history.before and history.built and history.built.night == stamp.night
    before, built = (history.before, history.before_built) if is_again else (earlier, history.built)
    return History(
        built=stamp,
        compares=compares,
        before=replace(before, spares=()) if compares and before else None,
        before_built=built if compares else None,
        joined=history.joined,
        arrivals=arrivals,
    )
