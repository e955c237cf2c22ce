"""Writing timelines, and the site that holds them."""

import datetime as dt
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import apache_beam as beam
import msgspec

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.parquet import parquet_bytes
from chronoglot.schemas.site import HISTORY_FILE, PAGE_FILE, TIMELINE_FILE, History, Site, Stamp
from chronoglot.schemas.timeline_json import timeline_from_json
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage, with_all
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.exports.editions import Edition, next_history
from chronoglot.transforms.exports.files import render_edition
from chronoglot.transforms.exports.folders import topic_folders
from chronoglot.transforms.exports.index_and_feed import Card, front_files
from chronoglot.transforms.exports.pages import timeline_page
from chronoglot.transforms.exports.table import timelines_table

_log = logging.getLogger("chronoglot")

_TIMELINES_PER_PART = 200


@dataclass(eq=False)
class WriteTimeline(Stage):
    """Writes each timeline to `folder`/<topic>/<language>/ in every format, and all as Parquet.

    `earlier` are folders of earlier results. The first that has a timeline shows what has changed.
    The timelines of `site` that do not come in are carried over, and marked as not rebuilt.
    """

    takes, gives, follows = (Timeline,), str, "AssembleTimeline(requests) | beam.Values()"

    folder: str | os.PathLike[str]
    earlier: Sequence[str] = ()
    site: Site | None = None

    def expand(self, timelines: PCollection) -> PCollection:
        now = dt.datetime.now(dt.UTC).replace(microsecond=0)
        site = self.site or Site(stamp=Stamp(now, dt.date.today()))
        writer = _SiteFiles(Folder(absolute(self.folder)), list(map(absolute, self.earlier)), site)
        new = timelines | beam.Map(lambda each: ((each.topic, each.language), (each, "")))
        old = timelines.pipeline | beam.Create(site.places) | beam.FlatMap(_published, site.output)
        both = (
            (new, old) | beam.Flatten() | beam.Filter(lambda each: each[0][0] not in site.retired)
        )
        places = both | beam.MapTuple(lambda key, found: (*key, found[1]))
        layout = beam.pvalue.AsSingleton(places | "Layout" >> with_all(_Layout.of))
        written = (
            both
            | "Versions" >> beam.GroupByKey()
            | map_each("write", writer.write_timeline, layout)
        )
        _ = written | "Cards" >> beam.Map(lambda each: each[1]) | with_all(writer.write_front)
        _ = (
            written
            | "Rows" >> beam.Map(lambda each, layout: (layout.part(each[2]), each[2]), layout)
            | "Parts" >> beam.GroupByKey()
            | map_each("write", writer.write_part)
        )
        return written | "Folders" >> beam.Map(lambda each: each[0])


@dataclass(frozen=True)
class _Layout:
    folders: Mapping[str, str]
    languages: Mapping[str, tuple[str, ...]]
    parts: Mapping[str, int]

    @classmethod
    def of(cls, places: Sequence[tuple[str, str, str]]) -> "_Layout":
        """From each topic, language, and place if it has one already."""
        languages = defaultdict(set)
        for topic, language, _ in places:
            languages[topic].add(language)
        settled = {topic: place.rpartition("/")[0] for topic, _, place in sorted(places) if place}
        return cls(
            topic_folders(languages, settled),
            {topic: tuple(sorted(codes)) for topic, codes in languages.items()},
            {topic: n // _TIMELINES_PER_PART for n, topic in enumerate(sorted(languages))},
        )

    def part(self, timeline: Timeline) -> int:
        return self.parts[timeline.topic]


@dataclass(frozen=True)
class _SiteFiles:
    folder: Folder
    earlier: Sequence[str]
    site: Site

    def write_timeline(
        self, group: tuple[tuple[str, str], Iterable[tuple[Timeline, str]]], layout: _Layout
    ) -> tuple[str, Card, Timeline]:
        (topic, language), site = group[0], self.site
        timeline, old_place = min(group[1], key=lambda version: version[1])
        place, request = old_place or f"{layout.folders[topic]}/{language}", None
        last = _last_version(place, [site.output] * bool(site.output) + list(self.earlier))
        if old_place:
            history = last[1] if last else History()
        else:
            stories = {each.id: each for each in site.stories.stories} if site.stories else {}
            if topic in stories:
                timeline = replace(timeline, title=stories[topic].name_in(language))
            history = next_history(
                timeline, last, site.stamp, bool(self.earlier), bool(site.places)
            )
        for each in site.requests:
            request = each if each.covers(topic) and each.target == language else request
        edition = Edition(
            timeline=timeline,
            history=history,
            request=request,
            edits=site.requests[0].edits if site.requests else (),
            languages=layout.languages[topic],
            is_rebuilt=not old_place,
        )
        files = {PAGE_FILE: timeline_page(edition)} if old_place else render_edition(edition)
        for name, content in files.items():
            self.folder.write(f"{place}/{name}", content)
        return self.folder.path(place), Card.of(edition, place, site.stamp.night), timeline

    def write_front(self, cards: Sequence[Card]) -> None:
        for name, content in front_files(cards, self.site).items():
            self.folder.write(name, content)

    def write_part(self, part: tuple[int, Iterable[Timeline]]) -> None:
        content = parquet_bytes(timelines_table(part[1]))
        self.folder.write(f"timelines/part-{part[0]:05}.parquet", content)


def _published(place: str, output: str) -> Iterator[tuple[tuple[str, str], tuple[Timeline, str]]]:
    if last := _last_version(place, [output]):
        yield (last[0].topic, last[0].language), (last[0], place)


def _last_version(place: str, folders: Sequence[str]) -> tuple[Timeline, History] | None:
    for folder in (Folder(each) / place for each in dict.fromkeys(folders)):
        if folder.exists(TIMELINE_FILE):
            try:
                return timeline_from_json(folder.read(TIMELINE_FILE)), _history(folder)
            except InputError as error:
                _log.warning("%s cannot be read: %s", folder.path(TIMELINE_FILE), error)
    return None


def _history(folder: Folder) -> History:
    """Empty if there is none, or if it is damaged: only marks depend on it."""
    try:
        return msgspec.json.decode(folder.read(HISTORY_FILE), type=History)
    except FileNotFoundError:
        return History()
    except msgspec.MsgspecError as error:
        _log.warning("%s cannot be read: %s", folder.path(HISTORY_FILE), error)
        return History()
