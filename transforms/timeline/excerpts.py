"""Cutting documents down to their leads and dated sentences."""

from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.events.excerpts import (
    discount_repeats,
    excerpt,
    keep_lead,
)
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import map_each
from chronoglot.transforms.ingest.repeats import CountRepeats


@dataclass(eq=False)
class ExcerptDocuments(Stage):
    """Keeps each `Document`'s lead and dated sentences, and marks what its site repeats."""

    def expand(self, documents: PCollection) -> PCollection:
        excerpts = documents | map_each("excerpt", excerpt)
        copies = beam.pvalue.AsDict(excerpts | CountRepeats())
        return excerpts | map_each("excerpt", discount_repeats, copies)


@dataclass(eq=False)
class KeepLeads(Stage):
    """Marks as unfit the undated sentences after each `Document`'s first `sentences`."""

    sentences: int

    def expand(self, documents: PCollection) -> PCollection:
        return documents | map_each("excerpt", keep_lead, self.sentences)
