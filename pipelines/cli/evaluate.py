"""chronoglot evaluate"""

import argparse
from collections import defaultdict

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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", help="a folder laid out as ML-Crisis, Timeline17 or news-tls"
    )
    add_job_flags(parser)
    grid = parser.add_argument_group("the grid, as comma-separated lists")
    for name, default in (
        ("target", "every language with references"),
        ("topic", "all"),
        ("method", f"all of {', '.join(METHODS)}"),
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
    from chronoglot.model.metrics.timelines import average_scores
    from chronoglot.pipelines.evaluation.datasets import load_dataset
    from chronoglot.pipelines.evaluation.grid import Evaluation
    from chronoglot.pipelines.runtime.models import language_codes

    tasks = load_dataset(args.dataset, language=args.language, entities=args.entities)
    for field, wanted in (("target", language_codes(args.targets)), ("topic", args.topics)):
        found = sorted({getattr(task, field) for task in tasks})
        if unknown := [each for each in wanted if each not in found]:
            known = ", ".join(found)
            raise InputError(f"{args.dataset}: has no {field} {unknown[0]}, only {known}")
        tasks = [task for task in tasks if getattr(task, field) in (wanted or found)]
    results = Evaluation(
        tasks=tasks,
        output=args.output,
        methods=args.methods or list(METHODS),
        summarizers=args.summarizers,
        rankers=args.rankers,
        leads=args.leads,
        rouge=args.rouge,
        tagger=args.tagger,
        store=args.store,
        max_rejected=args.max_rejected,
        models=model_choice_from(args),
        beam_flags=args.beam_flags,
    ).run()
    if not results:
        return  # A dry run.
    systems = defaultdict(list)
    for each in results:
        systems[each.target, each.method, each.summarizer, each.ranker].append(each.scores)
    print(f"{'target':8}{'method':16}{'summarizer':15}{'ranker':12}Date F1  AR-1   AR-2")
    for (target, method, summarizer, ranker), scores in sorted(systems.items()):
        mean = average_scores(scores)
        first, second = (mean["align+m:1"][name]["f1"] for name in ("rouge1", "rouge2"))
        figures = f"{mean['date']['f1']:.3f}    {first:.3f}  {second:.3f}"
        print(f"{target:8}{method:16}{summarizer:15}{ranker:12}{figures}")
    print(f"The report is {args.output}/report.md")
