"""Writing each day's entry."""

import functools
from dataclasses import dataclass

from chronoglot.model.entries import WRITERS
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.generation import load_models
from chronoglot.transforms.inference import RunModel

_DAYS_PER_BATCH = 200


@dataclass(eq=False)
class WriteEntries(Stage):
    """`DayDraft`s in, `DaySummary`s out, by one of `WRITERS`."""

    models: Models
    writer: str

    def expand(self, drafts: PCollection) -> PCollection:
        return drafts | RunModel(
            "translate",
            functools.partial(load_models, self.models),
            WRITERS[self.writer],
            lambda _: 1,
            _DAYS_PER_BATCH,
            self.models.accelerator,
        )


class Translate(WriteEntries):
    """Translates each draft's first sentences, with a warning on those that fail the check."""

    def __init__(self, models: Models) -> None:
        super().__init__(models, "in-order")
