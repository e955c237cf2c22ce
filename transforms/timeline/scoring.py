"""Scoring timelines against references."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.model.metrics.tokenizers import check_mode
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import MEASURES, DatedSummaries, Scores
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import map_each

References = Mapping[Any, Sequence[DatedSummaries]]


@dataclass(eq=False)
class ScoreTimelines(Stage):
    """Takes (key, `Timeline`), or a `Timeline` whose key is (topic, language). Gives (key, scores).

    `references` has the reference timelines of each key. The scores are those of
    `chronoglot score --json`; ECL and FCL take the publication days from the timeline's coverage.
    """

    takes, gives = (Timeline | tuple[Any, Timeline],), tuple[Any, Any]
    follows = "AssembleTimeline(requests) | beam.Values()"

    references: References
    rouge: str = "unicode"
    measures: Sequence[str] = MEASURES

    def __post_init__(self) -> None:
        check_mode(self.rouge)
        if not isinstance(self.references, Mapping):
            raise InputError("ScoreTimelines takes {(topic, language): [reference, ...]}")

    def expand(self, timelines: PCollection) -> PCollection:
        settings = self.references, self.rouge, self.measures
        return timelines | map_each("score", score_against, *settings)


def score_against(
    element: Timeline | tuple[Any, Timeline],
    references: References,
    rouge: str = "unicode",
    measures: Sequence[str] = MEASURES,
) -> tuple[Any, Scores]:
    if isinstance(element, Timeline):
        element = (element.topic, element.language), element
    key, timeline = element
    if key not in references:
        raise InputError(f"No reference for the key {key}, only for {[*references]}")
    published: defaultdict[str, set[dt.date]] = defaultdict(set)
    for coverage in timeline.coverage:
        if coverage.articles:
            published[coverage.language].add(coverage.date)
    predicted = {entry.date: [line.text for line in entry.sentences] for entry in timeline.entries}
    return key, score_timeline(
        predicted, references[key], timeline.language, rouge, published, measures=measures
    )
