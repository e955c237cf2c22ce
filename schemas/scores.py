"""Scores, and an evaluation's results."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chronoglot.schemas.timelines import Timeline

Scores = dict[str, Any]
"""What `chronoglot score --json` prints."""

VARIANTS = ("concat", "agreement", "align", "align+", "align+m:1")
MEASURES = ("rouge1", "rouge2", "rougeL")

RESULT_LABELS = ("topic", "reference", "target", "method", "summarizer", "ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """One cell of an evaluation: one system's scores on one reference timeline."""

    topic: str
    reference: str
    target: str
    method: str
    summarizer: str
    ranker: str
    scores: Scores

    @property
    def signature(self) -> str:
        return str(self.scores["signature"])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(getattr(self, label) for label in RESULT_LABELS)


DatedSummaries = Mapping[dt.date, Sequence[str]]
"""A timeline as scorers see it: each day's sentences."""


def dated_summaries(timeline: Timeline) -> DatedSummaries:
    return {entry.date: [each.text for each in entry.sentences] for entry in timeline.entries}
