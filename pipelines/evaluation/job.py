"""The evaluate job: survey the articles, make each step's timelines, score them and report."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.evaluation.grid import Step
from chronoglot.pipelines.evaluation.outside_systems import OutsideSystems
from chronoglot.pipelines.evaluation.predictions import Predictor
from chronoglot.pipelines.evaluation.report import write_report
from chronoglot.pipelines.evaluation.scoring import score_cells
from chronoglot.pipelines.evaluation.survey import survey
from chronoglot.pipelines.jobs.corpus import Corpus
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import start_job
from chronoglot.schemas.scores import Result
from chronoglot.schemas.settings import Models


@dataclass(frozen=True)
class Evaluation:
    tasks: Sequence[Task]
    steps: Sequence[Step]
    systems: OutsideSystems
    intake: Intake
    models: ModelChoice
    leads: int | None
    rouge: str

    def run(self, output: str, beam_flags: Sequence[str]) -> list[Result]:
        """A dry run gives no results."""
        requests = [request for step in self.steps for request in step.requests]
        if requests:
            self.models.check(requests)
        with start_job("evaluate", output, beam_flags) as job:
            names = [step.name for step in self.steps]
            job.report["settings"] |= {"steps": names, "rouge": self.rouge, "leads": self.leads}
            job.report["settings"]["systems"] = list(self.systems)
            corpus = take_in(job, self.intake)
            methods = [step.method for step in self.steps]
            models = Models()
            if requests:
                languages = corpus.statistics.languages()
                models = self.models.for_timelines(job, self.intake, languages, requests, methods)
            if job.runner.is_dry_run:
                return []
            days = survey(job, corpus)
            predictor = Predictor(job, corpus, days, models, self.leads)
            predicted = [
                (step, predictor.predict(step, f"Step {number} of {len(self.steps)}"))
                for number, step in enumerate(self.steps, start=1)
            ]
            results = score_cells(job, predicted, self.systems, days, self.rouge)
            notes = self._notes(models, corpus)
            data_set = os.path.basename(os.path.commonpath(job.report["settings"]["inputs"]))
            write_report(results, self.tasks, days, job.staged, notes, data_set)
        return results

    def _notes(self, models: Models, corpus: Corpus) -> Iterator[str]:
        """What a reader of the report must know to compare its figures with others."""
        if self.systems:
            yield (
                f"Outside systems: {', '.join(self.systems)}. Their "
                "timelines are scored as given, and not cut to a reference's length or window."
            )
        if not self.steps:
            return
        translators = ", ".join(sorted({route.label for route in models.translation.routes}))
        yield (
            f"Date tagger: {models.tagger}. Translators: {translators or 'none'}. "
            f"Embedder: {models.embedder.name if models.embedder else 'none'}."
        )
        yield from (each.advice for each in models.translation.missing)
        if self.leads:
            yield f"Only each article's first {self.leads} and dated sentences were used."
        unread = {task.target for task in self.tasks}.difference(corpus.statistics.languages())
        for code in sorted(unread):
            yield f"No article is in {code}, so the methods' timelines in it are all translated."
