"""chronoglot summarize"""

import argparse
import textwrap

import msgspec

from chronoglot.pipelines.cli.console import printable
from chronoglot.pipelines.cli.input_flags import add_input_flags, add_keep_columns_flag
from chronoglot.pipelines.cli.job_flags import add_job_flags, intake_from, positive
from chronoglot.pipelines.cli.summary_flags import add_translation_flags
from chronoglot.schemas.summaries import DEFAULT_SUMMARIZER

_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    add_keep_columns_flag(parser)
    add_job_flags(parser)
    add_translation_flags(parser)
    parser.add_argument(
        "--summarizer",
        metavar="NAME",
        help=f"{DEFAULT_SUMMARIZER} (default), agc, textrank, lexrank, lead, cgs or llm:MODEL",
    )
    parser.add_argument(
        "--sentences", type=positive, default=3, metavar="K", help="to extract (default: 3)"
    )
    parser.add_argument(
        "--checkpoint", metavar="DIR", help="a trained model: a folder, a gs:// path or a hub id"
    )
    parser.add_argument(
        "--translate",
        choices=("after", "before"),
        default="after",
        help="after summarizing (default), or the whole article before it",
    )
    parser.add_argument(
        "--clues",
        choices=("auto", "spacy", "plain"),
        default="auto",
        help="default: spaCy where a pipeline is installed; plain tokens are 50 times faster",
    )
    parser.add_argument(
        "--store", metavar="DIR", help="keep translations and answers here for later runs"
    )
    parser.add_argument("--graphs", action="store_true", help="also write the article graphs")


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.jobs.summarize import SummarySettings, summarize

    args.summarizer = args.summarizer or ("cgs" if args.checkpoint else DEFAULT_SUMMARIZER)
    settings = msgspec.convert(args, SummarySettings, from_attributes=True)
    job = summarize(intake_from(args), settings, args.output, args.beam_flags)
    if not job.runner.is_dry_run:
        folder = job.output.path("summaries")
        _show_some(folder)
        print(f"The summaries of {job.report['counts']['used']:,} articles are in {folder}")
        print(f"Open {job.output.path('summaries.html')}")


def _show_some(folder: str) -> None:
    from chronoglot.schemas.parquet import parquet_files, read_table

    tables = map(read_table, parquet_files(folder))
    for row in next(filter(len, tables)).sort_by("article_id")[:_SHOWN].to_pylist():
        summary = textwrap.fill(row["summary"], 100, initial_indent="  ", subsequent_indent="  ")
        warning = row["warning"] and f"    ! {row['warning']}\n"
        print(printable(f"{row['article_id']}\n{summary}\n{warning}"))
