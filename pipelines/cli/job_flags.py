"""The flags of every command that runs a pipeline."""

import argparse
import datetime as dt
from typing import TYPE_CHECKING, Literal

from chronoglot.pipelines.cli.input_flags import read_options

if TYPE_CHECKING:
    from chronoglot.pipelines.jobs.intake import Intake
    from chronoglot.pipelines.jobs.model_choice import ModelChoice


def add_job_flags(parser: argparse.ArgumentParser) -> None:
    """Adds --output, and lets Beam's own options through as `args.beam_flags`."""
    parser.add_argument("--output", metavar="DIR", required=True, help="a folder or a gs:// path")
    parser.add_argument(
        "--max-rejected",
        type=share,
        default=1.0,
        metavar="SHARE",
        help="fail if more than this share of the records is rejected, as 0.05 or 5%%",
    )
    parser.set_defaults(beam_flags=[])
    parser.epilog = "Other options go to Apache Beam, such as --runner=FlinkRunner."


def add_tagging_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tagger", choices=("builtin", "heideltime"), default="builtin", help="the date tagger"
    )
    parser.add_argument(
        "--store", metavar="DIR", help="keep work here, so that later runs do only what is new"
    )


def add_leads_flag(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--leads",
        type=positive,
        metavar="N",
        help="use only each article's first N sentences, and those that name a day",
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models")
    add_translator_flags(group)
    add_embedder_flags(group)


def add_translator_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--translator",
        default="auto",
        metavar="auto|apertium|llm:MODEL|MODEL",
        help="MODEL is a hub id or folder (default: the best available for each pair)",
    )
    group.add_argument(
        "--llm-url",
        metavar="URL",
        help="an OpenAI-compatible server for llm:MODEL; its key comes from OPENAI_API_KEY",
    )


def add_embedder_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument("--embedder", metavar="MODEL", help="a sentence-transformers model")
    add_worker_flags(group)


def add_worker_flags(group: argparse._ActionsContainer) -> None:
    add_device_flag(group)
    group.add_argument(
        "--accelerator",
        default="",
        metavar="HINT",
        help="Beam resource hint for the model stages, such as 'type:nvidia-l4;count:1'",
    )


def add_device_flag(group: argparse._ActionsContainer) -> None:
    group.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def intake_from(args: argparse.Namespace, *, require_date: bool = False) -> "Intake":
    """A command without the tagging flags gets untagged documents."""
    from chronoglot.pipelines.jobs.intake import Intake

    return Intake(
        paths=args.inputs,
        options=read_options(args, require_date=require_date),
        tagger=getattr(args, "tagger", None),
        store=getattr(args, "store", None),
        max_rejected=args.max_rejected,
    )


def model_choice_from(args: argparse.Namespace) -> "ModelChoice":
    from chronoglot.pipelines.jobs.model_choice import ModelChoice

    return ModelChoice(
        translator=args.translator,
        embedder=args.embedder,
        device=args.device,
        checkpoint=getattr(args, "checkpoint", None),
        accelerator=args.accelerator,
        llm_url=args.llm_url,
    )


def share(text: str) -> float:
    value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1 (or 0% and 100%)")
    return value


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)


def day(text: str) -> dt.date:
    try:
        return dt.date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not a day such as 2011-03-19") from None


def comma_list(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def number_or_all(text: str) -> int | Literal["all"]:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text} is neither all nor a whole number of 1 or more")
    return "all" if text == "all" else int(text)
