"""Finding, in another system's folder, its timeline for each task."""

import functools
import itertools
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import DatedSummaries
from chronoglot.transforms.exports.folders import topic_folders
from chronoglot.transforms.readers.saved_timelines import read_timelines

_FORMATS = (".json", ".txt", ".jsonl")
_COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zip")

OutsideSystems = dict[str, list[tuple[Task, DatedSummaries]]]
"""Each system's timelines, by its name."""


def load_systems(
    arguments: Sequence[str], tasks: Sequence[Task], methods: Collection[str]
) -> OutsideSystems:
    """Each argument is NAME=DIR or DIR. `methods` will stand in the same tables."""
    systems: OutsideSystems = {}
    for argument in arguments:
        name, equals, folder = argument.partition("=")
        if not equals or os.path.isdir(argument):
            name, folder = os.path.basename(os.path.abspath(argument)), argument
        name, folder = " ".join(name.split()), os.path.expanduser(folder)
        if not os.path.isdir(folder):
            raise InputError(f"--system {argument}: {folder!r} is not a local folder")
        if not name or not name.isprintable():
            raise InputError(f"--system {argument}: give it a printable name, as NAME=DIR")
        if name in systems or name in methods:
            raise InputError(f"--system {argument}: the name {name} is taken. Use OTHER=DIR.")
        systems[name] = list(_timelines(Path(folder), tasks))
    return systems


def _timelines(folder: Path, tasks: Sequence[Task]) -> Iterator[tuple[Task, DatedSummaries]]:
    read = functools.cache(read_timelines)
    for task in tasks:
        same_topic = [other for other in tasks if other.topic == task.topic]
        file = _find(folder, task, targets={other.target for other in same_topic})
        # In news-tls's layout, the lines answer the references in their order.
        by_line = file.parent == folder / task.topic and file.name.startswith("timelines.")
        answered = same_topic if by_line else [task]
        timelines = read(file)
        if len(timelines) != len(answered):
            expected = f"{len(answered)}, one for each reference" if by_line else "1"
            raise InputError(f"{file}: holds {len(timelines)} timelines. Expected {expected}.")
        yield task, timelines[answered.index(task)]


def _find(folder: Path, task: Task, targets: Collection[str]) -> Path:
    own_layout = f"{topic_folders([task.topic])[task.topic]}/{task.target}/timeline"
    with_language = [own_layout, f"{task.target}/{task.topic}"]
    without_language = [task.topic, f"{task.topic}/timelines", f"{task.topic}/{task.name}"]
    places = dict.fromkeys([*with_language, *without_language])
    found = {
        file: place
        for place, *endings in itertools.product(places, _FORMATS, _COMPRESSIONS)
        if os.path.isfile(file := folder / "".join([place, *endings]))
    }
    if folder / f"{own_layout}.json" in found:
        # `chronoglot timeline` writes the same timeline in both formats.
        found.pop(folder / f"{own_layout}.txt", None)

    wanted = f"{task.topic} in {task.target} (reference {task.name})"
    if not found:
        raise InputError(
            f"{folder}: has no timeline for {wanted}. Looked for {', '.join(places)}, each with "
            f"{', '.join(_FORMATS)}. --topics and --targets choose what to score."
        )
    if len(found) > 1:
        raise InputError(f"Several timelines for {wanted}: {', '.join(map(str, found))}. Keep one.")
    [(file, place)] = found.items()
    if len(targets) > 1 and place not in with_language:
        raise InputError(
            f"{file}: names no language, and {task.topic} has references in "
            f"{', '.join(sorted(targets))}. Move it to <language>/{task.topic}{file.suffix}, or "
            "choose one language with --targets."
        )
    return file
