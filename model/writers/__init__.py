"""Writers, which turn a day's chosen sentences into an entry in the reader's language."""

from collections.abc import Callable, Sequence

from chronoglot.model.writers.generated import write_generated
from chronoglot.model.writers.in_order import write_in_order
from chronoglot.model.writers.safest import write_safest
from chronoglot.model.writers.tools import Tools
from chronoglot.schemas.candidates import DayDraft, DaySummary

Writer = Callable[[Sequence[DayDraft], Tools], list[DaySummary]]
"""Gives a summary for each draft. A line must pass the renderer's check, or be warned."""

WRITERS: dict[str, Writer] = {
    "in-order": write_in_order,
    "safest": write_safest,
    "generated": write_generated,
}
