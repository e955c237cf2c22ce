"""A step's timelines. They are kept as soon as they are made, so that a rerun resumes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import apache_beam as beam

from chronoglot.model.runtime.revisions import revision
from chronoglot.pipelines.evaluation.collect import collect
from chronoglot.pipelines.evaluation.grid import Step
from chronoglot.pipelines.evaluation.survey import PublicationDay
from chronoglot.pipelines.jobs.corpus import Corpus
from chronoglot.pipelines.jobs.intake import take_in
from chronoglot.pipelines.methods import method_row
from chronoglot.pipelines.methods.build import BuildTimelines
from chronoglot.pipelines.methods.method import needs_embedder
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.models import TranslationPlan
from chronoglot.schemas.parquet import parquet_bytes
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection

_log = logging.getLogger("chronoglot")

KEPT = ".chronoglot/evaluation"


@dataclass(frozen=True, slots=True)
class Prediction:
    request: TimelineRequest
    timeline: Timeline


@dataclass(frozen=True)
class Predictor:
    job: Job
    corpus: Corpus
    days: Sequence[PublicationDay]
    models: Models
    leads: int | None

    def predict(self, step: Step, progress: str) -> str:
        """Gives the folder that holds the step's `Prediction`s."""
        label = f"{progress}: {step.method} into {step.target}"
        kept, name = self.job.output / f"{KEPT}/{self._resume_key(step)}", "predictions.parquet"

        def build(pipeline: beam.Pipeline) -> PCollection:
            made = BuildTimelines(step.requests, self.models, step.method, step.ranker, self.leads)
            return pipeline | self.corpus.read() | made | beam.Map(lambda pair: Prediction(*pair))

        if kept.exists(name):
            _log.info("%s was done by an earlier run", label)
        else:
            predictions = collect(self.job, step.name, label, build, Prediction)
            predictions.sort(key=lambda each: repr(each.request))
            kept.write(name, parquet_bytes(to_table(predictions, Prediction)))
        self.job.staged.write(f"predictions/{step.name}.parquet", kept.read(name))
        return kept.url

    def _resume_key(self, step: Step) -> str:
        """A digest of all that the timelines depend on, and of nothing else in the grid."""
        routes = self.models.translation.routes if method_row(step.method).translates else ()
        models = replace(
            self.models,
            embedder=self.models.embedder if needs_embedder(step.requests) else None,
            translation=TranslationPlan(tuple(r for r in routes if r.target == step.target)),
            store=None,
        )
        articles = sorted(day.digest for day in self.days)
        code = revision(take_in.__module__, BuildTimelines.__module__)
        return text_key(repr((articles, code, models, step.name, self.leads, step.requests)))
