"""Timelines from Python, in one call."""

import contextlib
import dataclasses
import datetime as dt
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

from chronoglot.pipelines.jobs.intake import Intake
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.jobs.timeline import TimelineJob
from chronoglot.pipelines.methods import summarizer_for
from chronoglot.pipelines.runtime.models import language_codes
from chronoglot.schemas.articles import Article
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.read_options import DateOrder, ReadOptions
from chronoglot.schemas.runs import REJECTED_FILE
from chronoglot.schemas.settings import FUSION, TimelineRequest
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.readers.reading import read_records

Location: TypeAlias = str | os.PathLike[str]


class _Timelines(list[Timeline]):
    def _repr_html_(self) -> str:
        return "\n".join(timeline._repr_html_() for timeline in self)


def build_timelines(
    articles: Location | Iterable[Any],
    target: str | Iterable[str],
    *,
    output: Location | None = None,
    dates: int | None = None,
    sentences: int = 2,
    more: int = 2,
    start: dt.date | str | None = None,
    end: dt.date | str | None = None,
    query: str = "",
    language: str = "",
    topic: str = "",
    columns: Mapping[str, str] | None = None,
    encoding: str = ReadOptions.encoding,
    date_order: DateOrder | None = None,
    method: str = FUSION,
    summarizer: str | None = None,
    ranker: str | None = None,
    tagger: str = "builtin",
    translator: str = "auto",
    embedder: str | None = None,
    checkpoint: Location | None = None,
    device: str = "auto",
    store: Location | None = None,
    beam_options: Sequence[str] = (),
    llm_url: str | None = None,
    stories: int | Literal["all"] | None = None,
    edits: Location | None = None,
    retire: Sequence[str] = (),
    restore: Sequence[str] = (),
    keep_columns: Sequence[str] = (),
    dossier: Location | None = None,
) -> list[Timeline]:
    """A timeline for each topic and target, by topic and then in the order of `target`.

    `articles` is a path or glob, a list of them, a list of dicts or `Article`s, or a pandas
    DataFrame. The other arguments are the flags of `chronoglot timeline`. Its files are kept only
    if `output` is given. A notebook displays the result, and each timeline in it.

    Raises `InputError` for a wrong call or unusable input, and `ChronoglotError` for a failed run.
    """
    if stories not in (None, "all") and not (isinstance(stories, int) and stories > 0):
        raise InputError(f"--stories {stories}: neither all nor a whole number of 1 or more")
    targets = language_codes(target)
    requests = [
        TimelineRequest(
            target=code,
            dates=dates,
            sentences=sentences,
            more=more,
            start=_day("start", start),
            end=_day("end", end),
            query=query,
            summarizer=summarizer_for(method, summarizer),
        )
        for code in targets
    ]
    options = ReadOptions(
        language=language,
        topic=topic,
        columns=columns or {},
        encoding=encoding,
        date_order=date_order,
        require_date=True,
        keep_columns=keep_columns,
    )
    intake = Intake(options=options, tagger=tagger, store=_text(store))
    models = ModelChoice(
        translator=translator,
        embedder=embedder,
        device=device,
        checkpoint=_text(checkpoint),
        llm_url=llm_url,
    )
    with contextlib.nullcontext(output) if output else _scratch_folder() as folder:
        built = TimelineJob(
            intake=_with_articles(intake, articles),
            requests=requests,
            output=folder,
            method=method,
            ranker=ranker,
            models=models,
            beam_flags=beam_options,
            stories=stories,
            edits=edits,
            dossier=dossier or (None if output else False),
            retire=[retire] if isinstance(retire, str) else retire,
            restore=[restore] if isinstance(restore, str) else restore,
        ).run()
    ordered = sorted(built.timelines.values(), key=lambda t: (t.topic, targets.index(t.language)))
    return _Timelines(ordered)


def _with_articles(intake: Intake, articles: Any) -> Intake:
    # Whoever holds a DataFrame has imported pandas, which Chronoglot does not need.
    if (pandas := sys.modules.get("pandas")) and isinstance(articles, pandas.DataFrame):
        articles = articles.reset_index(drop=not any(articles.index.names)).to_dict("records")
    alone = isinstance(articles, str | os.PathLike | Mapping | Article)
    items: list[Any] = [articles] if alone else list(articles)
    if not items:
        raise InputError("No articles were given.")
    if all(isinstance(item, str | os.PathLike) for item in items):
        return dataclasses.replace(intake, paths=items)
    records = (dataclasses.asdict(item) if isinstance(item, Article) else item for item in items)
    read = [
        dataclasses.replace(made, extra={**item.extra, **made.extra})
        if isinstance(item, Article) and isinstance(made, Article)
        else made
        for item, made in zip(items, read_records(records, intake.options), strict=True)
    ]
    return dataclasses.replace(intake, records=read)


@contextlib.contextmanager
def _scratch_folder() -> Iterator[Location]:
    """It outlives the run only if it lists rejected records, since a message then names it."""
    folder = Path(tempfile.mkdtemp(prefix="chronoglot-"))
    try:
        yield folder
    finally:
        if not any(listed.stat().st_size for listed in folder.rglob(REJECTED_FILE)):
            shutil.rmtree(folder)


def _day(name: str, value: dt.date | str | None) -> dt.date | None:
    try:
        day = dt.date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{name}={value!r} is not a day such as 2011-03-19") from None
    # A datetime is a date too, but cannot be compared with one.
    return day and dt.date(day.year, day.month, day.day)


def _text(path: Location | None) -> str | None:
    return os.fspath(path) if path else None
