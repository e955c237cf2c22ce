"""Writing each day's entry."""

import functools
from dataclasses import dataclass

from chronoglot.model.writers import WRITERS
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.translations import load_renderer
from chronoglot.transforms.inference import RunModel

_DAYS_PER_BATCH = 200


@dataclass(eq=False)
class WriteEntries(Stage):
    """`DayDraft`s in, `DaySummary`s out, by one of `WRITERS`."""

    models: Models
    writer: str

    def expand(self, drafts: PCollection) -> PCollection:
        models, write = self.models, WRITERS[self.writer]
        return drafts | RunModel(
            "generate" if self.writer == "generated" else "translate",
            functools.partial(load_renderer, models.translation, models.device, models.store),
            lambda batch, renderer: write(batch, renderer, models),
            lambda _: 1,
            _DAYS_PER_BATCH,
            models.accelerator,
        )


class Translate(WriteEntries):
    """Translates each draft's first sentences, with a warning on those that fail the check."""

    def __init__(self, models: Models) -> None:
        super().__init__(models, "in-order")
