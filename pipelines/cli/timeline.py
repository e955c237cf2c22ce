"""chronoglot timeline"""

import argparse
import dataclasses
import sys

from chronoglot.pipelines.cli import nightly_file
from chronoglot.pipelines.cli.input_flags import add_input_flags, add_keep_columns_flag
from chronoglot.pipelines.cli.job_flags import (
    add_job_flags,
    add_leads_flag,
    add_model_flags,
    add_tagging_flags,
    comma_list,
    day,
    intake_from,
    model_choice_from,
    number_or_all,
    positive,
    whole,
)
from chronoglot.pipelines.methods import ALL_SUMMARIZERS, METHODS, summarizer_for
from chronoglot.schemas.errors import InputError

_MOST_PRINTED = 4
_DEGRADED = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT... --target LANG[,LANG] --output DIR [options]"
    parser.add_argument(
        "--target",
        type=comma_list,
        default=[],
        metavar="LANG[,LANG]",
        help="the language to write the timeline in, such as en, or several",
    )
    add_job_flags(parser)
    shape = parser.add_argument_group("the timeline")
    shape.add_argument(
        "--dates", type=positive, metavar="N", help="how many days (default: from the data)"
    )
    shape.add_argument(
        "--sentences", type=positive, default=2, metavar="K", help="sentences a day (default: 2)"
    )
    shape.add_argument(
        "--more",
        type=whole,
        default=2,
        metavar="K",
        help="runners-up a day on the page (default: 2)",
    )
    shape.add_argument("--start", type=day, metavar="DAY", help="its earliest day, as 2011-03-19")
    shape.add_argument("--end", type=day, metavar="DAY", help="its latest day")
    shape.add_argument(
        "--query", default="", metavar="TEXT", help="words that name the story, in any language"
    )
    shape.add_argument(
        "--stories",
        type=number_or_all,
        metavar="N|all",
        help="sort the articles into stories, and build a timeline for the N largest",
    )
    _add_dossier_flags(parser)
    add_input_flags(parser, needs_inputs=False)
    add_keep_columns_flag(parser)
    method = parser.add_argument_group("the method")
    method.add_argument("--method", choices=METHODS, default="fusion", help="default: fusion")
    method.add_argument(
        "--summarizer", metavar="NAME", help=", ".join([*ALL_SUMMARIZERS, "llm:MODEL"])
    )
    method.add_argument("--ranker", metavar="NAME", help=", ".join(METHODS["fusion"].rankers))
    method.add_argument("--checkpoint", metavar="DIR", help="a trained model, for cgs")
    add_leads_flag(method)
    add_tagging_flags(parser)
    add_model_flags(parser)
    nightly_file.add_flags(parser)
    _add_status_flags(parser)


def _add_dossier_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the dossier, which needs no INPUT to be changed")
    group.add_argument(
        "--dossier", metavar="DIR", help="the private record of the work (default: OUTPUT.dossier)"
    )
    group.add_argument("--edits", metavar="FILE", help="an editor's pins, drops and corrections")
    for flag, value, about in (
        ("--retire", "TOPIC", "take this topic off the site, by its id or its name"),
        ("--restore", "TOPIC", "put a retired topic back"),
        ("--forget", "ID|URL|DAY|DAY..DAY", "erase an article or a period for good"),
    ):
        group.add_argument(flag, action="append", metavar=value, help=about)
    group.add_argument(
        "--afresh",
        action="store_true",
        help="publish even if a missing dossier costs days or edits",
    )


def _add_status_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("watching the nights")
    group.add_argument("--status", metavar="FILE", help="also write status.json here")
    group.add_argument("--metrics", metavar="FILE", help="the same in Prometheus's text format")
    group.add_argument("--strict", action="store_true", help="exit with 3 if the build is degraded")
    group.add_argument(
        "--stale-after",
        type=positive,
        metavar="DAYS",
        help="of silence, for a topic to be stale (default: far longer than is usual for it)",
    )


configure = nightly_file.configure


def run(args: argparse.Namespace) -> int:
    from rich.console import Console

    from chronoglot.schemas.settings import TimelineRequest
    from chronoglot.transforms.exports.terminal import print_timeline

    settings = nightly_file.topic_settings(args)
    requests = [
        TimelineRequest(
            target=target,
            topic=topic,
            dates=own.dates,
            sentences=own.sentences,
            more=own.more,
            start=own.start,
            end=own.end,
            query=own.query,
            summarizer=summarizer_for(args.method, args.summarizer),
        )
        for topic, own in settings.items()
        for target in own.target
    ]
    topic_paths = {name: each["inputs"] for name, each in args.topics.items() if "inputs" in each}
    if (args.inputs or topic_paths) and not all(own.target for own in settings.values()):
        raise InputError("the following arguments are required: --target")
    # Beam takes seconds to import, so a wrong call is refused first.
    from chronoglot.pipelines.jobs.timeline import TimelineJob

    intake = intake_from(args, require_date=True)
    built = TimelineJob(
        intake=dataclasses.replace(intake, paths=args.inputs or (), topic_paths=topic_paths),
        requests=requests,
        output=args.output,
        method=args.method,
        ranker=args.ranker,
        leads=args.leads,
        models=model_choice_from(args),
        beam_flags=args.beam_flags,
        stories=args.stories,
        night=args.today,
        edits=args.edits,
        days=args.days,
        retire=args.retire or (),
        restore=args.restore or (),
        forget=args.forget or (),
        afresh=args.afresh,
        dossier=args.dossier,
        status=args.status,
        metrics=args.metrics,
        stale_after=args.stale_after,
    ).run()
    timelines, output = built.timelines, built.output
    console = Console(force_terminal=sys.stdout.isatty())
    for timeline in timelines.values() if len(timelines) <= _MOST_PRINTED else ():
        print_timeline(timeline, console)
    if timelines:
        page = (
            "index.html"
            if len(timelines) > 1 or args.stories
            else f"{next(iter(timelines))}/timeline.html"
        )
        print(f"The files are in {output}. Open {output.rstrip('/')}/{page}")
    return _DEGRADED if args.strict and built.status.status == "degraded" else 0
