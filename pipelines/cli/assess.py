"""chronoglot assess"""

import argparse
import dataclasses
import json
from collections.abc import Mapping

from chronoglot.pipelines.cli.job_flags import add_device_flag
from chronoglot.pipelines.cli.summary_flags import language

_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "summaries",
        metavar="SUMMARIES",
        help="the output of `summarize`, or a text file with one summary for each reference",
    )
    parser.add_argument(
        "references", nargs="+", metavar="PAIRS", help="articles with their reference summaries"
    )
    parser.add_argument(
        "--language", type=language, required=True, metavar="LANG", help="of the summaries"
    )
    parser.add_argument(
        "--moverscore",
        nargs="?",
        const="",
        metavar="MODEL",
        help="add MoverScore, with this BERT or the language's default",
    )
    add_device_flag(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> None:
    from chronoglot.model.metrics.summaries import scoring
    from chronoglot.model.runtime.device import resolve_device
    from chronoglot.transforms.readers.training_pairs import read_references, read_summaries

    pairs = read_references(args.references)
    summaries = read_summaries(args.summaries, pairs)
    bert = (
        None if args.moverscore is None else args.moverscore or scoring.default_bert(args.language)
    )
    scorer = scoring.SummaryScorer(args.language, bert, resolve_device(args.device))
    rows = scorer.score(summaries, [pair.summary for pair in pairs])
    means = scoring.average(rows)
    bands = scoring.by_article_length(rows, (pair.text for pair in pairs))
    if args.json:
        lengths = list(map(dataclasses.asdict, bands))
        report = {"format": _FORMAT, "articles": len(rows), "scores": means, "by_length": lengths}
        print(json.dumps(report | {"signature": scorer.signature}, indent=2))
        return
    print(_line("words", "articles", *means, "change"))
    print(_line("all", len(rows), *_percent(means)))
    for band in bands:
        span = f"{band.start}-{band.end - 1}" if band.end else f"{band.start}+"
        print(
            _line(span, band.articles, *_percent(band.scores), f"{100 * band.rouge_l_change:+.2f}")
        )
    print(scorer.signature)


def _percent(scores: Mapping[str, float]) -> list[str]:
    return [f"{100 * score:.2f}" for score in scores.values()]


def _line(*cells: object) -> str:
    return "".join(f"{cell:>11}" for cell in cells)
