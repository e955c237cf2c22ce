"""Writing timelines."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.transforms import combiners

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.stories import Story, StoryList
from chronoglot.schemas.timeline_json import timeline_from_json
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.io.exports.changes import compare_timelines
from chronoglot.transforms.io.exports.files import render_timeline
from chronoglot.transforms.io.exports.folders import topic_folders
from chronoglot.transforms.io.exports.pages import render_index
from chronoglot.transforms.io.exports.table import timelines_table
from chronoglot.transforms.io.files import absolute, open_raw, write_bytes, write_table

_log = logging.getLogger("chronoglot")

TIMELINE_FILE = "timeline.json"
INDEX_FILE = "index.html"


@dataclass(eq=False)
class WriteTimeline(Stage):
    """Writes each `Timeline` to `folder`/<topic>/<language>/ in every format, and all as Parquet.

    `earlier` are folders of earlier results. The first that has a timeline shows what has changed.
    """

    folder: str | os.PathLike[str]
    earlier: Sequence[str] = ()
    stories: StoryList | None = None

    def expand(self, timelines: PCollection) -> PCollection:
        folder, earlier = absolute(self.folder), [absolute(each) for each in self.earlier]
        if self.stories:
            timelines |= beam.Map(_titled, {story.id: story for story in self.stories.stories})
        everything = timelines | combiners.ToList()
        _ = everything | map_each("write", _write_overview, folder, self.stories)
        names = beam.pvalue.AsSingleton(everything | beam.Map(_folder_names))
        return timelines | map_each("write", _write_timeline, names, folder, earlier)


def _titled(timeline: Timeline, stories: Mapping[str, Story]) -> Timeline:
    return replace(timeline, title=stories[timeline.topic].name_in(timeline.language))


def _folder_names(timelines: Sequence[Timeline]) -> dict[str, str]:
    return topic_folders({timeline.topic for timeline in timelines})


def _write_overview(timelines: Sequence[Timeline], folder: str, found: StoryList | None) -> None:
    write_table(f"{folder}/timelines/part-00000.parquet", timelines_table(timelines))
    if len(timelines) > 1 or found:
        write_bytes(
            f"{folder}/{INDEX_FILE}", render_index(timelines, _folder_names(timelines), found)
        )


def _write_timeline(
    timeline: Timeline, names: Mapping[str, str], folder: str, earlier: Sequence[str]
) -> str:
    place = f"{names[timeline.topic]}/{timeline.language}"
    changes = compare_timelines(_last_version(place, earlier), timeline) if earlier else None
    for name, content in render_timeline(timeline, changes).items():
        write_bytes(f"{folder}/{place}/{name}", content)
    return f"{folder}/{place}"


def _last_version(place: str, folders: Sequence[str]) -> Timeline | None:
    for path in filter(FileSystems.exists, (f"{each}/{place}/{TIMELINE_FILE}" for each in folders)):
        try:
            with open_raw(path) as file:
                return timeline_from_json(file.read())
        except InputError as error:
            _log.warning("%s cannot be compared with: %s", path, error)
    return None
