"""Flags that the commands for article summaries share."""

import argparse

from chronoglot.pipelines.cli.job_flags import add_translator_flags, add_worker_flags


def add_translation_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", type=language, required=True, metavar="LANG", help="language of the summaries"
    )
    add_translator_flags(parser)
    add_worker_flags(parser)


def language(text: str) -> str:
    from chronoglot.schemas.languages import normalize_language

    if "," in text or not (code := normalize_language(text)):
        raise argparse.ArgumentTypeError(f"{text} is not one language, such as en")
    return code
