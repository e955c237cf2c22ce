"""The default method's way from tagged documents to the events of each timeline."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import select_days
from chronoglot.model.events.weights import shipped_weights
from chronoglot.model.summarizers import needs_vectors
from chronoglot.model.summarizers.days import summarize_dates
from chronoglot.schemas.articles import CLEANED, FOCUSED, Document
from chronoglot.schemas.candidates import DayDraft, DayPool
from chronoglot.schemas.settings import FUSION, Models, TimelineRequest, finds_events
from chronoglot.transforms.base import PCollection, Stage, WiringError
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.ingest.tagging import refuse_untagged
from chronoglot.transforms.timeline.embedding import EmbedSentences
from chronoglot.transforms.timeline.excerpts import DiscountRepeats, ExcerptDocuments
from chronoglot.transforms.timeline.ranking import RankDates
from chronoglot.transforms.timeline.relevance import WeighBySubject
from chronoglot.transforms.timeline.shortlisting import ShortlistCandidates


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
        excerpts = documents | ExcerptDocuments() | DiscountRepeats() | WeighBySubject(requests)
        days = excerpts | RankDates(requests, self.ranker, spares=True)
        pools = (excerpts, days) | ShortlistCandidates(models)
        if needs_vectors(request.summarizer for request in requests):
            pools |= EmbedSentences(models)
        return (
            pools
            | beam.Map(lambda pool: (pool.chosen_by[0].timeline_key, pool))
            | beam.GroupByKey()
            | beam.Values()
            | flat_map("events", _draft_timeline, models)
        )


def _require_focus(document: Document) -> None:
    if CLEANED in document.steps and FOCUSED not in document.steps:
        raise WiringError(
            "A request has a query, so FindEvents follows FocusOnQuery(requests, models)."
        )


def _draft_timeline(group: Iterable[DayPool], models: Models) -> list[DayDraft]:
    pools, weights = list(group), shipped_weights()
    request = pools[0].chosen_by[0].request
    if not finds_events(request.summarizer):
        return [draft for pool in pools for draft in summarize_dates(pool, models)]
    embedder = models.embedder.name if models.embedder else ""
    clustered = [cluster_events(pool, embedder, weights.sentences) for pool in pools]
    return select_days(
        clustered, functools.partial(models.can_show, target=request.target), weights
    )
