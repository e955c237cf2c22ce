"""The `chronoglot` command. Each of COMMANDS is a module with `add_arguments` and `run`.

`run` may give the exit status.
"""

import argparse
import atexit
import difflib
import gc
import importlib
import logging
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from types import ModuleType
from typing import NoReturn

from chronoglot.pipelines.cli.console import LOG_FORMATS, log_format_among, reporting, set_style
from chronoglot.pipelines.runtime.garbage import rare_collections
from chronoglot.schemas.errors import ChronoglotError, InputError

COMMANDS = {
    "timeline": "build a dated timeline from articles in any mix of languages",
    "open": "edit an output's timelines in the browser",
    "ask": "answer a question with the sentences of an output's articles",
    "stories": "sort a pile of articles into stories, across languages",
    "annotate": "write every sentence with the days that it mentions",
    "summarize": "summarize each article in the reader's language",
    "pairs": "make pairs to train on from articles that have no summaries",
    "train": "train a ClueGraphSum model, or resume or fine-tune one",
    "assess": "compare article summaries with reference summaries",
    "score": "compare a timeline with reference timelines",
    "evaluate": "score a grid of methods on a benchmark data set",
    "compact": "merge a store's shards, and prune what is no longer used",
    "sample": "copy a small invented story in five languages to a folder",
}

_log = logging.getLogger("chronoglot")
_INTERRUPTED = 130
_ALIKE = 0.8


def main(argv: Sequence[str] | None = None) -> int:
    """Gives the exit status: the command's own, 2 for a wrong call or input, 1 for a failed run."""
    # gRPC and Hugging Face write to stderr from native code, past Python's logging.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # A scheduler's SIGTERM then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not (words := list(sys.argv[1:] if argv is None else argv)):
        parser = _parsers()[0]
        parser.exit(2, parser.format_help())
    verbose = "--verbose" in words
    # Parsing is inside, since it can fail, and a config file's options make it import Beam.
    with reporting(), rare_collections():
        try:
            set_style(log_format_among(words), verbose)
            command, args = _parse(words)
            set_style(args.log_format, verbose := args.verbose)
            return command.run(args) or 0
        except KeyboardInterrupt:
            _log.error("interrupted")
            return _INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except (ChronoglotError, OSError) as error:
            _log.error("%s", error, exc_info=verbose)
            return 2 if isinstance(error, InputError) else 1
        except Exception as error:
            _log.exception("Unexpected %s: %s", type(error).__name__, error)
            return 1


@atexit.register
def _skip_the_last_collection() -> None:
    """It takes half a second among Beam's objects. Without it, torch's bindings report leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The usage of a long command would push the error off the screen.
        raise InputError(f"{message}\nSee: {self.prog} --help")


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    """The program's, and one for each command, still without its arguments."""
    parser = _Parser(
        prog="chronoglot",
        description="News in many languages in, one sourced timeline in your language out.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=version("chronoglot"))
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parsers = {
        name: subparsers.add_parser(
            name, help=about, description=f"{about[0].upper()}{about[1:]}.", allow_abbrev=False
        )
        for name, about in COMMANDS.items()
    }
    return parser, parsers


def _parse(argv: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    parser, parsers = _parsers()
    if argv[0] not in COMMANDS:
        parser.parse_args(argv)
    own = parsers[argv[0]]
    command = importlib.import_module(f"chronoglot.pipelines.cli.{argv[0]}")
    command.add_arguments(own)
    own.add_argument("--verbose", action="store_true", help="show tracebacks and libraries' logs")
    own.add_argument(
        "--log-format",
        choices=LOG_FORMATS,
        default="text",
        help="of stderr: text (default), or one JSON object a line",
    )
    if hasattr(command, "configure"):
        command.configure(own, argv[1:])
    _refuse_misspelt(own, argv[1:])
    args, others = own.parse_known_args(_with_values(own, argv[1:]))
    if hasattr(args, "beam_flags"):
        args.beam_flags = [*args.beam_flags, *(word for word in others if word.startswith("--"))]
        others = [word for word in others if not word.startswith("--")]
    if others:
        hint = "" if others[0].startswith("-") else " (inputs go together, and lists take commas)"
        own.error(f"unrecognized arguments: {' '.join(others)}{hint}")
    return command, args


def _refuse_misspelt(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Unknown flags go to Beam, and a cluster's runner would only warn of a slip in ours."""
    known = [flag[2:] for flag in parser._option_string_actions if flag.startswith("--")]
    for word in argv:
        name = word[2:].partition("=")[0]
        if word.startswith("--") and len(name) > 2 and name not in known:
            meant = difflib.get_close_matches(name, known, 1, _ALIKE)
            if meant := meant or [flag for flag in known if flag.startswith(name)]:
                parser.error(f"unrecognized arguments: {word}. Did you mean --{meant[0]}?")


def _with_values(parser: argparse.ArgumentParser, argv: list[str]) -> list[str]:
    """Beam's `--runner X` as `--runner=X`, or X would be taken for an input."""
    joined: list[str] = []
    for word in argv:
        last = joined[-1] if joined else ""
        is_beams = re.fullmatch(r"--\w[\w-]*", last) and last not in parser._option_string_actions
        if is_beams and not word.startswith("-"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
