"""Scoring timelines against references."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.model.metrics.tokenizers import check_mode
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import DatedSummaries, Scores, dated_summaries
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import map_each

References = Mapping[tuple[str, str], Sequence[DatedSummaries]]


@dataclass(eq=False)
class ScoreTimelines(Stage):
    """Turns each `Timeline` into `((topic, language), scores)`.

    `references` has the reference timelines of each (topic, language). The scores are those of
    `chronoglot score --json`; ECL and FCL take the publication days from the timeline's coverage.
    """

    references: References
    rouge: str = "unicode"

    def __post_init__(self) -> None:
        check_mode(self.rouge)
        if not isinstance(self.references, Mapping):
            raise InputError("ScoreTimelines takes {(topic, language): [reference, ...]}")

    def expand(self, timelines: PCollection) -> PCollection:
        return timelines | map_each("score", score_against, self.references, self.rouge)


def score_against(
    timeline: Timeline, references: References, rouge: str = "unicode"
) -> tuple[tuple[str, str], Scores]:
    key = timeline.topic, timeline.language
    if key not in references:
        raise InputError(f"No reference for the (topic, language) {key}, only for {[*references]}")
    published: defaultdict[str, set[dt.date]] = defaultdict(set)
    for coverage in timeline.coverage:
        if coverage.articles:
            published[coverage.language].add(coverage.date)
    predicted = dated_summaries(timeline)
    return key, score_timeline(predicted, references[key], timeline.language, rouge, published)
