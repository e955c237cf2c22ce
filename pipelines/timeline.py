"""The timeline job."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import apache_beam as beam

from chronoglot.model.embedding import DEFAULT_EMBEDDER, resolve_embedder
from chronoglot.model.runtime import resolve_device
from chronoglot.model.translation import plan_translation, stray_languages
from chronoglot.pipelines.intake import Corpus, Intake, take_in
from chronoglot.pipelines.job import Job, start_job
from chronoglot.pipelines.launch import announce, checkpoint_for, choose_models, warn_of_tagger
from chronoglot.pipelines.locations import Folder
from chronoglot.pipelines.methods import method_row, ranker_for, summarizer_for
from chronoglot.pipelines.methods.method import needs_embedder
from chronoglot.pipelines.stores import keep_latest
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.exports import timeline_from_json
from chronoglot.schemas.exports.facts import warned_lines
from chronoglot.schemas.settings import FUSION, GENERATIVE, Models, TimelineRequest
from chronoglot.schemas.stores import LATEST
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.assembling import AssembleTimeline
from chronoglot.transforms.excerpts import KeepLeads
from chronoglot.transforms.generation import NEEDS_CHECKPOINT
from chronoglot.transforms.stage import PCollection, Stage
from chronoglot.transforms.writing import TIMELINE_FILE, WriteTimeline


@dataclass(eq=False)
class BuildTimelines(Stage):
    """Tagged `Document`s in, (request, `Timeline`) for each request and topic out."""

    requests: Sequence[TimelineRequest]
    models: Models
    method: str = FUSION
    ranker: str | None = None
    leads: int | None = None
    """If set, only this many of an article's first sentences are used, and those with a date."""

    def __post_init__(self) -> None:
        if not self.requests:
            raise InputError("BuildTimelines needs at least one TimelineRequest.")
        self.ranker = ranker_for(self.method, self.ranker)
        for request in self.requests:
            summarizer_for(self.method, request.summarizer)

    def expand(self, documents: PCollection) -> PCollection:
        requests = list(dict.fromkeys(self.requests))
        method = method_row(self.method).load()(requests, self.models, str(self.ranker))
        if self.leads:
            documents |= KeepLeads(self.leads)
        documents = method.prepare(documents)
        return (documents, documents | method) | AssembleTimeline(requests)


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    """The models as the user named them."""

    translator: str = "auto"
    embedder: str | None = None
    device: str = "auto"
    checkpoint: str | None = None
    accelerator: str = ""

    def check(self, requests: Sequence[TimelineRequest]) -> None:
        """Refuse, before any article is read, what cannot work whatever they hold."""
        if not requests:
            raise InputError("--target names no language. Use a code such as en.")
        plan_translation(self.translator, [])
        if self.embedder:
            resolve_embedder(self.embedder)
        generates = [request.summarizer == GENERATIVE for request in requests]
        if self.checkpoint and not all(generates):
            raise InputError("--checkpoint goes with --summarizer cgs, and with no other.")
        if self.checkpoint:
            checkpoint_for(self.checkpoint, [request.target for request in requests])
        elif any(generates):
            raise InputError(NEEDS_CHECKPOINT)
        if not self.accelerator:
            resolve_device(self.device)

    def settle(
        self,
        job: Job,
        intake: Intake,
        corpus: Corpus,
        requests: Sequence[TimelineRequest],
        methods: Sequence[str],
    ) -> Models:
        translates = any(method_row(method).translates for method in methods)
        embeds = needs_embedder(requests)
        languages, targets = corpus.census.languages(), {request.target for request in requests}
        retags = any(method_row(method).tags_translations for method in methods)
        tagger = intake.tagger or "builtin"
        warn_of_tagger(job, tagger, [*languages, *(targets if retags else ())])
        with job.step("models", "Getting the models ready"):
            models = choose_models(
                languages if translates else [],
                targets,
                translator=self.translator,
                embedder=self.embedder or DEFAULT_EMBEDDER if embeds else None,
                device=self.device,
                tagger=tagger,
                checkpoint=self.checkpoint,
                accelerator=self.accelerator,
                store=intake.store,
                strays=stray_languages(languages),
            )
            announce(job, models)
        return models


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
            corpus = take_in(job, self.intake, abridged=self.method == FUSION and not self.leads)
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
