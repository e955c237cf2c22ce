"""A timeline job's part in its output folder: what it keeps, retires and reports."""

import logging
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.site import TIMELINE_FILE, Site
from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.folders import topic_folders

_log = logging.getLogger("chronoglot")


def open_site(
    job: Job,
    requests: Sequence[TimelineRequest],
    retire: Collection[str],
    stories: StoryList | None,
) -> Site:
    """A topic is retired by its name, or by that of its folder."""
    files = set() if job.runner.is_dry_run else job.publication.earlier_files()
    places = {posixpath.dirname(name) for name in files if name.endswith(f"/{TIMELINE_FILE}")}
    folders = {*retire, *topic_folders(retire).values()}
    job.publication.retired = {place for place in places if posixpath.dirname(place) in folders}
    for name in retire:
        own = {name, topic_folders([name])[name]}
        if not any(posixpath.dirname(place) in own for place in places):
            _log.info("There is no timeline of %s to retire", name)
    return Site(
        stamp=job.stamp,
        output=job.output.url,
        places=tuple(sorted(places - job.publication.retired)),
        retired=frozenset(retire),
        requests=tuple(requests),
        stories=stories,
    )


def report_kept(job: Job, site: Site, built: Mapping[str, Timeline]) -> None:
    kept = job.publication.added_to = set(site.places) - built.keys()
    job.report |= {"not_rebuilt": sorted(kept), "retired": sorted(job.publication.retired)}
    if kept:
        _log.info("Timelines kept as they were: %s. --retire TOPIC removes one", len(kept))


def report_edits(job: Job, edits: Sequence[Edit], built: Mapping[str, Timeline]) -> None:
    """An edit for a timeline that was not rebuilt is not judged."""
    applied = {label for timeline in built.values() for label in timeline.edits}
    kept = [posixpath.split(place) for place in job.publication.added_to]
    unmatched = [
        edit
        for edit in edits
        if edit.label not in applied
        and not (
            not any(edit.is_for(each.topic, each.language) for each in built.values())
            and any(replace(edit, topic=_folder(edit.topic)).is_for(*each) for each in kept)
        )
    ]
    job.report["edits"] = {"applied": sorted(applied), "unmatched": unmatched}
    for edit in unmatched:
        named = ", ".join(
            str(each) for each in (edit.topic, edit.date, edit.original, edit.article_id) if each
        )
        job.warn(f"The edit {edit.label} matches no sentence or day of a timeline: {named}")


def _folder(topic: str) -> str:
    return topic and topic_folders([topic])[topic]
