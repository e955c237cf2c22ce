"""The annotate job: every sentence, with the days that it mentions."""

import os
from collections.abc import Sequence

import apache_beam as beam

from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.models import warn_of_tagger
from chronoglot.schemas.articles import AnnotatedSentence
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.exports.sentence_table import sentence_rows
from chronoglot.transforms.records import WriteTables


def annotate(intake: Intake, output: str | os.PathLike[str], beam_flags: Sequence[str] = ()) -> Job:
    with start_job("annotate", output, beam_flags) as job:
        corpus = take_in(job, intake)
        warn_of_tagger(job, intake.tagger or "builtin", corpus.statistics.languages())
        write = WriteTables(job.staged.path("sentences"), AnnotatedSentence)
        job.run(
            "annotate",
            "Writing the sentences",
            lambda pipeline: (
                pipeline | beam.Create(corpus.paths) | map_each("load", sentence_rows) | write
            ),
        )
    return job
