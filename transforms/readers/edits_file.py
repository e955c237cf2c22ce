"""An editor's TOML file of pins, drops and corrections."""

import datetime as dt
import os
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

import msgspec

from chronoglot.model.text.language import detect_language
from chronoglot.schemas.edits import Edit, EditKind
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.timeline_json import read_saved_text
from chronoglot.transforms.exports.escaping import web_link

_ANY = ("topic", "target", "date")
_KEYS = {
    "pin": (*_ANY, "text", "url", "original", "article_id"),
    "drop": (*_ANY, "original", "article_id"),
    "correct": (*_ANY, "original", "article_id", "text"),
}
_NEEDED = {"pin": ("date",), "drop": (), "correct": ("original", "text")}
_MOST_EDITS = 20_000


def read_edits(path: str | os.PathLike[str]) -> tuple[Edit, ...]:
    name = os.fspath(path)
    try:
        tables = tomllib.loads(read_saved_text(name))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid TOML: {error}") from error
    edits = tuple(_edits(tables, name))
    if len(edits) > _MOST_EDITS:
        raise InputError(f"{name}: has more than the limit of {_MOST_EDITS:,} edits")
    drops: dict[dt.date | None, list[Edit]] = defaultdict(list)
    for edit in edits:
        drops[edit.date] += [edit] * (edit.kind == "drop" and not edit.names_a_line)
    for pin in (edit for edit in edits if edit.kind == "pin"):
        for drop in drops[pin.date]:
            if drop.is_for(pin.topic or drop.topic, pin.target or drop.target):
                raise InputError(f"{name}: {pin.label} and {drop.label} both name {pin.date}")
    return edits


def _edits(tables: dict[str, Any], name: str) -> Iterator[Edit]:
    for kind, listed in tables.items():
        if kind not in get_args(EditKind) or not isinstance(listed, list):
            raise InputError(f"{name}: {kind}: write each edit as [[pin]], [[drop]] or [[correct]]")
        for number, table in enumerate(listed, 1):
            try:
                yield _edit(kind, number, table)
            except ValueError as error:
                raise InputError(f"{name}: {kind} {number}: {error}") from error


def _edit(kind: str, number: int, table: object) -> Edit:
    if not isinstance(table, dict):
        raise ValueError("it is not a table")
    if unknown := sorted(table.keys() - _KEYS[kind]):
        raise ValueError(f"{unknown[0]} is unknown. It may have: {', '.join(_KEYS[kind])}")
    # An id may be a number, and a day may stand in quotation marks.
    given = {
        key: value if isinstance(value, list | dict | bool) else str(value).strip()
        for key, value in table.items()
    }
    edit = msgspec.convert({**given, "kind": kind, "number": number}, Edit)
    if missing := [key for key in _NEEDED[kind] if not getattr(edit, key)]:
        raise ValueError(f"it needs {missing[0]}")
    if not (edit.date or edit.names_a_line):
        raise ValueError("it needs date, original or article_id")
    if edit.url and not (edit.text and web_link(edit.url)):
        raise ValueError("url is an http or https address, and goes with text")
    if edit.target and not normalize_language(edit.target):
        raise ValueError(f"target {edit.target} is an unknown language. Use a code such as en.")
    return replace(
        edit, target=normalize_language(edit.target) or "", text=" ".join(edit.text.split())
    )


def for_targets(edits: Sequence[Edit], targets: Collection[str]) -> tuple[Edit, ...]:
    """A correction that names none of several targets is for the one that it is written in."""
    return tuple(
        replace(edit, target=detect_language(edit.text, targets))
        if edit.kind == "correct" and not edit.target and len(targets) > 1
        else edit
        for edit in edits
    )
