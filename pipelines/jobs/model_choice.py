"""The models of a job, from the user's names to those that run."""

from collections.abc import Iterable, Mapping, Sequence

from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER, prepare_embedder, resolve_embedder
from chronoglot.model.runtime.device import resolve_device
from chronoglot.model.translation.planning import plan_translation, stray_languages
from chronoglot.pipelines.jobs.intake import Intake
from chronoglot.pipelines.methods import method_row
from chronoglot.pipelines.methods.method import needs_embedder
from chronoglot.pipelines.runtime.job import Job
from chronoglot.pipelines.runtime.models import (
    announce,
    choose_author,
    choose_models,
    warn_of_tagger,
)
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import ModelNames, Models, TimelineRequest, is_written


class ModelChoice(ModelNames):
    def check(self, requests: Sequence[TimelineRequest]) -> None:
        """Refuse, before any article is read, what cannot work whatever they hold."""
        if not requests:
            raise InputError("--target names no language. Use a code such as en.")
        plan_translation(self.translator, [], llm_url=self.llm_url)
        if self.embedder:
            resolve_embedder(self.embedder)
        for request in requests:
            _, checkpoint = choose_author(request.summarizer, self.checkpoint, self.llm_url)
            Models(checkpoint=checkpoint).check_targets([request.target])
        if len({each.summarizer for each in requests if is_written(each.summarizer)}) > 1:
            raise InputError("A run takes one summarizer that writes: cgs, or one llm:MODEL.")
        if not self.accelerator:
            resolve_device(self.device)

    def embedder_alone(self, job: Job, intake: Intake) -> Models:
        """For sorting the articles, which comes before it is known what to translate."""
        with job.step("models", "Getting the embedder ready"):
            models = choose_models(
                [],
                [],
                embedder=self.embedder or DEFAULT_EMBEDDER,
                device=self.device,
                accelerator=self.accelerator,
                store=intake.store,
            )
            job.report["models"] |= {"device": models.device, "embedder": models.embedder}
            if job.runner.is_local and models.embedder:
                prepare_embedder(models.embedder)
        return models

    def for_timelines(
        self,
        job: Job,
        intake: Intake,
        languages: Mapping[str, int],
        requests: Sequence[TimelineRequest],
        methods: Sequence[str],
    ) -> Models:
        translates = any(method_row(method).translates for method in methods)
        targets = {request.target for request in requests}
        retags = any(method_row(method).tags_translations for method in methods)
        warn_of_tagger(job, intake.tagger or "builtin", [*languages, *(targets if retags else ())])
        author = next((each.summarizer for each in requests if is_written(each.summarizer)), "")
        sources = languages if translates else {}
        return self.settle(job, intake, sources, targets, author, needs_embedder(requests))

    def settle(
        self,
        job: Job,
        intake: Intake,
        articles: Mapping[str, int],
        targets: Iterable[str],
        summarizer: str = "",
        embeds: bool = False,
    ) -> Models:
        """`choose_models`, told to the user and to run.json. `articles` are counts by language."""
        with job.step("models", "Getting the models ready"):
            models = choose_models(
                articles,
                targets,
                translator=self.translator,
                embedder=self.embedder or DEFAULT_EMBEDDER if embeds else None,
                device=self.device,
                tagger=intake.tagger or "builtin",
                checkpoint=self.checkpoint,
                accelerator=self.accelerator,
                store=intake.store,
                strays=stray_languages(articles),
                summarizer=summarizer,
                llm_url=self.llm_url,
            )
            announce(job, models)
        return models
