"""The evaluate job: every method and summarizer of a grid on every reference timeline."""

import datetime as dt
import logging
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import apache_beam as beam
from apache_beam.transforms.combiners import ToList

from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.model.runtime.revisions import revision
from chronoglot.pipelines.evaluation.charts import check_charts
from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.evaluation.report import Published, write_report
from chronoglot.pipelines.evaluation.report_tables import as_text
from chronoglot.pipelines.jobs.corpus import Corpus
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.methods import method_row, ranker_for, summarizer_for
from chronoglot.pipelines.methods.build import BuildTimelines
from chronoglot.pipelines.methods.method import needs_embedder
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.models import TranslationPlan
from chronoglot.schemas.parquet import parquet_bytes, read_table
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.scores import Result, dated_summaries
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.timelines import Timeline

_log = logging.getLogger("chronoglot")

_MEASURES = ("rouge1", "rouge2")
_KEPT = ".chronoglot/evaluation"


@dataclass(frozen=True, slots=True)
class Prediction:
    request: TimelineRequest
    timeline: Timeline


@dataclass(frozen=True)
class _Step:
    """One pipeline of the grid. Its summarizers share the tagging, ranking and embedding."""

    method: str
    ranker: str
    target: str
    leads: int | None
    cells: tuple[tuple[Task, TimelineRequest], ...]

    @property
    def name(self) -> str:
        return f"{self.method}-{self.ranker}-{self.target}"

    @property
    def requests(self) -> list[TimelineRequest]:
        return [request for _, request in self.cells]

    def key(self, models: Models, recipe: str) -> str:
        """A digest of all that the timelines depend on, and of nothing else in the grid."""
        routes = models.translation.routes if method_row(self.method).translates else ()
        used = replace(
            models,
            embedder=models.embedder if needs_embedder(self.requests) else None,
            translation=TranslationPlan(tuple(r for r in routes if r.target == self.target)),
            store=None,
        )
        return text_key(repr((recipe, used, self.name, self.leads, self.requests)))


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Empty `summarizers` means all that suit each method, and empty `rankers` its default."""

    tasks: Sequence[Task]
    output: str | os.PathLike[str]
    methods: Sequence[str]
    summarizers: Sequence[str] = ()
    rankers: Sequence[str] = ()
    leads: int | None = None
    rouge: str = "classic"
    tagger: str = "builtin"
    store: str | None = None
    max_rejected: float = 1.0
    models: ModelChoice = field(default_factory=ModelChoice)
    beam_flags: Sequence[str] = ()

    def run(self) -> list[Result]:
        check_charts()
        steps, intake = list(self._steps()), self._intake()
        requests = [request for step in steps for request in step.requests]
        self.models.check(requests)
        with start_job("evaluate", self.output, self.beam_flags) as job:
            job.report["settings"] |= {
                "steps": [step.name for step in steps],
                "rouge": self.rouge,
                "leads": self.leads,
            }
            corpus = take_in(job, intake)
            models = self.models.for_timelines(job, intake, corpus, requests, self.methods)
            if job.runner.is_dry_run:
                return []
            published, recipe = _survey(corpus)
            results: list[Result] = []
            for number, step in enumerate(steps, start=1):
                label = f"Step {number} of {len(steps)}: {step.method} into {step.target}"
                timelines = _predict(job, corpus, models, step, recipe, label)
                with job.step("score", f"Scoring step {number}"):
                    results += self._score(step, timelines, published)
            _stage_report(job, results, self.tasks, published, self._notes(models, corpus))
        return results

    def _notes(self, models: Models, corpus: Corpus) -> list[str]:
        """What a reader of the report must know to compare its figures with others."""
        translators = ", ".join(sorted({route.label for route in models.translation.routes}))
        notes = [
            f"Date tagger: {models.tagger}. Translators: {translators or 'none'}. "
            f"Embedder: {models.embedder.name if models.embedder else 'none'}.",
            *(each.advice for each in models.translation.missing),
        ]
        if self.leads:
            notes.append(f"Only each article's first {self.leads} and dated sentences were used.")
        unread = {task.target for task in self.tasks}.difference(corpus.statistics.languages())
        notes += [
            f"No article is in {code}, so its timelines are all translated."
            for code in sorted(unread)
        ]
        return list(map(as_text, notes))

    def _intake(self) -> Intake:
        targets = {task.target for task in self.tasks}
        return Intake(
            topic_paths={task.topic: task.inputs for task in self.tasks},
            options=ReadOptions(language=min(targets) * (len(targets) == 1), require_date=True),
            tagger=self.tagger,
            store=self.store or f"{absolute(self.output)}/{_KEPT}/store",
            max_rejected=self.max_rejected,
        )

    def _steps(self) -> Iterator[_Step]:
        rows = {method: method_row(method) for method in self.methods}
        for name in self.summarizers:
            if not any(name in row.summarizers for row in rows.values()):
                summarizer_for(self.methods[0], name)
        for name in self.rankers:
            if not any(name in row.rankers for row in rows.values()):
                ranker_for(self.methods[0], name)
        for method, row in rows.items():
            summarizers = [s for s in self.summarizers or row.usual if s in row.summarizers]
            rankers = [r for r in self.rankers or row.rankers[:1] if r in row.rankers]
            if not summarizers or not rankers:
                raise InputError(f"None of the summarizers or rankers given suits {method}")
            for target in sorted({task.target for task in self.tasks}):
                tasks = [task for task in self.tasks if task.target == target]
                cells = tuple(
                    (task, request_for(task, name)) for task in tasks for name in summarizers
                )
                yield from (_Step(method, ranker, target, self.leads, cells) for ranker in rankers)

    def _score(
        self, step: _Step, timelines: dict[TimelineRequest, Timeline], published: Published
    ) -> Iterator[Result]:
        for task, request in step.cells:
            predicted = dated_summaries(timelines[request]) if request in timelines else {}
            days = {code: set(each) for code, each in published.get(task.topic, {}).items()}
            scores = score_timeline(
                predicted, [task.reference], task.target, self.rouge, days, measures=_MEASURES
            )
            yield Result(
                topic=task.topic,
                reference=task.name,
                target=task.target,
                method=step.method,
                summarizer=request.summarizer,
                ranker=step.ranker,
                scores=scores,
            )


def request_for(task: Task, summarizer: str) -> TimelineRequest:
    """The protocol: all that a system learns of the reference."""
    return TimelineRequest(
        target=task.target,
        topic=task.topic,
        dates=task.dates,
        sentences=task.sentences,
        more=0,
        start=task.start,
        end=task.end,
        query=task.query,
        summarizer=summarizer,
    )


def _survey(corpus: Corpus) -> tuple[Published, str]:
    """Sentences by topic, language and day, and a digest of the articles and of this code."""
    published: dict[str, dict[str, Counter[dt.date]]] = defaultdict(lambda: defaultdict(Counter))
    parts = []
    for path in corpus.paths:
        for each in from_table(read_table(path), Document, path):
            parts.append(f"{each.topic} {each.id} {each.url} {each.digest}")
            if each.published:
                published[each.topic][each.language][each.published] += len(each.sentences)
    return published, text_key("\n".join([*sorted(parts), revision(BuildTimelines.__module__)]))


def _predict(
    job: Job, corpus: Corpus, models: Models, step: _Step, recipe: str, label: str
) -> dict[TimelineRequest, Timeline]:
    """A step's timelines. They are kept as soon as they are made, so that a rerun resumes."""
    kept = f"{_KEPT}/{step.key(models, recipe)}.parquet"
    path = job.output.path(kept)
    if job.output.exists(kept):
        _log.info("%s was done by an earlier run", label)
    else:
        build = BuildTimelines(step.requests, models, step.method, step.ranker, step.leads)
        keep = ToList() | beam.Map(_keep, path)
        job.run(step.name, label, lambda pipeline: pipeline | corpus.read() | build | keep)
    job.staged.write(f"predictions/{step.name}.parquet", job.output.read(kept))
    return {each.request: each.timeline for each in from_table(read_table(path), Prediction, path)}


def _keep(pairs: list[tuple[TimelineRequest, Timeline]], path: str) -> None:
    ordered = sorted(pairs, key=lambda pair: repr(pair[0]))
    Folder(path).write(
        "", parquet_bytes(to_table([Prediction(*pair) for pair in ordered], Prediction))
    )


def _stage_report(
    job: Job, results: list[Result], tasks: Sequence[Task], published: Published, notes: list[str]
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        data_set = os.path.basename(os.path.commonpath(job.report["settings"]["inputs"]))
        write_report(results, tasks, published, folder, notes, data_set)
        for path in Path(folder).iterdir():
            job.staged.write(path.name, path.read_bytes())
