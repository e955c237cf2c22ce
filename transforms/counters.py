"""Steps that count their items and their time, for run.json and the status line."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.metrics.metric import Metrics
from apache_beam.utils.windowed_value import WindowedValue

NAMESPACE = "chronoglot"
SENTENCES_PER_BATCH = 20_000
live_counts: Counter[str] = Counter()
"""Items finished per stage in this process, which a local run shows as progress."""


def count(stage: str, **amounts: float) -> None:
    for name, amount in amounts.items():
        Metrics.counter(NAMESPACE, f"{stage}.{name}").inc(int(amount))
    live_counts[stage] += int(amounts.get("out", 0))


@contextlib.contextmanager
def timed(stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    count(stage, microseconds=(time.perf_counter() - start) * 1e6)


def flat_map(stage: str, function: Callable[..., Iterable[Any]], *args: Any) -> beam.ParDo:
    """Like `beam.FlatMap`, counting what goes in, what comes out and the time under `stage`."""
    return _named_after(function, beam.ParDo(_Measured(stage, function), *args))


def map_each(stage: str, function: Callable[..., Any], *args: Any) -> beam.ParDo:
    """Like `beam.Map`, with the counters of `flat_map`."""
    measured = _Measured(stage, lambda *values: (function(*values),))
    return _named_after(function, beam.ParDo(measured, *args))


def flat_map_batches(stage: str, function: Callable[..., Iterable[Any]], *args: Any) -> beam.ParDo:
    """As `flat_map`, for a function that takes a list of documents. No `stage`, no counts.

    The lists stay inside the step, since Beam would pickle each one just to learn its size.
    """
    return _named_after(function, beam.ParDo(_Batched(stage, function), *args))


def map_all(
    stage: str, function: Callable[..., Any], items: Sequence[Any], *args: Any
) -> list[Any]:
    """`function` of each item, inside a step that works on batches, counted as `map_each` does."""
    results = []
    with timed(stage):
        for item in items:
            results.append(function(item, *args))
            live_counts[stage] += 1
    live_counts[stage] -= len(results)
    count(stage, **{"in": len(items), "out": len(results)})
    return results


def stage_label(function: Callable[..., Any]) -> Any:
    return function.__name__.strip("_").title().replace("_", "")


def _named_after(function: Callable[..., Any], step: beam.ParDo) -> beam.ParDo:
    named: beam.ParDo = stage_label(function) >> step
    return named


class _Measured(beam.DoFn):
    def __init__(self, stage: str, function: Callable[..., Iterable[Any]]) -> None:
        self._stage, self._function = stage, function

    def start_bundle(self) -> None:
        self._taken = self._given = 0
        self._seconds = 0.0

    def process(self, element: Any, *args: Any) -> Iterator[Any]:
        self._taken += 1
        start = time.perf_counter()
        for result in self._function(element, *args):
            # The clock stops while the stages fused after this one work.
            self._seconds += time.perf_counter() - start
            self._given += 1
            live_counts[self._stage] += 1
            yield result
            start = time.perf_counter()
        self._seconds += time.perf_counter() - start

    def finish_bundle(self) -> None:
        live_counts[self._stage] -= self._given
        amounts = {"in": self._taken, "out": self._given, "microseconds": self._seconds * 1e6}
        if self._stage:
            count(self._stage, **amounts)


class _Batched(_Measured):
    def start_bundle(self) -> None:
        super().start_bundle()
        self._waiting: list[Any] = []
        self._weight = 0
        self._window: Any = None

    def process(self, element: Any, window: Any = beam.DoFn.WindowParam, *args: Any) -> Any:
        if self._waiting and (self._weight >= SENTENCES_PER_BATCH or window != self._window):
            yield from self._flush()
        self._waiting.append(element)
        self._weight += 1 + len(element.sentences)
        self._args, self._window = args, window

    def finish_bundle(self) -> Any:
        yield from self._flush()
        super().finish_bundle()

    def _flush(self) -> Iterator[WindowedValue]:
        batch, self._waiting, self._weight = self._waiting, [], 0
        for result in super().process(batch, *self._args) if batch else ():
            yield WindowedValue(result, self._window.max_timestamp(), (self._window,))
