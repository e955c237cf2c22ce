"""chronoglot stories"""

import argparse

from chronoglot.pipelines.cli.console import printable
from chronoglot.pipelines.cli.input_flags import add_input_flags
from chronoglot.pipelines.cli.job_flags import add_embedder_flags, add_job_flags, intake_from

_MOST_PRINTED = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    add_job_flags(parser)
    parser.add_argument(
        "--store", metavar="DIR", help="keep work here, so that later runs do only what is new"
    )
    add_embedder_flags(parser.add_argument_group("models"))


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.jobs.model_choice import ModelChoice
    from chronoglot.pipelines.jobs.stories import find_stories

    models = ModelChoice(embedder=args.embedder, device=args.device, accelerator=args.accelerator)
    found = find_stories(intake_from(args), args.output, models, args.beam_flags)
    if found is None:
        return
    for rank, story in enumerate(found.stories[:_MOST_PRINTED], 1):
        period = f", {story.first_day} to {story.last_day}" * bool(story.first_day)
        languages = ", ".join(f"{code} {number:,}" for code, number in story.articles.items())
        print(
            printable(f"{rank:3}. {story.name}\n     {story.size:,} articles ({languages}){period}")
        )
    print(f"The files are in {args.output}. Open {args.output.rstrip('/')}/stories.html")
