"""Running a model on batches. Beam's own RunInference would import torch into every worker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import count, timed


@dataclass(eq=False)
class RunModel(Stage):
    """Calls `apply(batch, load())` on batches whose elements weigh up to `batch_size` in all.

    The model is loaded once per process. `stage` names the counters.
    """

    stage: str
    load: Callable[[], Any]
    apply: Callable[[Sequence[Any], Any], Sequence[Any]]
    weight: Callable[[Any], int]
    batch_size: int
    accelerator: str = ""
    """A resource hint for this stage alone, such as "type:nvidia-l4;count:1"."""

    def expand(self, elements: PCollection) -> PCollection:
        size, weight = self.batch_size, self.weight
        batch = beam.BatchElements(size, size, element_size_fn=lambda each: max(1, weight(each)))
        run: beam.PTransform[Any, Any] = beam.ParDo(_Apply(self.stage, self.load, self.apply))
        if self.accelerator:
            run = run.with_resource_hints(accelerator=self.accelerator)
        return elements | batch | "Apply" >> run


class _Apply(beam.DoFn):
    def __init__(self, stage: str, load: Callable[[], Any], apply: Callable[..., Any]) -> None:
        self._stage, self._load, self._apply, self._shared = stage, load, apply, Shared()

    def setup(self) -> None:
        self._model = self._shared.acquire(self._load)

    def process(self, batch: Sequence[Any]) -> Iterator[Any]:
        with timed(self._stage):
            results = self._apply(batch, self._model)
        count(self._stage, **{"in": len(batch), "out": len(results)})
        yield from results
