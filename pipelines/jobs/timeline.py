"""The timeline job."""

import datetime as dt
import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import apache_beam as beam

from chronoglot.pipelines.jobs.corpus import Corpus
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.jobs.site import open_site, report_edits, report_kept
from chronoglot.pipelines.jobs.stories import (
    as_one_pile,
    focus_on_queries,
    sort_into_stories,
    warn_of_several_stories,
)
from chronoglot.pipelines.methods import ranker_for
from chronoglot.pipelines.methods.build import BuildTimelines
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.cache_rows import LATEST
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.settings import FUSION, TimelineRequest
from chronoglot.schemas.site import HISTORY_FILE, TIMELINE_FILE
from chronoglot.schemas.stories import StoryList
from chronoglot.schemas.timeline_json import timeline_from_json
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.facts import warned_lines
from chronoglot.transforms.readers.edits_file import for_targets, read_edits
from chronoglot.transforms.timeline.write_timeline import WriteTimeline


@dataclass(frozen=True, kw_only=True)
class TimelineJob:
    intake: Intake
    requests: Sequence[TimelineRequest]
    output: str | os.PathLike[str]
    method: str = FUSION
    ranker: str | None = None
    leads: int | None = None
    models: ModelChoice = field(default_factory=ModelChoice)
    beam_flags: Sequence[str] = ()
    stories: int | Literal["all"] | None = None
    night: dt.date | None = None
    edits: str | os.PathLike[str] | None = None
    retire: Sequence[str] = ()

    def run(self) -> dict[str, Timeline]:
        """Build and publish the timelines, and give each under its folder in the output."""
        ranker = ranker_for(self.method, self.ranker)
        self.models.check(self.requests)
        edits = read_edits(self.edits) if self.edits else ()
        own = for_targets(edits, {request.target for request in self.requests})
        requests = [replace(request, edits=own) for request in self.requests]
        with start_job("timeline", self.output, self.beam_flags, self.night) as job:
            job.report["settings"] |= {
                "method": self.method,
                "ranker": ranker,
                "leads": self.leads,
                "requests": self.requests,
                "stories": self.stories,
                "edits": self.edits and absolute(self.edits),
            }
            corpus, stories = self._sorted_corpus(job)
            models = self.models.for_timelines(
                job, self.intake, corpus, self.requests, [self.method]
            )
            build = BuildTimelines(requests, models, self.method, ranker, self.leads)
            latest = Folder(models.store) / LATEST if models.store else None
            site = open_site(job, requests, self.retire, stories)
            write = WriteTimeline(
                job.staged.url, [job.output.url, latest.url] if latest else [], site
            )
            job.run(
                "timeline",
                "Choosing days and sentences",
                lambda pipeline: pipeline | corpus.read() | build | beam.Values() | write,
            )
            if job.runner.is_dry_run:
                return {}
            names = [name for name in job.staged.files() if name.endswith(f"/{TIMELINE_FILE}")]
            timelines = {
                posixpath.dirname(n): timeline_from_json(job.staged.read(n)) for n in names
            }
            self._review(job, timelines)
            report_kept(job, site, timelines)
            report_edits(job, own, timelines)
            if latest:
                job.keep_when_published(
                    latest, [*names, *(f"{n}/{HISTORY_FILE}" for n in timelines)]
                )
        return timelines

    def _sorted_corpus(self, job: Job) -> tuple[Corpus, StoryList | None]:
        if self.stories and any(request.topic for request in self.requests):
            raise InputError("--stories finds the topics itself, so the file may name none.")
        has_query = any(request.query for request in self.requests)
        corpus = take_in(
            job,
            as_one_pile(self.intake) if self.stories else self.intake,
            excerpts=self.method == FUSION and not (has_query or self.stories or self.leads),
        )
        if not (has_query or self.stories):
            warn_of_several_stories(job, corpus)
            return corpus, None
        models, stories = self.models.embedder_alone(job, self.intake), None
        if has_query:
            corpus, absences = focus_on_queries(job, corpus, self.requests, models)
            if absences and not any(
                r.covers(t) for r in self.requests for t in corpus.statistics.topics
            ):
                raise InputError(" ".join(dict.fromkeys(map(str, absences))))
            for each in absences:
                job.warn(f"{each.topic} has no timeline. {each}")
        if self.stories:
            most = None if self.stories == "all" else int(self.stories)
            corpus, stories = sort_into_stories(job, corpus, models, most)
            if stories and not stories.stories:
                raise InputError(f"No two of the {stories.unsorted:,} articles tell one story.")
        return corpus, stories

    def _review(self, job: Job, timelines: dict[str, Timeline]) -> None:
        job.report["timelines"] = [
            {
                "topic": timeline.topic,
                "language": timeline.language,
                "folder": name,
                "entries": len(timeline.entries),
                "lines": sum(len(entry.sentences) for entry in timeline.entries),
                "warned": warned_lines(timeline),
            }
            for name, timeline in timelines.items()
        ]
        job.report["warned"] = sum(map(warned_lines, timelines.values()))
        empty = [timeline for timeline in timelines.values() if not timeline.entries]
        if len(empty) == len(timelines) and (empty or not job.publication.retired):
            raise InputError(f"No day could be chosen. {self._why_empty(empty)}")
        for timeline in empty:
            job.warn(f"{timeline.topic} has no entry in {timeline.language}.")
        named = {request.topic for request in self.requests if request.topic}
        named -= {request.topic for request in self.requests if request.query}
        for topic in sorted(named - {timeline.topic for timeline in timelines.values()}):
            job.warn(f"No article belongs to the topic {topic}, so it has no timeline.")
        for timeline in timelines.values():
            if timeline.entries and not any(entry.sentences for entry in timeline.entries):
                job.warn(f"{timeline.topic} has days, but no sentence in {timeline.language}.")

    def _why_empty(self, empty: list[Timeline]) -> str:
        days = [each.date for timeline in empty for each in timeline.coverage]
        if not days and any(request.query for request in self.requests):
            return "No article is about the query. Try other words, or leave --query out."
        if not days:
            return "No article belongs to the topics that were asked for."
        if self.method == "single":
            return "--method single reads only the articles in the target language."
        if self.method == FUSION and self.ranker not in (None, FUSION):
            return f"No sentence is about the days that --ranker {self.ranker} chose."
        return (
            f"The articles run from {min(days)} to {max(days)}; check --start, --end and --query."
        )
