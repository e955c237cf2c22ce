"""An editor's TOML file of pins, drops and corrections, read and written."""

import datetime as dt
import os
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, get_args

import msgspec

from chronoglot.model.text.language import detect_language
from chronoglot.schemas.edits import Edit, EditKind
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.timeline_json import read_saved_text
from chronoglot.transforms.exports.escaping import web_link

_ANY = ("topic", "target", "date")
_OF_AN_EXACT_PIN = ("first", "replaces", "articles", "line")
_KEYS = {
    "pin": (*_ANY, "text", "url", "original", "article_id", "exact", *_OF_AN_EXACT_PIN),
    "drop": (*_ANY, "original", "article_id", "exact"),
    "correct": (*_ANY, "original", "article_id", "text", "exact"),
    "check": ("topic", "target", "original", "article_id", "text"),
    "key": (*_ANY, "major"),
    "title": ("topic", "target", "text"),
    "phase": (*_ANY, "end", "text"),
}
_NEEDED = {
    "pin": ("date",),
    "drop": (),
    "correct": ("original", "text"),
    "check": ("original", "text"),
    "key": ("date",),
    "title": ("text",),
    "phase": ("date",),
}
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
    # The workbench keeps a dropped day's pins, for when the day is restored.
    steering = [edit for edit in edits if not edit.exact]
    for edit in steering:
        drops[edit.date] += [edit] * (edit.kind == "drop" and not edit.names_a_line)
    for pin in (edit for edit in steering if edit.kind == "pin"):
        for drop in drops[pin.date]:
            if drop.is_for(pin.topic or drop.topic, pin.target or drop.target):
                raise InputError(f"{name}: {pin.label} and {drop.label} both name {pin.date}")
    return edits


def _edits(tables: dict[str, Any], name: str) -> Iterator[Edit]:
    for kind, listed in tables.items():
        if kind not in get_args(EditKind) or not isinstance(listed, list):
            known = ", ".join(f"[[{each}]]" for each in _KEYS)
            raise InputError(f"{name}: {kind}: write each edit as {known}")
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
    given |= {key: _with_days(table[key]) for key in ("line", "articles") if key in table}
    fixed = {"kind": kind, "number": number, "exact": "exact" not in _KEYS[kind]}
    edit = msgspec.convert(fixed | given, Edit)
    if missing := [key for key in _NEEDED[kind] if not getattr(edit, key)]:
        raise ValueError(f"it needs {missing[0]}")
    if kind == "drop" and not (edit.date or edit.names_a_line):
        raise ValueError("it needs date, original or article_id")
    if edit.date and edit.end and edit.end < edit.date:
        raise ValueError("its end is before its date")
    if not edit.exact and (others := [key for key in _OF_AN_EXACT_PIN if key in table]):
        raise ValueError(f"{others[0]} goes with exact = true")
    if edit.line and not edit.quotes(edit.line.original):
        raise ValueError("its line has another original than it has")
    if edit.url and not (edit.text and web_link(edit.url)):
        raise ValueError("url is an http or https address, and goes with text")
    if edit.target and not normalize_language(edit.target):
        raise ValueError(f"target {edit.target} is an unknown language. Use a code such as en.")
    return replace(
        edit, target=normalize_language(edit.target) or "", text=" ".join(edit.text.split())
    )


def _with_days(value: Any) -> Any:
    """TOML has no null, so a source with no day has no such key."""
    if isinstance(value, list):
        return list(map(_with_days, value))
    if not isinstance(value, dict):
        return value
    undated = {"published": None} if "article_id" in value and "language" in value else {}
    return undated | {key: _with_days(each) for key, each in value.items()}


def edits_toml(edits: Iterable[Edit]) -> bytes:
    """What `read_edits` reads."""
    import tomli_w

    tables: dict[str, list[object]] = {kind: [] for kind in _KEYS}
    for edit in edits:
        table = _without_defaults(edit)
        tables[edit.kind].append({key: table[key] for key in _KEYS[edit.kind] if key in table})
    # Given a list of short tables, the library would put them all on a few lines.
    blocks = (
        f"[[{kind}]]\n" + tomli_w.dumps({kind: table}).removeprefix(f"[{kind}]\n")
        for kind, listed in tables.items()
        for table in listed
    )
    return "\n".join(blocks).encode()


def _without_defaults(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_without_defaults, value))
    if not is_dataclass(value):
        return value
    held = ((field, getattr(value, field.name)) for field in fields(value))
    return {
        field.name: _without_defaults(each)
        for field, each in held
        if each not in (None, field.default) and (each or field.default_factory is MISSING)
    }


def for_targets(edits: Sequence[Edit], targets: Collection[str]) -> tuple[Edit, ...]:
    """A correction or name that names none of several targets is for the one it is in."""
    return tuple(
        replace(edit, target=detect_language(edit.text, targets))
        if edit.kind in ("correct", "title", "phase")
        and edit.text
        and not edit.target
        and len(targets) > 1
        else edit
        for edit in edits
    )
