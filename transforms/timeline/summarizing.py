"""Choosing the sentences of each day."""

from dataclasses import dataclass

from chronoglot.model.summarizers.days import best_as_documents, summarize_dates
from chronoglot.schemas.candidates import DayDraft, DayPool
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map


@dataclass(eq=False)
class SummarizeDates(Stage):
    """Gives a draft for each timeline that chose the day.

    All languages take part in the ranking. Those that `models` cannot translate are then skipped,
    unless a day has no others and a translator was sought for them.
    """

    takes, gives, follows = (DayPool,), DayDraft, "SelectCandidates() | EmbedSentences(models)"

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        return pools | flat_map("summarize", summarize_dates, self.models)


@dataclass(eq=False)
class SummarizeEveryDay(Stage):
    """`DayPool`s in, their best sentences out, each as a `Document` of its own."""

    summarizer: str
    sentences: int

    def expand(self, pools: PCollection) -> PCollection:
        return pools | flat_map("summarize", best_as_documents, self.summarizer, self.sentences)
