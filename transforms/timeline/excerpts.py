"""Cutting documents down to their leads and dated sentences."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.events.excerpts import excerpts_of, keep_lead
from chronoglot.model.events.repeats import discount_repeats
from chronoglot.schemas.articles import Document
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.batches import Batch, Unbatch, flat_map_batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.ingest.deferred import DeferredDocuments, followed_by
from chronoglot.transforms.ingest.repeats import CountRepeats


@dataclass(eq=False)
class ExcerptDocuments(Stage):
    """Keeps and judges each `Document`'s lead and dated sentences. An excerpt passes as it is."""

    requests: Sequence[TimelineRequest]
    store: str | os.PathLike[str] | None = None

    def expand(self, documents: PCollection) -> PCollection:
        readers = sorted({request.target for request in self.requests})
        cache = Cache.of(self.store, "excerpt", Document, excerpts_of, readers)
        return documents | flat_map_batches("judge", _excerpts, readers, cache) | Unbatch()


def _excerpts(documents: Batch, readers: Sequence[str], cache: Cache) -> list[Batch]:
    excerpts = followed_by(documents, lambda some: excerpts_of(some, readers))
    return [excerpts.stored_in(cache) if isinstance(excerpts, DeferredDocuments) else excerpts]


class DiscountRepeats(Stage):
    """Marks the `Document`s that are copies, and the sentences that a site prints day after day."""

    def expand(self, documents: PCollection) -> PCollection:
        copies = beam.pvalue.AsDict(documents | CountRepeats())
        return documents | map_each("repeats", discount_repeats, copies)


@dataclass(eq=False)
class KeepLeads(Stage):
    """Marks as unfit the undated sentences after each `Document`'s first `sentences`."""

    sentences: int

    def expand(self, documents: PCollection) -> PCollection:
        return documents | map_each("excerpt", keep_lead, self.sentences)
