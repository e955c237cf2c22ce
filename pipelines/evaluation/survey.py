"""What the corpus published on each day."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.pipelines.evaluation.collect import collect
from chronoglot.pipelines.jobs.corpus import Corpus
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.timelines import Coverage
from chronoglot.transforms.base import PCollection


@dataclass(frozen=True, slots=True)
class PublicationDay:
    topic: str
    coverage: Coverage
    sentences: int
    digest: str
    """Changes when any of its articles does."""


def survey(job: Job, corpus: Corpus) -> list[PublicationDay]:
    """One for each topic, language and day. Every article of an evaluation has a date."""

    def build(pipeline: beam.Pipeline) -> PCollection:
        by_day = pipeline | corpus.read() | beam.Map(_by_day) | beam.GroupByKey()
        return by_day | beam.MapTuple(_publication_day)

    return collect(job, "survey", "Counting each day's articles", build, PublicationDay)


def _by_day(document: Document) -> tuple[tuple[str, str, str], tuple[str, int]]:
    key = document.topic, document.language, str(document.published)
    return key, (f"{document.id} {document.url} {document.digest}", len(document.sentences))


def _publication_day(
    key: tuple[str, str, str], articles: Iterable[tuple[str, int]]
) -> PublicationDay:
    topic, language, day = key
    identities, lengths = zip(*sorted(articles), strict=True)
    coverage = Coverage(dt.date.fromisoformat(day), language, len(identities))
    return PublicationDay(topic, coverage, sum(lengths), text_key(repr((key, identities))))
