"""The default method's way from tagged documents to the events of each timeline."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.events.event_search import find_events
from chronoglot.model.events.weights import shipped_weights
from chronoglot.model.summarizers import needs_vectors
from chronoglot.model.summarizers.days import summarize_dates
from chronoglot.schemas.articles import CLEANED, FOCUSED, Document
from chronoglot.schemas.candidates import DayDraft, DayPool
from chronoglot.schemas.settings import FUSION, Models, TimelineRequest, finds_events
from chronoglot.transforms.base import PCollection, Stage, WiringError
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.ingest.tagging import refuse_untagged
from chronoglot.transforms.timeline.excerpts import DiscountRepeats, ExcerptDocuments
from chronoglot.transforms.timeline.ranking import RankDates
from chronoglot.transforms.timeline.relevance import WeighBySubject
from chronoglot.transforms.timeline.shortlisting import ShortlistCandidates
from chronoglot.transforms.timeline.witnesses import SearchForReports

_SENTENCES_PER_BATCH = 4000


@dataclass(eq=False)
class FindEvents(Stage):
    """Decides what happened, when, how much it matters, and which sentences tell it, best first.

    Gives a draft for each day of each timeline. With a query, it follows `FocusOnQuery`.
    """

    takes, gives, follows = (Document,), DayDraft, "CleanArticles() | TagDates()"

    requests: Sequence[TimelineRequest]
    models: Models
    ranker: str = FUSION

    def expand(self, documents: PCollection) -> PCollection:
        refuse_untagged(self, documents)
        requests, models = list(dict.fromkeys(self.requests)), self.models
        models.check_targets(request.target for request in requests)
        if any(request.query for request in requests):
            _ = documents | beam.Map(_require_focus)
        excerpts = (
            documents | ExcerptDocuments(requests) | DiscountRepeats() | WeighBySubject(requests)
        )
        days = excerpts | RankDates(requests, self.ranker, spares=True)
        timelines = (
            (excerpts, days)
            | ShortlistCandidates(models)
            | beam.Map(lambda pool: (pool.chosen_by[0].timeline_key, pool))
            | beam.GroupByKey()
            | beam.MapTuple(lambda _, pools: list(pools))
        )
        drafts = timelines | RunModel(
            "events",
            functools.partial(load_embed, models),
            functools.partial(_draft_timelines, models=models),
            lambda pools: sum(len(pool.candidates) for pool in pools),
            _SENTENCES_PER_BATCH,
            models.accelerator,
        )
        return (excerpts, drafts) | SearchForReports(models)


def _require_focus(document: Document) -> None:
    if CLEANED in document.steps and FOCUSED not in document.steps:
        raise WiringError(
            "A request has a query, so FindEvents follows FocusOnQuery(requests, models)."
        )


def _draft_timelines(
    timelines: Sequence[list[DayPool]], embed: Embed, models: Models
) -> list[DayDraft]:
    """One of the paper's summarizers may choose a day's sentences in place of its events."""
    by_events, drafts = [], list[DayDraft]()
    for pools in timelines:
        if finds_events(summarizer := pools[0].chosen_by[0].request.summarizer):
            by_events.append(pools)
            continue
        for pool in embed_sentences(pools, embed) if needs_vectors([summarizer]) else pools:
            drafts += summarize_dates(pool, models)
    return drafts + find_events(by_events, embed, models, shipped_weights())
