"""Writing timelines from a user's own pipeline."""

import datetime as dt
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.site import History, Site, Stamp
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage, with_all
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.files import render_edition
from chronoglot.transforms.exports.folders import topic_folders
from chronoglot.transforms.exports.index_and_feed import Card, front_files
from chronoglot.transforms.exports.table import TIMELINES_PER_PART, table_file

Layout = Mapping[str, tuple[str, tuple[str, ...], int]]
"""Each topic's folder, its languages, and the part of the table that it is in."""


@dataclass(eq=False)
class WriteTimeline(Stage):
    """Writes each timeline to `folder`/<topic>/<language>/ in every format, and all as Parquet."""

    takes, gives, follows = (Timeline,), str, "AssembleTimeline(requests) | beam.Values()"

    folder: str | os.PathLike[str]

    def expand(self, timelines: PCollection) -> PCollection:
        now = dt.datetime.now(dt.UTC).replace(microsecond=0)
        folder = Folder(absolute(self.folder))
        site = Site(stamp=Stamp(now, dt.date.today()), id=folder.url)
        names = timelines | beam.Map(lambda each: (each.topic, each.language))
        layout = beam.pvalue.AsSingleton(names | "Layout" >> with_all(_layout))
        written = timelines | map_each("write", _write_timeline, layout, folder, site)
        _ = written | "Front" >> with_all(_write_front, folder, site)
        _ = (
            timelines
            | "Rows" >> beam.Map(lambda each, layout: (layout[each.topic][2], each), layout)
            | beam.GroupByKey()
            | "Parts" >> beam.MapTuple(lambda part, some: folder.write(*table_file(part, some)))
        )
        return written | "Folders" >> beam.Map(lambda each: folder.path(each[0]))


def _layout(names: Iterable[tuple[str, str]]) -> Layout:
    languages = defaultdict(set)
    for topic, language in names:
        languages[topic].add(language)
    return {
        topic: (place, tuple(sorted(languages[topic])), number // TIMELINES_PER_PART)
        for number, (topic, place) in enumerate(topic_folders(languages).items())
    }


def _write_timeline(
    timeline: Timeline, layout: Layout, folder: Folder, site: Site
) -> tuple[str, Card]:
    home, languages, _ = layout[timeline.topic]
    place = f"{home}/{timeline.language}"
    edition = Edition(timeline=timeline, history=History(built=site.stamp), languages=languages)
    for name, content in render_edition(edition).items():
        folder.write(f"{place}/{name}", content)
    return place, Card.of(edition, place, site.stamp.night)


def _write_front(written: Sequence[tuple[str, Card]], folder: Folder, site: Site) -> None:
    for name, content in front_files((card for _, card in written), site).items():
        folder.write(name, content)
