"""What a build did not keep: any day's events, and any sentence in the reader's language.

All that the workbench needs of Beam and the models is here. It runs in a `Helper`'s process.
"""

import datetime as dt
import functools
from collections.abc import Sequence
from dataclasses import replace

import apache_beam as beam

from chronoglot.model.dates.tagging import find_mentions, with_mentions
from chronoglot.model.embedding import DEFAULT_EMBEDDER, prepare_embedder
from chronoglot.model.translation import prepare_translation
from chronoglot.model.translation.planning import stray_languages
from chronoglot.pipelines.asking.lines import results_of, write_lines
from chronoglot.pipelines.asking.scope import Scope
from chronoglot.pipelines.runtime.models import choose_models
from chronoglot.pipelines.workbench.materials import Materials
from chronoglot.schemas.answers import Finding
from chronoglot.schemas.articles import DEFAULT_TOPIC, Document
from chronoglot.schemas.candidates import Candidate, DayDraft
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.schemas.timelines import TimelineSentence
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.ingest.cleaning import CleanArticles
from chronoglot.transforms.ingest.keeping import ReadKeptArticles
from chronoglot.transforms.ingest.tagging import TagDates
from chronoglot.transforms.stories.queries import FocusOnQuery
from chronoglot.transforms.timeline.find_events import FindEvents

_NEARBY_DAYS = 14
_SENTENCES, _RUNNERS_UP = 3, 6


def get_ready(materials: Materials | None = None) -> None:
    """Does beforehand what the first question would wait for."""
    if materials:
        _documents(materials)
        _models(materials)


def candidates_of(materials: Materials, day: dt.date) -> tuple[Candidate, ...]:
    """Each with its event, best first, as the default method finds them."""
    documents = [each for each in _documents(materials) if _bears_on(each, day)]
    request = TimelineRequest(
        target=materials.target,
        dates=1,
        sentences=_SENTENCES,
        more=_RUNNERS_UP,
        start=day,
        end=day,
        edits=(Edit(kind="pin", date=day),),
    )
    if not documents:
        return ()
    find = FindEvents([request], _models(materials))
    drafts = results_of(lambda start: start | beam.Create(documents) | find, DayDraft)
    return max((each.candidates for each in drafts if each.day.date == day), key=len, default=())


def lines_for(
    materials: Materials, day: dt.date, sentences: Sequence[Candidate | tuple[Document, int]]
) -> list[TimelineSentence]:
    """Translated and checked as a build would. A sentence may be a place in a document."""
    candidates = [
        each if isinstance(each, Candidate) else _candidate(*each, materials.tagger)
        for each in sentences
    ]
    is_foreign = any(each.language != materials.target for each in candidates)
    models = _translating(materials) if is_foreign else Models()
    return write_lines([(day, each) for each in candidates], materials.target, models)


def answers_to(scope: Scope, question: str) -> list[Finding]:
    # Its libraries are for those who ask.
    from chronoglot.pipelines.asking.searching import find_answers

    return find_answers(scope, question)


def _candidate(document: Document, index: int, tagger: str) -> Candidate:
    return Candidate.of(with_mentions(document, find_mentions(document, tagger)), index, 0)


def _bears_on(document: Document, day: dt.date) -> bool:
    is_near = document.published and abs((document.published - day).days) <= _NEARBY_DAYS
    return bool(is_near) or any(day in each.days for each in document.sentences)


@functools.lru_cache(maxsize=2)
def _documents(materials: Materials) -> list[Document]:
    store, members, topic = materials.store, materials.members, materials.topic

    def read(start: beam.Pipeline) -> PCollection:
        as_topic = DEFAULT_TOPIC * bool(members)
        articles = start | ReadKeptArticles(
            materials.dossier, materials.shards, materials.inputs, as_topic
        )
        if members:
            articles |= beam.Filter(lambda each: each.id in members)
        documents = articles | CleanArticles(store=store) | TagDates(materials.tagger, store)
        if members or not any(request.query for request in materials.requests):
            return documents
        return documents | FocusOnQuery(materials.requests, _models(materials))

    found = results_of(read, Document)
    return [replace(each, topic=topic) for each in found if members or each.topic == topic]


@functools.lru_cache(maxsize=8)
def _models(materials: Materials) -> Models:
    names, articles = materials.models, dict(materials.articles)
    models = choose_models(
        articles,
        [materials.target],
        translator=names.translator,
        embedder=names.embedder or DEFAULT_EMBEDDER,
        device="cpu" if names.device == "cpu" else "auto",
        store=materials.store,
        strays=stray_languages(articles),
        llm_url=names.llm_url,
    )
    if models.embedder:
        prepare_embedder(models.embedder)
    return models


@functools.lru_cache(maxsize=8)
def _translating(materials: Materials) -> Models:
    prepare_translation((models := _models(materials)).translation)
    return models
