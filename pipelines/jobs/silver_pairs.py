"""The pairs job: training pairs from articles that have no summaries."""

import dataclasses
import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.cgs.silver_pairs import cut_passages, translate_passages
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.translation.planning import plan_translation
from chronoglot.model.translation.translator import load_translator
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.summaries.articles import SENTENCES_AT_ONCE


@dataclass(frozen=True, kw_only=True)
class PairSettings(ModelChoice):
    target: str
    passage: int = 5
    """The most sentences in a passage."""
    sentences: int = 1


def build_pairs(
    intake: Intake,
    settings: PairSettings,
    output: str | os.PathLike[str],
    beam_flags: Sequence[str] = (),
) -> Job:
    if not 1 <= settings.sentences < settings.passage:
        raise InputError(
            f"A passage of {settings.passage} sentences cannot have a summary of "
            f"{settings.sentences}. Make --passage larger than --sentences."
        )
    plan_translation(settings.translator, [], llm_url=settings.llm_url)
    device = workers_device(settings.device, settings.accelerator)
    settings = dataclasses.replace(settings, device=device)
    with start_job("pairs", output, beam_flags) as job:
        job.report["settings"] |= dataclasses.asdict(settings)
        corpus = take_in(job, intake)
        languages = corpus.statistics.languages()
        plan = settings.settle(job, intake, languages, [settings.target]).translation
        if languages and len(plan.missing) == len(languages):
            raise InputError("\n".join(each.advice for each in plan.missing))
        translate = RunModel(
            "translate",
            functools.partial(load_translator, plan, device),
            functools.partial(translate_passages, target=settings.target),
            lambda pair: pair.extract.count("\n") + 1,
            SENTENCES_AT_ONCE,
            settings.accelerator,
        )

        def build(pipeline: beam.Pipeline) -> None:
            _ = (
                pipeline
                | corpus.read()
                | flat_map("passages", cut_passages, settings.passage, settings.sentences)
                | translate
                | flat_map("pairs", _drop_failed)
                | WriteRecords(job.staged.path("pairs"), Pair)
            )

        job.run("pairs", "Making pairs", build)
        if not job.counters["pairs.out"] and not job.runner.is_dry_run:
            raise InputError(
                f"No pair could be made: no article has {settings.sentences + 1} whole sentences "
                "that can be translated."
            )
    return job


def _drop_failed(pair: Pair | None) -> list[Pair]:
    return [pair] if pair else []
