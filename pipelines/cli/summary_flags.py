"""Flags that the commands for article summaries share."""

import argparse

from chronoglot.pipelines.cli.job_flags import add_llm_flag


def add_translation_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", type=language, required=True, metavar="LANG", help="language of the summaries"
    )
    parser.add_argument(
        "--translator",
        default="auto",
        metavar="auto|apertium|llm:MODEL|MODEL",
        help="MODEL is a hub id or folder (default: the best available for each pair)",
    )
    add_llm_flag(parser)
    add_device_flag(parser)
    parser.add_argument(
        "--accelerator", default="", metavar="HINT", help="Beam resource hint for the model stages"
    )


def add_device_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def language(text: str) -> str:
    from chronoglot.schemas.languages import normalize_language

    if "," in text or not (code := normalize_language(text)):
        raise argparse.ArgumentTypeError(f"{text} is not one language, such as en")
    return code
