"""Benchmark data sets, and the protocol that turns each reference timeline into a task."""

import datetime as dt
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from chronoglot.schemas.articles import Article
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.scores import DatedSummaries
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.readers.planning import read_articles
from chronoglot.transforms.readers.saved_timelines import read_timelines

_ENTITY_MARGIN = dt.timedelta(days=7)
_MAX_KEYWORD_BYTES = 100_000


@dataclass(frozen=True, slots=True)
class Task:
    """One reference timeline."""

    topic: str
    target: str
    name: str
    """Tells the references of one topic and target apart."""
    reference: DatedSummaries
    inputs: tuple[str, ...]
    """The topic's articles, in all languages."""
    request: TimelineRequest
    """The protocol: all that a system learns of the reference."""

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.topic, self.name, self.target


def load_dataset(
    path: str | os.PathLike[str], *, language: str = "en", entities: bool = False
) -> list[Task]:
    """The tasks of the data set in a local folder, by topic and target, then in its own order.

    It is laid out by language (ML-Crisis) or by topic (Timeline17, Entities, news-tls), or is one
    topic's folder. `language` is the target where the layout names none. `entities` applies the
    protocol for a person's life: the name as the query, the reference cut to the span of the
    articles, and a week's margin around the window.
    """
    root = Path(path).absolute()
    if not root.is_dir():
        raise InputError(f"{path}: no such folder")
    if not (target := normalize_language(language)):
        raise InputError(f"--language {language}: unknown. Use a code such as es.")
    topics = [folder for folder in (root, *_folders(root)) if _article_files(folder)]
    if topics:
        tasks = [task for folder in topics for task in _topic_tasks(folder, target)]
    else:
        tasks = list(_multilingual_tasks(root))
    if not tasks:
        raise InputError(
            f"{path}: not a data set. Expected <lang>/<topic>/<date>/*.txt with "
            "<lang>/reference/<topic>.txt, or <topic>/articles.jsonl[.gz] with "
            "<topic>/timelines.jsonl or <topic>/reference/*.txt"
        )
    if entities:
        tasks = [_as_entity_task(task) for task in tasks]
    return sorted(tasks, key=lambda task: (task.topic, task.target))


def _multilingual_tasks(root: Path) -> Iterator[Task]:
    languages = _folders(root)
    for language in languages:
        for file in _reference_files(language):
            inputs = [each / file.stem for each in languages if (each / file.stem).is_dir()]
            if not inputs:
                raise InputError(f"{file}: no articles for it in {root}/<lang>/{file.stem}")
            if not (target := normalize_language(language.name)):
                raise InputError(f"{language}: name this folder after its language, such as es")
            for name, reference in _named_references(file):
                yield _task(file.stem, target, name, reference, inputs, "")


def _topic_tasks(folder: Path, language: str) -> Iterator[Task]:
    files = [*folder.glob("timelines.jsonl")] or _reference_files(folder)
    files = files or [*folder.glob("reference.txt")]
    if not files:
        raise InputError(f"{folder}: has articles, but no timelines.jsonl or reference/*.txt")
    query = _query(folder / "keywords.json")
    for file in files:
        for name, reference in _named_references(file):
            yield _task(folder.name, language, name, reference, _article_files(folder), query)


def _task(
    topic: str,
    target: str,
    name: str,
    days: DatedSummaries,
    inputs: Sequence[Path | str],
    query: str,
) -> Task:
    if not days:
        raise InputError(f"The reference {name!r} of {topic} has no entry to score against")
    request = TimelineRequest(
        target=target,
        topic=topic,
        dates=len(days),
        sentences=max(1, round(sum(map(len, days.values())) / len(days))),
        more=0,
        start=min(days),
        end=max(days),
        query=query,
    )
    return Task(topic, target, name, days, tuple(map(str, inputs)), request)


def _as_entity_task(task: Task) -> Task:
    articles = read_articles(task.inputs)
    published = {each.date for each in articles if isinstance(each, Article) and each.date}
    first, last = min(published, default=dt.date.max), max(published, default=dt.date.min)
    days = {day: texts for day, texts in task.reference.items() if first <= day <= last}
    cut = _task(task.topic, task.target, task.name, days, task.inputs, task.topic.replace("_", " "))
    start, end = min(days) - _ENTITY_MARGIN, max(days) + _ENTITY_MARGIN
    return replace(cut, request=replace(cut.request, start=start, end=end))


def _named_references(file: Path) -> Iterator[tuple[str, DatedSummaries]]:
    timelines = read_timelines(file)
    for number, timeline in enumerate(timelines, start=1):
        yield f"{file.stem}-{number}" if len(timelines) > 1 else file.stem, timeline


def _query(file: Path) -> str:
    if not file.exists():
        return ""
    if file.stat().st_size > _MAX_KEYWORD_BYTES:
        raise InputError(f"{file}: larger than the limit of {_MAX_KEYWORD_BYTES:,} bytes")
    try:
        keywords = msgspec.convert(json.loads(file.read_bytes()), list[str])
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{file}: cannot be read as JSON, a list of keywords: {error}") from error
    return " ".join(dict.fromkeys(" ".join(keywords).split()))


def _folders(parent: Path) -> list[Path]:
    return sorted(each for each in parent.glob("[!.]*") if each.is_dir())


def _reference_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("reference/[!.]*.txt"))


def _article_files(folder: Path) -> list[Path]:
    files = (folder / "articles.jsonl", folder / "articles.jsonl.gz")
    return [file for file in files if file.is_file()][:1]
