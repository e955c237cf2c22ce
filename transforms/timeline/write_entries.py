"""Writing each day's entry."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from chronoglot.model.entries import write_entries
from chronoglot.model.entries.dated import with_dated_lines
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.schemas.candidates import DayDraft, DaySummary
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.generation import load_models
from chronoglot.transforms.inference import RunModel

_DAYS_PER_BATCH = 200


@dataclass(eq=False)
class WriteEntries(Stage):
    """Turns each day's draft into checked lines in the reader's language."""

    takes, gives, follows = (DayDraft,), DaySummary, "FindEvents(requests, models)"

    adds_dates = True

    models: Models

    def expand(self, drafts: PCollection) -> PCollection:
        return drafts | RunModel(
            "translate",
            functools.partial(load_models, self.models),
            _write_with_dates if self.adds_dates else _write,
            lambda _: 1,
            _DAYS_PER_BATCH,
            self.models.accelerator,
        )


class Translate(WriteEntries):
    """The same stage, as the paper's methods call it: their drafts are translated in order."""

    follows = "SummarizeDates(models)"
    adds_dates = False


def _write(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    candidates = {id(each.day): each.candidates for each in drafts}
    return [
        replace(day, candidates=candidates[id(day.day)]) for day in write_entries(drafts, loaded)
    ]


def _write_with_dates(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    return list(map(with_dated_lines, _write(drafts, loaded)))
