"""chronoglot train"""

import argparse

import msgspec

from chronoglot.pipelines.cli.job_flags import add_device_flag, whole
from chronoglot.pipelines.cli.summary_flags import language
from chronoglot.schemas.checkpoints import ALL_VARIANTS, SIZES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pairs",
        nargs="+",
        metavar="PAIRS",
        help="JSON Lines or Parquet with text and summary, or two line-aligned text files",
    )
    parser.add_argument(
        "--output", metavar="DIR", required=True, help="the checkpoint; a stopped run there resumes"
    )
    data = parser.add_argument_group("data")
    data.add_argument(
        "--validation", nargs="+", default=[], metavar="PAIRS", help="default: 5%% of the articles"
    )
    data.add_argument(
        "--parallel",
        nargs=2,
        metavar=("SOURCE", "TARGET"),
        help="line-aligned sentences and their translations, for the lexicon",
    )
    data.add_argument("--language", type=language, metavar="LANG", help="of the texts")
    data.add_argument("--target", type=language, metavar="LANG", help="of the summaries")
    data.add_argument("--clues", choices=("plain", "spacy"), help="default: plain")
    model = parser.add_argument_group("model")
    model.add_argument(
        "--backbone",
        nargs="?",
        const="auto",
        metavar="MODEL",
        help="adapt this pretrained model (alone: BART within English, and otherwise FLAN-T5)",
    )
    model.add_argument("--size", choices=SIZES, default="small", help="default: small, for a CPU")
    model.add_argument("--variant", choices=ALL_VARIANTS, help="default: cgs")
    model.add_argument("--steps", type=whole, metavar="N", help="default: as the size has it")
    model.add_argument("--from", dest="start", metavar="CHECKPOINT", help="fine-tune this one")
    model.add_argument(
        "--embeddings",
        metavar="MODEL|none",
        help="an encoder whose embeddings start the model's (default for the small size: MiniLM)",
    )
    model.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other setting, such as batch_tokens=8000 or seed=1",
    )
    add_device_flag(parser)
    model.add_argument("--precision", choices=("fp32", "bf16"), help="default: bf16 on a GPU")


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.jobs.train import TrainSettings, train

    args.overrides = {name: value for name, _, value in (each.partition("=") for each in args.set)}
    named = {"variant": args.variant, "steps": args.steps}
    args.overrides |= {name: str(value) for name, value in named.items() if value is not None}
    settings = msgspec.convert(args, TrainSettings, from_attributes=True)
    losses = train(settings, args.output)
    best = min(losses, key=losses.__getitem__)
    print(
        f"The checkpoint is in {args.output}. It has the weights of step {best:,}, whose "
        f"validation loss of {losses[best]:.3f} was the lowest (it began at {losses[0]:.3f})."
    )
