"""chronoglot evaluate"""

import argparse
import importlib.util

from chronoglot.pipelines.cli.job_flags import (
    add_job_flags,
    add_leads_flag,
    add_model_flags,
    add_tagging_flags,
    comma_list,
    model_choice_from,
)
from chronoglot.pipelines.methods import METHODS
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import absolute
from chronoglot.schemas.read_options import ReadOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", help="a folder laid out as ML-Crisis, Timeline17 or news-tls"
    )
    add_job_flags(parser)
    grid = parser.add_argument_group("the grid, as comma-separated lists")
    for name, default in (
        ("target", "every language with references"),
        ("topic", "all"),
        ("method", f"all of {', '.join(METHODS)}. With --system, it may be none"),
        ("summarizer", "those of the paper that suit each method"),
        ("ranker", "each method's own"),
    ):
        grid.add_argument(
            f"--{name}s",
            f"--{name}",
            type=comma_list,
            default=[],
            metavar="LIST",
            help=f"default: {default}",
        )
    parser.add_argument(
        "--system",
        action="append",
        default=[],
        metavar="[NAME=]DIR",
        help="also score this folder of another system's timelines; may be repeated",
    )
    parser.add_argument(
        "--rouge",
        choices=("classic", "unicode"),
        default="classic",
        help="classic (default) is ROUGE-1.5.5, as in published tables; unicode suits any language",
    )
    parser.add_argument(
        "--language",
        default="en",
        metavar="LANG",
        help="the target of a data set that names none (default: en)",
    )
    parser.add_argument(
        "--entities", action="store_true", help="use the protocol for one person's life"
    )
    add_leads_flag(parser)
    add_tagging_flags(parser)
    add_model_flags(parser)


def run(args: argparse.Namespace) -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError('The report needs matplotlib: pip install ".[evaluate]" in the clone')
    from chronoglot.pipelines.evaluation.datasets import load_dataset
    from chronoglot.pipelines.evaluation.grid import plan_steps
    from chronoglot.pipelines.evaluation.job import Evaluation
    from chronoglot.pipelines.evaluation.outside_systems import load_systems
    from chronoglot.pipelines.evaluation.predictions import KEPT
    from chronoglot.pipelines.evaluation.report_tables import terminal_table
    from chronoglot.pipelines.jobs.intake import Intake
    from chronoglot.pipelines.runtime.models import language_codes

    tasks = load_dataset(args.dataset, language=args.language, entities=args.entities)
    for field, wanted in (("target", language_codes(args.targets)), ("topic", args.topics)):
        found = sorted({getattr(task, field) for task in tasks})
        if unknown := [each for each in wanted if each not in found]:
            known = ", ".join(found)
            raise InputError(f"{args.dataset}: has no {field} {unknown[0]}, only {known}")
        tasks = [task for task in tasks if getattr(task, field) in (wanted or found)]
    methods = _methods(args)
    steps = list(plan_steps(tasks, methods, args.summarizers, args.rankers))
    systems = load_systems(args.system, tasks, methods)
    target, *other_targets = {task.target for task in tasks}
    intake = Intake(
        topic_paths={task.topic: task.inputs for task in tasks},
        options=ReadOptions(language="" if other_targets else target, require_date=True),
        tagger=args.tagger if steps else None,
        store=args.store or f"{absolute(args.output)}/{KEPT}/store",
        max_rejected=args.max_rejected,
    )
    evaluation = Evaluation(
        tasks, steps, systems, intake, model_choice_from(args), args.leads, args.rouge
    )
    if results := evaluation.run(args.output, args.beam_flags):
        print(terminal_table(results))
        print(f"The report is {args.output}/report.md")


def _methods(args: argparse.Namespace) -> list[str]:
    if args.methods != ["none"]:
        return list(args.methods or METHODS)
    if not args.system or args.summarizers or args.rankers:
        raise InputError("--methods none needs --system, and takes no --summarizers or --rankers")
    return []
