"""The steps that sort a job's corpus: into stories, or by a query."""

import dataclasses
import logging
import os
from collections.abc import Sequence

import apache_beam as beam
import msgspec
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.model.events.repeats import without_repeats
from chronoglot.model.stories.sketches import sketch
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.jobs.corpus import Corpus, write_corpus
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.schemas.articles import DEFAULT_TOPIC, Article
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.runs import SKIPPED_FILE
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.stories import (
    STORIES_FILE,
    STORIES_PAGE,
    Absence,
    Sketch,
    StoryList,
)
from chronoglot.transforms.base import PCollection, split_off
from chronoglot.transforms.exports.pages import stories_page
from chronoglot.transforms.ingest.article_shards import ShardFile
from chronoglot.transforms.stories.finding import FindStories
from chronoglot.transforms.stories.queries import FocusOnQuery
from chronoglot.transforms.stories.story_files import stories_from_json

_log = logging.getLogger("chronoglot")

_SAMPLED_ARTICLES, _SAMPLED_SHARDS, _FEWEST_TO_TELL = 300, 30, 8
_SAMPLED_CHARACTERS = 6000


def find_stories(
    intake: Intake, output: str | os.PathLike[str], models: ModelChoice, beam_flags: Sequence[str]
) -> StoryList | None:
    """The stories job. A dry run gives None."""
    with start_job("stories", output, beam_flags) as job:
        corpus = take_in(job, as_one_pile(intake))
        needs_embedder = len(corpus.statistics.languages()) > 1
        chosen = models.embedder_alone(job, intake) if needs_embedder else store_alone(intake)
        _, found = sort_into_stories(job, corpus, chosen, 0, job.staged, job.output)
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
    job: Job, corpus: Corpus, models: Models, most: int | None, folder: Folder, earlier: Folder
) -> tuple[Corpus, StoryList | None]:
    """Sorts the articles that have no topic. The lists in `folder` continue `earlier`'s."""

    def sorted_documents(pipeline: beam.Pipeline, _: ErrorHandler) -> PCollection:
        find = FindStories(models, most, folder.url, [earlier.url], job.stamp.night)
        if set(corpus.statistics.topics) <= {DEFAULT_TOPIC}:
            return pipeline | corpus.read() | find
        named, pile = split_off(pipeline | corpus.read(), lambda each: each.topic == DEFAULT_TOPIC)
        return (named, pile | find) | beam.Flatten()

    corpus = write_corpus(job, "stories", "Finding the stories", sorted_documents, corpus)
    if job.runner.is_dry_run:
        return corpus, None
    found = stories_from_json(folder.read(STORIES_FILE), STORIES_FILE)
    job.report["stories"] = {"found": len(found.stories), "unsorted": found.unsorted}
    _log.info("Found %s stories, and %s articles in none", len(found.stories), found.unsorted)
    for story in found.stories:
        for other in story.split_from:
            _log.info("%s has split from %s", story.id, other)
        for other in story.merged:
            _log.info("%s has merged into %s", other, story.id)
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
    dropped = kept.statistics.total("filtered") - corpus.statistics.total("filtered")
    absences = [msgspec.json.decode(folder.read(name), type=Absence) for name in folder.files()]
    absent = {each.topic: each for each in absences if each.topic not in kept.statistics.topics}
    if dropped and kept.statistics.topics:
        listed = job.output.path(SKIPPED_FILE)
        _log.info("%s articles are not about the query. %s lists them", f"{dropped:,}", listed)
    return kept, [absent[topic] for topic in sorted(absent)]


def several_stories(shards: Sequence[ShardFile]) -> list[str]:
    """The names of the largest, if the articles with no topic clearly are. A sample decides."""
    some = shards[:: 1 + len(shards) // _SAMPLED_SHARDS]
    pile = ((header, shard) for shard in some for header in shard.headers())
    own = sorted(
        (each for each in pile if each[0].topic == DEFAULT_TOPIC), key=lambda each: each[0]
    )
    # The earliest copy of each text, by a hash that is the same in any order.
    firsts = {header.fingerprint: (header, shard) for header, shard in reversed(own)}
    sample = [firsts[fingerprint] for fingerprint in sorted(firsts)[:_SAMPLED_ARTICLES]]
    if len(sample) < _FEWEST_TO_TELL:
        return []
    from chronoglot.model.stories.sorting import clearly_several

    wanted = {header.digest for header, _ in sample}
    texts = {
        digest: text[:_SAMPLED_CHARACTERS]
        for shard in {shard for _, shard in sample}
        for digest, text in shard.texts().items()
        if digest in wanted
    }
    documents = [clean_article(header.with_text(texts[header.digest])) for header, _ in sample]
    return clearly_several(sorted(map(sketch, without_repeats(documents)), key=Sketch.order))
