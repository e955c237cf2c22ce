"""A few sentences, written between builds as a build would write them."""

import datetime as dt
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import apache_beam as beam

from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas.articles import DEFAULT_TOPIC
from chronoglot.schemas.candidates import Candidate, ChosenDay, DayDraft, DaySummary
from chronoglot.schemas.parquet import parquet_files, records_in
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.timelines import TimelineSentence
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.timeline.write_entries import WriteEntries

Record = TypeVar("Record")


def write_lines(
    sentences: Sequence[tuple[dt.date, Candidate]], target: str, models: Models
) -> list[TimelineSentence]:
    """Each is translated and checked, for the day that comes with it."""
    request = TimelineRequest(target=target, sentences=1, more=0)
    # With no event, a draft's sentence is written as it stands.
    drafts = [
        DayDraft(
            day=ChosenDay(
                request=request, topic=DEFAULT_TOPIC, date=day, score=0, length=1, place=n
            ),
            candidates=(replace(each, event=None),),
        )
        for n, (day, each) in enumerate(sentences)
    ]
    write = WriteEntries(models)
    written = results_of(lambda start: start | beam.Create(drafts) | write, DaySummary)
    written.sort(key=lambda each: each.day.place)
    return [
        replace(summary.sentences[0], event=candidate.event)
        for summary, (_, candidate) in zip(written, sentences, strict=True)
    ]


def results_of(build: Callable[[beam.Pipeline], PCollection], record: type[Record]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        Runner().run("research", lambda start: build(start) | WriteRecords(folder, record))
        return [each for path in parquet_files(folder) for each in records_in(path, record)]
