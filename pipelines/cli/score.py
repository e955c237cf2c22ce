"""Score a timeline against reference timelines."""

import argparse
import datetime as dt
import json
import logging
from collections import defaultdict
from dataclasses import replace

from chronoglot.pipelines.cli.input_flags import add_input_flags, read_options
from chronoglot.schemas.articles import LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import MEASURES, VARIANTS, Scores
from chronoglot.transforms.readers.saved_timelines import read_timelines

_log = logging.getLogger("chronoglot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "timeline", metavar="TIMELINE", help="timeline.json, timeline.txt or timelines.jsonl"
    )
    parser.add_argument("references", nargs="+", metavar="REFERENCE", help="in the same formats")
    add_input_flags(parser, positional=False)
    # --language and --topic mean something else here than to the commands that read articles.
    group = parser.add_argument_group("scoring", conflict_handler="resolve")
    group.add_argument("--language", required=True, metavar="LANG", help="of the timelines")
    group.add_argument(
        "--articles",
        nargs="+",
        metavar="INPUT",
        help="what the timeline was made from, in all languages; adds ECL-Rouge and FCL-Rouge",
    )
    group.add_argument("--topic", metavar="NAME", help="use only the articles of this topic")
    group.add_argument(
        "--rouge",
        choices=("unicode", "classic"),
        default="unicode",
        help="unicode (default) suits any language; classic is ROUGE-1.5.5, as in published tables",
    )
    group.add_argument("--json", action="store_true", help="print all scores as JSON")


def run(args: argparse.Namespace) -> None:
    from chronoglot.model.metrics.timelines import score_timeline
    from chronoglot.schemas.languages import normalize_language

    language = normalize_language(args.language)
    if language is None:
        raise InputError(f"--language {args.language}: unknown. Use a code such as es.")
    predicted, *others = read_timelines(args.timeline)
    if others:
        raise InputError(f"{args.timeline}: holds {len(others) + 1} timelines; score one at a time")
    references = [timeline for path in args.references for timeline in read_timelines(path)]
    published = _publication_days(args) if args.articles else None
    scores = score_timeline(predicted, references, language, args.rouge, published)
    print(json.dumps(scores, indent=2) if args.json else _as_text(scores, bool(published)))


def _publication_days(args: argparse.Namespace) -> dict[str, set[dt.date]]:
    from chronoglot.model.text.language import detect_language
    from chronoglot.transforms.readers.planning import read_articles

    options = replace(read_options(args, require_date=True), language="", topic="")
    days: defaultdict[str, set[dt.date]] = defaultdict(set)
    topics, left_out, first_fault = set(), 0, ""
    for article in read_articles(args.articles, options):
        if isinstance(article, LeftOut):
            left_out += 1
            first_fault = first_fault or f"{article.file}, {article.position}: {article.reason}"
            continue
        topics.add(article.topic)
        if article.date and args.topic in (None, article.topic):
            days[article.language or detect_language(article.text)].add(article.date)
    days.pop("", None)

    listed = ", ".join(map(repr, sorted(topics)))
    if topics and args.topic not in (None, *topics):
        raise InputError(f"--topic {args.topic}: no such topic. The articles have {listed}.")
    if not days:
        raise InputError(f"--articles: found no usable article with a date. {first_fault}".strip())
    if left_out:
        _log.warning("Left out %d of the records in --articles, first %s", left_out, first_fault)
    if len(topics) > 1 and not args.topic:
        _log.warning("Using the articles of all of %s; choose one with --topic", listed)
    return days


def _as_text(scores: Scores, with_articles: bool) -> str:
    blocks = [_block("All days", scores)]
    if with_articles:
        blocks.append(_block("ECL: days on which only other languages published", scores["ecl"]))
        blocks.append(_block("FCL: days on which this language published", scores["fcl"]))
    return "\n\n".join([*blocks, scores["signature"]])


def _block(title: str, scores: Scores | None) -> str:
    if scores is None:
        return f"{title}\n  No reference day is among them."
    dates = "  Date F1 {f1:.4f} (precision {precision:.4f}, recall {recall:.4f})"
    lines = [title, dates.format(**scores["date"]), "  F1          ROUGE-1  ROUGE-2  ROUGE-L"]
    for variant in VARIANTS:
        cells = "".join(f"{scores[variant][measure]['f1']:9.4f}" for measure in MEASURES)
        lines.append(f"  {variant:<10}{cells}")
    return "\n".join(lines)
