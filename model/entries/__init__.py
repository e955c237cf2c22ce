"""Writers, which turn a day's chosen sentences into an entry in the reader's language."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from chronoglot.model.entries.generated import write_generated
from chronoglot.model.entries.in_order import write_in_order
from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.schemas.candidates import DayDraft, DaySummary
from chronoglot.schemas.settings import is_written

Writer = Callable[[Sequence[DayDraft], LoadedModels], list[DaySummary]]
"""Gives a summary for each draft. A line must pass the translator's check, or be warned."""

WRITERS: dict[str, Writer] = {
    "in-order": write_in_order,
    "reranked": write_reranked,
    "generated": write_generated,
}


def write_entries(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    by_writer = defaultdict(list)
    for draft in drafts:
        by_writer[_writer_for(draft)].append(draft)
    return [day for name, some in by_writer.items() for day in WRITERS[name](some, loaded)]


def _writer_for(draft: DayDraft) -> str:
    """Sentences with no event come from an extractive summarizer, whose order stands."""
    if not any(each.event for each in draft.candidates):
        return "in-order"
    return "generated" if is_written(draft.day.request.summarizer) else "reranked"
