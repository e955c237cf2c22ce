"""A topic's new timeline takes the place of its last one."""

import datetime as dt
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.events.exact_edits import with_exact_edits
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.site import exact_digest_of, own_edits
from chronoglot.pipelines.dossier.window import Window
from chronoglot.schemas.dossier import KeptTimeline
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.site import Stamp
from chronoglot.schemas.timelines import Entry, Timeline
from chronoglot.transforms.exports.editions import first_history, next_history


@dataclass(frozen=True)
class Succession:
    dossier: Dossier
    stamp: Stamp
    joins: bool
    """Whether the site had timelines before this build."""
    window: Window | None = None
    """That of the build's {date} inputs, if it has any."""
    has_edits: bool = False
    may_lose: bool = False

    def next_record(
        self, last: KeptTimeline | None, record: KeptTimeline, edits: Edits
    ) -> KeptTimeline:
        """`record`, whose timeline is as the pipeline made it, with its exact edits and history."""
        record = self._edited(record, edits)
        dossier, timeline = self.dossier, self.dossier.timeline(record.timeline)
        if last is None:
            history = first_history(timeline, self.stamp, self.joins)
            return replace(record, history=replace(history, has_dossier=dossier.is_lasting))
        earlier = dossier.timeline(last.timeline)
        why = functools.partial(self._why_gone, earlier, timeline, record, edits)
        if not last.plan and not self.may_lose:
            self._refuse_losses(last, record, why)
        compared = dossier.timeline(last.before) if last.before else None
        history = replace(last.history, before=compared, has_dossier=dossier.is_lasting)
        history = next_history(timeline, earlier, history, self.stamp, why)
        before = last.timeline if history.before is earlier else last.before
        return replace(record, before=before, history=replace(history, before=None))

    def follow_exact_edits(self, edits: Sequence[Edit]) -> None:
        """Brings each timeline up to date with them. It is compared with what it was before."""
        for last in self.dossier.manifest.timelines:
            own = own_edits(last, edits, self.dossier)
            if exact_digest_of(own) != last.exact_edits:
                night = last.history.built.night if last.history.built else self.stamp.night
                between_builds = replace(self, stamp=Stamp(self.stamp.time, night), may_lose=True)
                record = between_builds.next_record(
                    last, replace(last, timeline=last.as_built), own
                )
                history = replace(record.history, before_built=last.history.before_built)
                self.dossier.update(replace(record, before=last.before, history=history))

    def _edited(self, record: KeptTimeline, edits: Edits) -> KeptTimeline:
        if not edits.exact.each:
            return replace(record, built="", exact_edits="")
        timeline = with_exact_edits(self.dossier.timeline(record.timeline), edits)
        name, digest = self.dossier.put_timeline(timeline), exact_digest_of(edits)
        return replace(record, timeline=name, built=record.timeline, exact_edits=digest)

    def _refuse_losses(
        self, last: KeptTimeline, record: KeptTimeline, why: Callable[[Entry], str]
    ) -> None:
        """The dossier lacks the articles and edits that `last` was made from."""
        earlier, timeline = (self.dossier.timeline(each.timeline) for each in (last, record))
        days = {each.date for each in timeline.entries}
        gone = [each for each in earlier.entries if each.date not in days]
        has_left = self._has_left_the_window
        wanted = [each for each in gone if not record.request or record.request.admits(each.date)]
        if lost := [each for each in wanted if why(each) != "dropped" and has_left(each, timeline)]:
            first = min(day for each in lost for day in _published(each))
            span = (self.window.last - first).days + 1 if self.window else 0
            raise InputError(
                f"{last.folder} would lose {len(lost)} of its {len(earlier.entries)} days, because "
                "their articles have left the window and no dossier has them. Nothing was "
                "published. Name the dossier that has them with --dossier, give a --days that "
                f"spans the story{f' ({span} or more)' * (span > 0)}, or add --afresh to publish "
                "without them."
            )
        if earlier.edits and last.history.has_dossier and not self.has_edits:
            raise InputError(
                f"{last.folder} was built with edits, but its dossier is gone. Nothing was "
                "published. Name the dossier with --dossier, give the edits again with --edits, "
                "or add --afresh to publish without them."
            )

    def _has_left_the_window(self, entry: Entry, timeline: Timeline) -> bool:
        if not (window := self.window):
            return False
        held = {each.date for each in timeline.coverage}
        outside = (day for day in _published(entry) if not window.first <= day <= window.last)
        return any(day not in held for day in outside)

    def _why_gone(
        self, before: Timeline, now: Timeline, record: KeptTimeline, edits: Edits, entry: Entry
    ) -> str:
        lines = [each for each in entry.sentences if each.article_id]
        dropped = [edits.withholds(each.original, each.article_id, entry.date) for each in lines]
        if entry.pinned or entry.date in edits.dropped_days or (lines and all(dropped)):
            return "dropped"
        if record.request and not record.request.admits(entry.date):
            return "outside"
        told = {each.original for other in now.entries for each in other.sentences}
        if any(each.original in told for each in lines):
            return "moved"
        if any(each.date == entry.date for each in self.dossier.timeline(record.as_built).entries):
            return "dropped"
        if self._has_left_the_window(entry, now):
            return "outside"
        had, has = ({(c.date, c.language): c.articles for c in t.coverage} for t in (before, now))
        sources = {(each.published or entry.date, each.language) for each in lines}
        is_short = any(has.get(each, 0) < had.get(each, 0) for each in sources)
        is_spare = any(each.date == entry.date for each in now.spares)
        if is_short and not is_spare and not self._holds(record, {e.article_id for e in lines}):
            return "withdrawn"
        return "outranked"

    def _holds(self, record: KeptTimeline, ids: Collection[str]) -> bool:
        shards = self.dossier.manifest.plans[record.plan].shards
        held = {each.id for name in shards for each in self.dossier.shard(name).headers()}
        return held.issuperset(ids)


def _published(entry: Entry) -> list[dt.date]:
    return [each.published for each in entry.sentences if each.published]
