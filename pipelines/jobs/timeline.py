"""The timeline job."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import apache_beam as beam

from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.methods import ranker_for
from chronoglot.pipelines.methods.build import BuildTimelines
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.locations import Folder
from chronoglot.pipelines.runtime.store import keep_latest
from chronoglot.schemas.cache_rows import LATEST
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import FUSION, TimelineRequest
from chronoglot.schemas.timeline_json import timeline_from_json
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.io.exports.facts import warned_lines
from chronoglot.transforms.io.timelines import TIMELINE_FILE, WriteTimeline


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

    def run(self) -> dict[str, Timeline]:
        """Build and publish the timelines, and give each under its folder in the output."""
        ranker = ranker_for(self.method, self.ranker)
        self.models.check(self.requests)
        with start_job("timeline", self.output, self.beam_flags) as job:
            job.report["settings"] |= {
                "method": self.method,
                "ranker": ranker,
                "leads": self.leads,
                "requests": self.requests,
            }
            corpus = take_in(job, self.intake)
            models = self.models.settle(job, self.intake, corpus, self.requests, [self.method])
            build = BuildTimelines(self.requests, models, self.method, ranker, self.leads)
            latest = Folder(models.store) / LATEST if models.store else None
            write = WriteTimeline(job.staged.url, [job.output.url, latest.url] if latest else [])
            job.run(
                "timeline",
                "Choosing days and sentences",
                lambda pipeline: pipeline | corpus.read() | build | beam.Values() | write,
            )
            if job.runner.is_dry_run:
                return {}
            names = [name for name in job.staged.files() if name.endswith(f"/{TIMELINE_FILE}")]
            files = {name: job.staged.read(name) for name in names}
            timelines = {os.path.dirname(n): timeline_from_json(each) for n, each in files.items()}
            self._review(job, timelines)
        if latest:
            keep_latest(latest, files)
        return timelines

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
        if len(empty) == len(timelines):
            raise InputError(f"No day could be chosen. {self._why_empty(empty)}")
        for timeline in empty:
            job.warn(f"{timeline.topic} has no entry in {timeline.language}.")
        named = {request.topic for request in self.requests if request.topic}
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
