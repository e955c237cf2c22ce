"""`--config`: a TOML file of the timeline command's flags, its topics and Beam's options."""

import argparse
import copy
import datetime as dt
import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from posixpath import basename
from typing import Any

from chronoglot.pipelines.cli.console import log_format_among, set_style
from chronoglot.pipelines.cli.job_flags import day, positive
from chronoglot.pipelines.cli.nightly_settings import MOST_DAYS, Settings, TopicSettings, checked
from chronoglot.schemas.errors import InputError

_MAX_BYTES = 5_000_000
_WATCHED_KEYS = ("output", "dossier", "status", "metrics")
_PATH_KEYS = ("inputs", "store", "edits", *_WATCHED_KEYS)
_MODEL_KEYS = ("checkpoint", "translator", "embedder")
_BEAM_PATH_KEYS = ("setup_file", "requirements_file", "extra_package", "flink_job_server_jar")


def add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("nightly builds")
    group.add_argument("--config", metavar="FILE", help="a TOML file of settings; flags win")
    group.add_argument(
        "--today", type=day, metavar="DAY", help="the day that {date} in a path stands for"
    )
    group.add_argument(
        "--days",
        type=_days,
        default=1,
        metavar="N",
        help="in an input, it stands for N days (1)",
    )
    parser.set_defaults(topics={})


def configure(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Make the file's settings the parser's defaults, so that flags override them."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("config", "runner", *_WATCHED_KEYS):
        early.add_argument(f"--{name}", nargs="?")
    given, content = early.parse_known_args(argv)[0], dict[str, Any]()
    if not given.config:
        return
    try:
        content = _load(given.config)
        # At once, so that a fault in the rest of the file is reported in the form that it asks for.
        set_style(log_format_among(argv) or content.get("log-format", content.get("log_format")))
        _set_defaults(parser, content, given, argv)
    except InputError:
        with _watched_for(given, content):
            raise


def _watched_for(
    given: argparse.Namespace, content: Mapping[str, Any]
) -> AbstractContextManager[object]:
    """Last night's "ok" must not outlive a night that a faulty file has stopped."""
    from chronoglot.pipelines.dossier.dossier import place_of_dossier
    from chronoglot.pipelines.runtime.status import watched
    from chronoglot.schemas.files import absolute
    from chronoglot.schemas.status import STATUS_FILE

    folder = os.path.dirname(given.config)
    filed = {k: _beside(folder, v, k) for k, v in content.items() if v and isinstance(v, str)}
    paths = (getattr(given, key) or filed.get(key) for key in _WATCHED_KEYS)
    output, dossier, status, metrics = (absolute(each) if each else "" for each in paths)
    place = place_of_dossier(dossier, output) if output else None
    files = [place.path(STATUS_FILE)] if place and place.exists(STATUS_FILE) else []
    return watched(dt.date.today(), files + [status] * bool(status), metrics, basename(output))


def _set_defaults(
    parser: argparse.ArgumentParser,
    content: Mapping[str, Any],
    given: argparse.Namespace,
    argv: Sequence[str],
) -> None:
    path = given.config
    defaults = _settings(content, Settings, path, "")
    flagged = {word[2:].partition("=")[0] for word in argv if word.startswith("--")}
    topics = {}
    for name, table in defaults.get("topics", {}).items():
        if not name or name != name.strip():
            raise InputError(f'{path}: topics."{name}": a name cannot be empty or end in a space')
        topics[name] = _settings(table, TopicSettings, path, f"topics.{name}.")
    for action in parser._actions:
        if action.dest in defaults or (topics and all(action.dest in t for t in topics.values())):
            action.required = False
    defaults["topics"] = {
        name: {key: value for key, value in own.items() if key not in flagged}
        for name, own in topics.items()
    }
    defaults["beam_flags"] = _beam_flags(defaults.pop("beam", {}), path, given.runner)
    parser.set_defaults(**defaults)


def _settings(
    table: Mapping[str, Any], kind: type[TopicSettings], path: str, prefix: str
) -> dict[str, Any]:
    """Relative paths start at the file's folder."""
    settings, folder = checked(table, kind, f"{path}: {prefix}"), os.path.dirname(path)
    for name in settings.keys() & {*_PATH_KEYS, *_MODEL_KEYS} - {"inputs"}:
        settings[name] = _beside(folder, settings[name], name)
    if "inputs" in settings:
        settings["inputs"] = [_beside(folder, each, "inputs") for each in settings["inputs"]]
    return settings


def topic_settings(args: argparse.Namespace) -> dict[str | None, argparse.Namespace]:
    """The arguments as they hold for each topic of the file, or for all topics under None."""
    merged: dict[str | None, argparse.Namespace] = {}
    for topic, settings in (args.topics or {None: {}}).items():
        merged[topic] = copy.copy(args)
        vars(merged[topic]).update(settings)
    return merged


def _days(text: str) -> int:
    if positive(text) > MOST_DAYS:
        raise argparse.ArgumentTypeError(f"{text} is more than the limit of {MOST_DAYS:,}")
    return int(text)


def _load(path: str) -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_MAX_BYTES + 1)
        if len(text) > _MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {_MAX_BYTES:,} characters")
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML in UTF-8: {error}") from error


def _beam_flags(table: Mapping[str, Any], path: str, runner: str | None) -> list[str]:
    """`runner` is the command line's. It decides which options the file may hold."""
    if not table:
        return []
    from chronoglot.pipelines.runtime.runners import Runner

    flags, chosen = [], f"--runner={runner or table.get('runner', 'DirectRunner')}"
    for key, value in sorted(table.items(), key=lambda item: item[0] != "runner"):
        name = key.replace("-", "_")
        own = [
            f"--{name}" if each is True else f"--{name}={_beam_value(each, name, path)}"
            for each in (value if isinstance(value, list) else [value])
            if each is not False
        ]
        try:
            Runner([*own, chosen])
        except InputError as error:
            raise InputError(f"{path}: beam.{key}: {error}") from error
        flags += own
    return flags


def _beam_value(value: object, name: str, path: str) -> str:
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    return _beside(os.path.dirname(path), str(value), name)


def _beside(folder: str, text: str, name: str) -> str:
    path = os.path.join(folder, os.path.expanduser(text))
    # A model's name may be a hub id instead.
    is_folder = name in _MODEL_KEYS and (text.startswith((".", "~")) or os.path.isdir(path))
    is_path = name in (*_PATH_KEYS, *_BEAM_PATH_KEYS) or is_folder
    return path if is_path and "://" not in text else text
