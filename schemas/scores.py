"""Scores, and an evaluation's results."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Scores = dict[str, Any]
"""What `chronoglot score --json` prints."""

VARIANTS = ("concat", "agreement", "align", "align+", "align+m:1")
MEASURES = ("rouge1", "rouge2", "rougeL")

RESULT_LABELS = ("topic", "reference", "target", "method", "summarizer", "ranker")


@dataclass(frozen=True, slots=True)
class Result:
    """One cell of an evaluation: one system's scores on one reference timeline."""

    topic: str
    reference: str
    target: str
    method: str
    summarizer: str
    """Empty for an outside system, as is `ranker`. `method` is then its name."""
    ranker: str
    scores: Scores = field(kw_only=True)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(getattr(self, label) for label in RESULT_LABELS)


DatedSummaries = Mapping[dt.date, Sequence[str]]
"""A timeline as scorers see it: each day's sentences."""
