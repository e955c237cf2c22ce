"""The pipeline that scores every cell of an evaluation: one system on one reference."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam

from chronoglot.pipelines.evaluation.collect import collect
from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.evaluation.grid import Step
from chronoglot.pipelines.evaluation.outside_systems import OutsideSystems
from chronoglot.pipelines.evaluation.predictions import Prediction
from chronoglot.pipelines.evaluation.survey import PublicationDay
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.scores import DatedSummaries, Result
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Entry, Timeline, TimelineSentence
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.records import ReadRecords
from chronoglot.transforms.timeline.scoring import ScoreTimelines

Cell = tuple[str, ...]
"""The labels of a `Result`."""

# No table has ROUGE-L, whose time is quadratic.
_MEASURES = ("rouge1", "rouge2")


@dataclass(frozen=True, slots=True)
class _ScoredCell:
    cell: Cell
    scores_json: str


def score_cells(
    job: Job,
    predicted: Sequence[tuple[Step, str]],
    systems: OutsideSystems,
    days: Sequence[PublicationDay],
    rouge: str,
) -> list[Result]:
    """`predicted` has each step with the folder of its predictions."""

    def build(pipeline: beam.Pipeline) -> PCollection:
        references: dict[Cell, list[DatedSummaries]] = {}
        timelines = []
        for step, folder in predicted:
            requests = {}
            for task, request in step.cells:
                cell = (*task.labels, step.method, request.summarizer, step.ranker)
                references[cell], requests[cell] = [task.reference], request
            kept = pipeline | f"Read {step.name}" >> ReadRecords(folder, Prediction)
            timelines.append(kept | f"Label {step.name}" >> beam.FlatMap(_by_cell, requests))
        for number, (name, own) in enumerate(systems.items()):
            given = []
            for task, summaries in own:
                cell = (*task.labels, name, "", "")
                references[cell] = [task.reference]
                given.append((cell, _as_timeline(summaries, task)))
            timelines.append(pipeline | f"System {number}" >> beam.Create(given))
        cells = pipeline | "Cells" >> beam.Create([(cell, None) for cell in references])
        return (
            (cells, timelines | beam.Flatten())
            | beam.CoGroupByKey()
            | beam.Map(_timeline_to_score, days)
            | ScoreTimelines(references, rouge, _MEASURES)
            | beam.MapTuple(lambda cell, scores: _ScoredCell(cell, json.dumps(scores)))
        )

    scored = collect(job, "score", "Scoring the timelines", build, _ScoredCell)
    return [Result(*each.cell, scores=json.loads(each.scores_json)) for each in scored]


def _as_timeline(summaries: DatedSummaries, task: Task) -> Timeline:
    def line(text: str) -> TimelineSentence:
        return TimelineSentence(
            text=text, original=text, language=task.target, article_id="", published=None
        )

    entries = tuple(
        Entry(date=day, score=0, sentences=tuple(map(line, texts)))
        for day, texts in summaries.items()
    )
    return Timeline(topic=task.topic, language=task.target, entries=entries)


def _by_cell(
    prediction: Prediction, requests: Mapping[Cell, TimelineRequest]
) -> list[tuple[Cell, Timeline]]:
    """References of the same length and window make the same request, and share its timeline."""
    return [
        (cell, prediction.timeline) for cell in requests if requests[cell] == prediction.request
    ]


def _timeline_to_score(
    group: tuple[Cell, tuple[Iterable[None], Iterable[Timeline]]], days: Sequence[PublicationDay]
) -> tuple[Cell, Timeline]:
    """A cell with no timeline has an empty one, and so scores 0."""
    cell, (_, found) = group
    topic, _, target, *_ = cell
    entries = tuple(entry for timeline in found for entry in timeline.entries)
    # A timeline's own coverage has only what its method read, and ECL and FCL need the corpus's.
    coverage = tuple(day.coverage for day in days if day.topic == topic)
    return cell, Timeline(topic=topic, language=target, entries=entries, coverage=coverage)
