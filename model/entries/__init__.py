"""Writers, which turn a day's chosen sentences into an entry in the reader's language."""

from collections.abc import Callable, Sequence

from chronoglot.model.entries.generated import write_generated
from chronoglot.model.entries.in_order import write_in_order
from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.summarizers.abstractive import LoadedModels
from chronoglot.schemas.candidates import DayDraft, DaySummary

Writer = Callable[[Sequence[DayDraft], LoadedModels], list[DaySummary]]
"""Gives a summary for each draft. A line must pass the translator's check, or be warned."""

WRITERS: dict[str, Writer] = {
    "in-order": write_in_order,
    "reranked": write_reranked,
    "generated": write_generated,
}
