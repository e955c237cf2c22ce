"""chronoglot ask"""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUTPUT", help="a folder that `timeline` has written")
    parser.add_argument("question", metavar="QUESTION", help="in any language, in quotation marks")
    parser.add_argument("--target", required=True, metavar="LANG", help="the answers' language")
    parser.add_argument("--topic", default="", metavar="NAME", help="search only its articles")
    parser.add_argument("--json", action="store_true", help="print the answers as JSON")
    parser.add_argument("--dossier", metavar="DIR", help="if the build named one")
    parser.add_argument(
        "--translator", metavar="NAME", help="as in `timeline` (default: the build's)"
    )


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.asking.asking import ask
    from chronoglot.schemas.languages import normalize_language
    from chronoglot.transforms.exports.answers import answers_json, print_answers

    answers = ask(
        args.output,
        args.question,
        args.target,
        topic=args.topic,
        dossier=args.dossier,
        translator=args.translator,
    )
    target = normalize_language(args.target) or args.target
    if args.json:
        sys.stdout.buffer.write(answers_json(args.question, target, answers))
    else:
        from rich.console import Console

        print_answers(answers, target, Console())
