"""Steps that work on many records at once, through Beam's batched DoFns.

Beam spends longer on an element than most stages do. So one of our steps hands a whole `Batch` to
the next, while any other step that follows it gets plain records.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.coders.typecoders import registry
from apache_beam.typehints import typehints
from apache_beam.typehints.batch import BatchConverter
from apache_beam.utils.windowed_value import WindowedValue

from chronoglot.schemas.articles import Article, Document
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import Measured, named_after

SENTENCES_PER_BATCH = 20_000
_LEAST_WEIGHT, _CHARACTERS_PER_SENTENCE = 10, 100
_BYTES_PER_RECORD = 2000
_yields_batches: Callable[[Any], Any] = beam.DoFn.yields_batches
_yields_elements: Callable[[Any], Any] = beam.DoFn.yields_elements


class Batch(Sequence[Any]):
    """Records of one class. A subclass may make them only when they are asked for."""

    def __init__(self, records: Iterable[Any]) -> None:
        self._records = list(records)

    @property
    def records(self) -> list[Any]:
        return self._records

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, place: Any) -> Any:
        return self.records[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.records)


def flat_map_batches(stage: str, function: Callable[..., Iterable[Any]], *args: Any) -> beam.ParDo:
    """As `flat_map`, for a function that takes a batch."""
    return named_after(function, beam.ParDo(_FlatMapBatches(stage, function), *args))


class Unbatch(Stage):
    """`Batch`es as elements in, their records out."""

    def expand(self, batches: PCollection) -> PCollection:
        batches.element_type = Batch
        return batches | beam.ParDo(_Unbatch())  # type: ignore[no-untyped-call]


@BatchConverter.register(name=__name__)
class _Converter(BatchConverter[Batch, Any]):
    def __init__(self, element_type: object, batch_type: object) -> None:
        if batch_type is not Batch:
            raise TypeError("not a batch of Chronoglot's")
        # One converter for all records, since Beam hands a batch on only between equal ones.
        super().__init__(Batch, Any)  # type: ignore[no-untyped-call]

    def produce_batch(self, elements: Sequence[Any]) -> Batch:
        return Batch(elements)

    def explode_batch(self, batch: Batch) -> Iterator[Any]:
        return iter(batch)

    def get_length(self, batch: Batch) -> int:
        return len(batch)

    def estimate_byte_size(self, batch: Batch) -> int:
        return len(batch) * _BYTES_PER_RECORD


class _BatchCoder(beam.coders.Coder):
    """Beam would pickle a batch just to learn its size."""

    def encode(self, batch: Batch) -> bytes:
        return pickle.dumps(batch)

    def decode(self, encoded: bytes) -> Batch:
        batch: Batch = pickle.loads(encoded)
        return batch

    def estimate_size(self, batch: Batch) -> int:
        return len(batch) * _BYTES_PER_RECORD


registry.register_coder(Batch, _BatchCoder)


class _Unbatch(beam.DoFn):
    @_yields_batches
    def process(self, batch: Batch) -> Any:
        yield batch

    def get_output_batch_type(self, input_element_type: object) -> type:
        return Batch

    def infer_output_type(self, input_type: object) -> object:
        return typehints.Any


class _FlatMapBatches(Measured):
    """It gathers single records itself: Beam would lose those given as a bundle ends."""

    def start_bundle(self) -> None:
        super().start_bundle()
        self._waiting: list[Any] = []
        self._weight = 0
        self._window: Any = None

    @_yields_elements
    def process_batch(self, batch: Batch, *args: Any) -> Any:
        return super().process(batch, *args)

    def process(self, record: Any, window: Any = beam.DoFn.WindowParam, *args: Any) -> Any:
        if self._waiting and (self._weight >= SENTENCES_PER_BATCH or window != self._window):
            yield from self._flush()
        self._waiting.append(record)
        self._weight += max(_LEAST_WEIGHT, _sentences_in(record))
        self._args, self._window = args, window

    def finish_bundle(self) -> Any:
        yield from self._flush()
        super().finish_bundle()

    def _flush(self) -> Iterator[WindowedValue]:
        waiting, self._waiting, self._weight = self._waiting, [], 0
        for result in super().process(Batch(waiting), *self._args) if waiting else ():
            yield WindowedValue(result, self._window.max_timestamp(), (self._window,))


def _sentences_in(record: Any) -> int:
    if isinstance(record, Article):
        return len(record.text) // _CHARACTERS_PER_SENTENCE
    return len(record.sentences) if isinstance(record, Document) else 1
