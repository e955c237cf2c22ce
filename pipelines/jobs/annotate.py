"""The annotate job: every sentence, with the days that it mentions."""

import os
from collections.abc import Iterator, Sequence

import apache_beam as beam

from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.models import warn_of_tagger
from chronoglot.schemas.articles import AnnotatedSentence, Document
from chronoglot.transforms.io.parquet import WriteRecords


def annotate(intake: Intake, output: str | os.PathLike[str], beam_flags: Sequence[str] = ()) -> Job:
    with start_job("annotate", output, beam_flags) as job:
        corpus = take_in(job, intake)
        warn_of_tagger(job, intake.tagger or "builtin", corpus.statistics.languages())
        write = WriteRecords(job.staged.path("sentences"), AnnotatedSentence)
        job.run(
            "annotate",
            "Writing the sentences",
            lambda pipeline: pipeline | corpus.read() | beam.FlatMap(_rows) | write,
        )
    return job


def _rows(document: Document) -> Iterator[AnnotatedSentence]:
    for index, each in enumerate(document.sentences):
        place = (document.id, index, document.language, document.published)
        yield AnnotatedSentence(*place, each.text, each.days, document.topic, each.flaw)
