"""What a nightly file may hold: the timeline command's flags, as TOML."""

import argparse
import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from chronoglot.pipelines.cli.job_flags import comma_list, number_or_all, share
from chronoglot.pipelines.methods import ALL_SUMMARIZERS, METHODS
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.read_options import DateOrder
from chronoglot.schemas.settings import LLM

MOST_DAYS = 10_000
_CHOICES = {"method": METHODS, "summarizer": ALL_SUMMARIZERS, "ranker": METHODS["fusion"].rankers}

_LISTS = ("inputs", "columns", "keep_columns", "target", "retire", "restore", "forget")

Text = Annotated[str, msgspec.Meta(min_length=1)]
Texts = Text | Annotated[list[Text], msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(ge=1)]


class TopicSettings(msgspec.Struct, forbid_unknown_fields=True):
    inputs: Texts | None = None
    target: Texts | None = None
    query: str | None = None
    dates: Positive | None = None
    sentences: Positive | None = None
    more: Annotated[int, msgspec.Meta(ge=0)] | None = None
    start: dt.date | None = None
    end: dt.date | None = None


class Settings(TopicSettings):
    output: Text | None = None
    store: Text | None = None
    max_rejected: Text | None = None
    today: dt.date | None = None
    days: Annotated[int, msgspec.Meta(ge=1, le=MOST_DAYS)] | None = None
    language: Text | None = None
    topic: Text | None = None
    columns: Texts | dict[str, str] | None = None
    keep_columns: Texts | None = None
    encoding: Text | None = None
    date_order: DateOrder | None = None
    method: Text | None = None
    summarizer: Text | None = None
    ranker: Text | None = None
    leads: Positive | None = None
    stories: Text | None = None
    edits: Text | None = None
    dossier: Text | None = None
    retire: Texts | None = None
    restore: Texts | None = None
    forget: Texts | None = None
    afresh: bool | None = None
    status: Text | None = None
    metrics: Text | None = None
    strict: bool | None = None
    stale_after: Positive | None = None
    tagger: Literal["builtin", "heideltime"] | None = None
    checkpoint: Text | None = None
    translator: Text | None = None
    embedder: Text | None = None
    llm_url: Text | None = None
    device: Literal["auto", "cpu", "cuda"] | None = None
    accelerator: Text | None = None
    verbose: bool | None = None
    log_format: Literal["text", "json"] | None = None
    topics: dict[str, dict[str, Any]] | None = None
    beam: dict[str, Any] | None = None


def checked(table: Mapping[str, Any], kind: type[TopicSettings], place: str) -> dict[str, Any]:
    """The settings that a table gives, as their flags would. Errors begin with `place`."""
    settings = {}
    for key, value in table.items():
        name = {"targets": "target"}.get(key, key.replace("-", "_"))
        if name not in kind.__struct_fields__:
            known = ", ".join(sorted(kind.__struct_fields__))
            raise InputError(f"{place}{key}: unknown setting. The settings are: {known}")
        # As on the command line, a number or a day may stand for text, and text for a number.
        given = value if isinstance(value, list | dict | bool) else str(value)
        try:
            typed = msgspec.convert({name: given}, kind, strict=False)
            settings[name] = _as_flag(name, getattr(typed, name))
        except (ValueError, argparse.ArgumentTypeError) as error:
            raise InputError(f"{place}{key}: {str(error).partition(' - at ')[0]}") from error
    if settings.get("start", dt.date.min) > settings.get("end", dt.date.max):
        raise InputError(f"{place}start is after end")
    return settings


def _as_flag(name: str, value: Any) -> Any:
    if name in _CHOICES and value not in _CHOICES[name] and not value.startswith(LLM):
        raise ValueError(f"{value} is not one of {', '.join(_CHOICES[name])}")
    if name == "columns" and isinstance(value, dict):
        return [f"{field}={column}" for field, column in value.items()]
    if name in _LISTS and isinstance(value, str):
        value = [value]
    if name == "target":
        value = comma_list(",".join(value))
        if unknown := [each for each in value or [","] if not normalize_language(each)]:
            raise ValueError(f"{unknown[0]} is an unknown language. Use a code such as en.")
    if name == "stories":
        return number_or_all(value)
    return share(value) if name == "max_rejected" else value
