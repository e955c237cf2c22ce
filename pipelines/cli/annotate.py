"""chronoglot annotate"""

import argparse

from chronoglot.pipelines.cli.input_flags import add_input_flags, add_keep_columns_flag
from chronoglot.pipelines.cli.job_flags import add_job_flags, add_tagging_flags, intake_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    add_keep_columns_flag(parser)
    add_job_flags(parser)
    add_tagging_flags(parser)


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.jobs.annotate import annotate

    job = annotate(intake_from(args), args.output, args.beam_flags)
    if not job.runner.is_dry_run:
        print(f"The sentences are in {job.output.path('sentences')}")
