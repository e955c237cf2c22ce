"""The steps of an evaluation: each method, ranker and target, with the summarizers that suit it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.methods import method_row, ranker_for, summarizer_for
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import TimelineRequest


@dataclass(frozen=True)
class Step:
    """One pipeline of the grid. Its summarizers share the tagging, ranking and embedding."""

    method: str
    ranker: str
    target: str
    cells: Sequence[tuple[Task, TimelineRequest]]

    @property
    def name(self) -> str:
        return f"{self.method}-{self.ranker}-{self.target}"

    @property
    def requests(self) -> list[TimelineRequest]:
        return [request for _, request in self.cells]


def plan_steps(
    tasks: Sequence[Task],
    methods: Sequence[str],
    summarizers: Sequence[str],
    rankers: Sequence[str],
) -> Iterator[Step]:
    """No `summarizers` means all that suit each method, and no `rankers` its default."""
    rows = {method: method_row(method) for method in methods}
    # A name that suits no method is refused with the reason that `timeline` gives.
    for name in summarizers:
        if not any(name in row.summarizers for row in rows.values()):
            summarizer_for(methods[0], name)
            raise InputError(f"evaluate does not run {name}. Score its timelines with --system.")
    for name in rankers:
        if not any(name in row.rankers for row in rows.values()):
            ranker_for(methods[0], name)
    targets = sorted({task.target for task in tasks})
    for method, row in rows.items():
        own_summarizers = [name for name in summarizers or row.usual if name in row.summarizers]
        own_rankers = [name for name in rankers or row.rankers[:1] if name in row.rankers]
        if not own_summarizers or not own_rankers:
            raise InputError(f"None of the summarizers or rankers given suits {method}")
        cells = [
            (task, replace(task.request, summarizer=name))
            for task in tasks
            for name in own_summarizers
        ]
        for target, ranker in itertools.product(targets, own_rankers):
            yield Step(method, ranker, target, [cell for cell in cells if cell[0].target == target])
