"""Steps that count their items and their time, for run.json and the status line."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.metrics.metric import Metrics

NAMESPACE = "chronoglot"
live_counts: Counter[str] = Counter()
"""Items finished per stage in this process, which a local run shows as progress."""


def count(stage: str, **amounts: float) -> None:
    for name, amount in amounts.items():
        Metrics.counter(NAMESPACE, f"{stage}.{name}").inc(int(amount))
    live_counts[stage] += int(amounts.get("out", 0))


class _Clock(threading.local):
    """It stands still for the time that has been counted, so a stage inside another counts once."""

    counted = 0.0

    def now(self) -> float:
        return time.perf_counter() - self.counted

    def count_since(self, start: float) -> float:
        seconds = self.now() - start
        self.counted += seconds
        return seconds


_clock = _Clock()


@contextlib.contextmanager
def timed(stage: str) -> Iterator[None]:
    start = _clock.now()
    yield
    count(stage, microseconds=_clock.count_since(start) * 1e6)


def flat_map(stage: str, function: Callable[..., Iterable[Any]], *args: Any) -> beam.ParDo:
    """Like `beam.FlatMap`, counting what goes in, what comes out and the time under `stage`."""
    return named_after(function, beam.ParDo(Measured(stage, function), *args))


def map_each(stage: str, function: Callable[..., Any], *args: Any) -> beam.ParDo:
    """Like `beam.Map`, with the counters of `flat_map`."""
    measured = Measured(stage, lambda *values: (function(*values),))
    return named_after(function, beam.ParDo(measured, *args))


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


def named_after(function: Callable[..., Any], step: beam.ParDo) -> beam.ParDo:
    named: beam.ParDo = function.__name__.strip("_").title().replace("_", "") >> step
    return named


class Measured(beam.DoFn):
    def __init__(self, stage: str, function: Callable[..., Iterable[Any]]) -> None:
        self._stage, self._function = stage, function

    def start_bundle(self) -> None:
        self._taken = self._given = 0
        self._seconds = 0.0

    def process(self, element: Any, *args: Any) -> Iterator[Any]:
        self._taken += 1
        start = _clock.now()
        for result in self._function(element, *args):
            # The clock stops while the stages fused after this one work.
            self._seconds += _clock.count_since(start)
            self._given += 1
            live_counts[self._stage] += 1
            yield result
            start = _clock.now()
        self._seconds += _clock.count_since(start)

    def finish_bundle(self) -> None:
        live_counts[self._stage] -= self._given
        amounts = {"in": self._taken, "out": self._given, "microseconds": self._seconds * 1e6}
        count(self._stage, **amounts)
