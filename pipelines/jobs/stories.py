"""The steps that sort a job's corpus: into stories, or by a query."""

import dataclasses
import logging
import os
from collections.abc import Sequence

import apache_beam as beam
import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.events.excerpts import without_repeats
from chronoglot.model.stories.sketches import sketch
from chronoglot.pipelines.jobs.corpus import Corpus, write_corpus
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.articles import DEFAULT_TOPIC, Article, Document
from chronoglot.schemas.cache_rows import LATEST
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.parquet import read_table
from chronoglot.schemas.runs import SKIPPED_FILE
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.stories import (
    MEMBERS_FILE,
    STORIES_FILE,
    STORIES_PAGE,
    Absence,
    Sketch,
    StoryList,
)
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.exports.pages import stories_page
from chronoglot.transforms.stories.finding import FindStories
from chronoglot.transforms.stories.queries import FocusOnQuery
from chronoglot.transforms.stories.story_files import stories_from_json

_log = logging.getLogger("chronoglot")

_SAMPLED_ARTICLES, _SAMPLED_SHARDS, _FEWEST_TO_TELL = 300, 30, 8


def find_stories(
    intake: Intake, output: str | os.PathLike[str], models: ModelChoice, beam_flags: Sequence[str]
) -> StoryList | None:
    """The stories job. A dry run gives None."""
    with start_job("stories", output, beam_flags) as job:
        corpus = take_in(job, as_one_pile(intake))
        needs_embedder = len(corpus.statistics.languages()) > 1
        chosen = models.embedder_alone(job, intake) if needs_embedder else store_alone(intake)
        _, found = sort_into_stories(job, corpus, chosen, 0)
        if found:
            job.staged.write(STORIES_PAGE, stories_page(found))
    return found


def as_one_pile(intake: Intake) -> Intake:
    """Whatever topics the input has, a text counts once."""
    options = dataclasses.replace(intake.options, topic=DEFAULT_TOPIC)
    records = [
        dataclasses.replace(each, topic=DEFAULT_TOPIC) if isinstance(each, Article) else each
        for each in intake.records
    ]
    return dataclasses.replace(intake, options=options, records=records)


def store_alone(intake: Intake) -> Models:
    return Models(store=intake.store and absolute(intake.store))


def sort_into_stories(
    job: Job, corpus: Corpus, models: Models, most: int | None
) -> tuple[Corpus, StoryList | None]:
    latest = Folder(models.store) / LATEST if models.store else None
    earlier = [job.output.url, latest.url] if latest else []
    find = FindStories(models, most, job.staged.url, earlier, job.stamp.night)
    corpus = write_corpus(
        job, "stories", "Finding the stories", lambda start, _: start | corpus.read() | find, corpus
    )
    if job.runner.is_dry_run:
        return corpus, None
    found = stories_from_json(job.staged.read(STORIES_FILE), STORIES_FILE)
    job.report["stories"] = {"found": len(found.stories), "unsorted": found.unsorted}
    _log.info("Found %s stories, and %s articles in none", len(found.stories), found.unsorted)
    for story in found.stories:
        for other in story.split_from:
            _log.info("%s has split from %s", story.id, other)
        for other in story.merged:
            _log.info("%s has merged into %s", other, story.id)
    if latest:
        job.keep_when_published(latest, [MEMBERS_FILE, STORIES_FILE])
    return corpus, found


def focus_on_queries(
    job: Job, corpus: Corpus, requests: Sequence[TimelineRequest], models: Models
) -> tuple[Corpus, list[Absence]]:
    """Also gives the queries that found nothing."""
    folder = job.work / "absences"

    def focused(start: beam.Pipeline, left_out: ErrorHandler) -> PCollection:
        return start | corpus.read() | FocusOnQuery(requests, models, left_out, folder.url)

    kept = write_corpus(job, "query", "Finding what the query asks for", focused, corpus)
    if job.runner.is_dry_run:
        return kept, []
    if dropped := kept.statistics.total("filtered") - corpus.statistics.total("filtered"):
        counts = job.report["counts"]
        counts |= {"used": counts["used"] - dropped, "filtered": counts["filtered"] + dropped}
    absences = [msgspec.json.decode(folder.read(name), type=Absence) for name in folder.files()]
    absent = {each.topic: each for each in absences if each.topic not in kept.statistics.topics}
    if dropped and kept.statistics.topics:
        listed = job.output.path(SKIPPED_FILE)
        _log.info("%s articles are not about the query. %s lists them", f"{dropped:,}", listed)
    return kept, [absent[topic] for topic in sorted(absent)]


def warn_of_several_stories(job: Job, corpus: Corpus) -> None:
    """Judged by a sample of the articles that were given no topic."""
    topic = DEFAULT_TOPIC
    if sum(corpus.statistics.languages(topic).values()) < _FEWEST_TO_TELL:
        return
    from chronoglot.model.stories.sorting import clearly_several

    paths = corpus.paths[:: 1 + len(corpus.paths) // _SAMPLED_SHARDS]
    table = pa.concat_tables(read_table(path).filter(pc.field("topic") == topic) for path in paths)
    first = pc.sort_indices(table["digest"])[:_SAMPLED_ARTICLES]
    sketches = map(sketch, without_repeats(from_table(table.take(first), Document, paths[0])))
    if len(first) and (names := clearly_several(sorted(sketches, key=Sketch.order))):
        job.warn(
            f"These articles are about several stories ({'; '.join(names)}). "
            "Add --stories all for a timeline of each, or --query for one of them."
        )
