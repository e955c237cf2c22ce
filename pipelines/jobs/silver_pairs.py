"""The pairs job: training pairs from articles that have no summaries."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass

from chronoglot.model.runtime.device import workers_device
from chronoglot.model.translation.planning import plan_translation
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.summaries.silver_pairs import BuildSilverPairs, check_lengths


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    target: str
    passage: int = 5
    sentences: int = 1
    translator: str = "auto"
    device: str = "auto"
    accelerator: str = ""
    llm_url: str | None = None


def build_pairs(
    intake: Intake,
    settings: PairSettings,
    output: str | os.PathLike[str],
    beam_flags: Sequence[str] = (),
) -> Job:
    check_lengths(settings.passage, settings.sentences)
    plan_translation(settings.translator, [], llm_url=settings.llm_url)
    device = workers_device(settings.device, settings.accelerator)
    settings = dataclasses.replace(settings, device=device)
    with start_job("pairs", output, beam_flags) as job:
        job.report["settings"] |= dataclasses.asdict(settings)
        corpus = take_in(job, intake)
        languages = corpus.statistics.languages()
        choice = ModelChoice(
            translator=settings.translator,
            device=settings.device,
            accelerator=settings.accelerator,
            llm_url=settings.llm_url,
        )
        plan = choice.settle(job, intake, languages, [settings.target]).translation
        if languages and len(plan.missing) == len(languages):
            raise InputError("\n".join(each.advice for each in plan.missing))
        silver = BuildSilverPairs(
            plan,
            *(settings.target, settings.passage, settings.sentences),
            *(settings.device, settings.accelerator),
        )
        write = WriteRecords(job.staged.path("pairs"), Pair)
        job.run("pairs", "Making pairs", lambda pipeline: pipeline | corpus.read() | silver | write)
        if not job.counters["pairs.out"] and not job.runner.is_dry_run:
            raise InputError(
                f"No pair could be made: no article has {settings.sentences + 1} whole sentences "
                "that can be translated."
            )
    return job
