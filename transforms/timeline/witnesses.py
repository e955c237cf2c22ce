"""Searching the languages that seem to lack an event."""

import functools
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.model.events.witnesses import (
    day_key,
    gather_witnesses,
    light_inquiries,
    with_witnesses,
)
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage, grouped
from chronoglot.transforms.batches import flat_map_batches
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.inference import RunModel

_DAYS_PER_BATCH = 200


@dataclass(eq=False)
class SearchForReports(Stage):
    """Takes (excerpts, `DayDraft`s), and gives the drafts with their events' marks settled."""

    models: Models

    def expand(self, inputs: tuple[PCollection, PCollection]) -> PCollection:
        documents, drafts = inputs
        asked = beam.pvalue.AsList(drafts | beam.FlatMap(light_inquiries))
        found = documents | flat_map_batches("witnesses", gather_witnesses, asked)
        by_day = grouped(found)
        return (
            drafts
            | beam.Map(lambda draft, found: (draft, found.get(day_key(draft), [])), by_day)
            | RunModel(
                "witnesses",
                functools.partial(load_embed, self.models),
                with_witnesses,
                lambda _: 1,
                _DAYS_PER_BATCH,
                self.models.accelerator,
            )
        )
