"""chronoglot pairs"""

import argparse

import msgspec

from chronoglot.pipelines.cli.input_flags import add_input_flags
from chronoglot.pipelines.cli.job_flags import add_job_flags, intake_from, positive
from chronoglot.pipelines.cli.summary_flags import add_translation_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    add_job_flags(parser)
    add_translation_flags(parser)
    parser.add_argument(
        "--passage", type=positive, default=5, metavar="N", help="most sentences (default: 5)"
    )
    parser.add_argument(
        "--sentences", type=positive, default=1, metavar="K", help="in a summary (default: 1)"
    )


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.jobs.silver_pairs import PairSettings, build_pairs

    settings = msgspec.convert(args, PairSettings, from_attributes=True)
    job = build_pairs(intake_from(args), settings, args.output, args.beam_flags)
    if not job.runner.is_dry_run:
        made, passages = job.counters["pairs.out"], job.counters["pairs.in"]
        print(f"{made:,} pairs from {passages:,} passages are in {job.output.path('pairs')}")
