"""The flags of every command that reads articles."""

import argparse
from typing import TYPE_CHECKING

from chronoglot.schemas.errors import InputError

if TYPE_CHECKING:
    from chronoglot.schemas.read_options import ReadOptions


def add_input_flags(
    parser: argparse.ArgumentParser, *, positional: bool = True, needs_inputs: bool = True
) -> None:
    """Adds INPUT... (as `inputs`) and the flags that say how to read it."""
    if positional:
        parser.add_argument(
            "inputs",
            nargs="+" if needs_inputs else "*",
            metavar="INPUT",
            help="files, folders or globs: tables, JSON, documents, mail, pages, feeds or zips",
        )
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--language", metavar="LANG", help="language of articles that give none (default: detect)"
    )
    group.add_argument("--topic", metavar="NAME", help="put every article in this one topic")
    group.add_argument(
        "--columns",
        action="append",
        metavar="FIELD=NAME[,...]",
        help="unusual column names, such as text=Story,date=Filed; "
        "the fields are id, date, language, title, text, url, topic and outlet",
    )
    group.add_argument("--encoding", metavar="NAME", help="text encoding (default: detect)")
    group.add_argument(
        "--date-order",
        choices=("day-first", "month-first"),
        help="how to read 01/02/2024 (default: as the file's other dates show)",
    )


def add_keep_columns_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep-columns",
        action="append",
        metavar="NAME[,...]",
        help="your own columns, such as desk,rights, to publish with each line as `extra`",
    )


def read_options(args: argparse.Namespace, *, require_date: bool = False) -> "ReadOptions":
    """The options that the flags stand for. A job that needs dates sets `require_date`."""
    from chronoglot.schemas.read_options import ReadOptions

    return ReadOptions(
        language=args.language or "",
        topic=(args.topic or "").strip(),
        columns=_columns(args.columns or []),
        encoding=args.encoding or ReadOptions.encoding,
        date_order=args.date_order,
        require_date=require_date,
        uses_dates=require_date or hasattr(args, "tagger"),
        keep_columns=",".join(getattr(args, "keep_columns", None) or ()),
    )


def _columns(flags: list[str]) -> dict[str, str]:
    columns = {}
    for pair in (pair for flag in flags for pair in flag.split(",")):
        field, _, name = map(str.strip, pair.partition("="))
        if not name:
            raise InputError(f"--columns {pair}: write FIELD=NAME, such as text=Story.")
        columns[field.lower()] = name
    return columns
