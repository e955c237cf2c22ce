"""Deciding about a whole topic's documents on one worker, which sees only their sketches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from chronoglot.model.events.repeats import Repeat, discount_repeats
from chronoglot.model.stories.sketches import sketch
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import dated_key, shard_name
from chronoglot.schemas.settings import Models
from chronoglot.schemas.stories import Sketch
from chronoglot.transforms.base import PCollection, Stage, split_off
from chronoglot.transforms.batches import flat_map_batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.ingest.repeats import CountRepeats
from chronoglot.transforms.packed import Packed

Decide = Callable[[str, Sequence[Sketch], Sequence[Any]], Sequence[Any]]
"""From a topic, its sketches and what was observed of each document, to a note on each."""

_SENTENCES_READ = 60


@dataclass(eq=False)
class DecideByTopic(Stage):
    """`Document`s in, lists of (document, note) out."""

    decide: Decide
    models: Models
    observe: Callable[[Document], Any] = bool

    def expand(self, documents: PCollection) -> PCollection:
        cache = Cache.of(self.models.store, "sketch", Sketch, sketch)
        copies = beam.pvalue.AsDict(documents | beam.Map(_head) | CountRepeats())
        sketch_all = flat_map_batches("sketch", _pack_and_sketch, copies, self.observe, cache)
        sketches, batches = split_off(documents | sketch_all, lambda each: type(each) is Packed)
        decide: beam.PTransform[Any, Any] = flat_map("stories", _decide, self.decide)
        if self.models.accelerator:
            decide = decide.with_resource_hints(accelerator=self.models.accelerator)
        named = batches | beam.Map(lambda batch: (shard_name(batch.content), batch))
        notes = sketches | beam.GroupByKey() | decide
        return (named, notes) | beam.CoGroupByKey() | beam.Values() | beam.Map(_with_notes)


def _head(document: Document) -> Document:
    return replace(document, sentences=document.sentences[:_SENTENCES_READ])


def _pack_and_sketch(
    documents: Sequence[Document],
    copies: Mapping[int, Repeat],
    observe: Callable[[Document], Any],
    cache: Cache,
) -> Iterator[Packed | tuple[str, object]]:
    yield (batch := Packed.of(list(documents)))
    name = shard_name(batch.content)
    heads = [discount_repeats(_head(each), copies) for each in documents]
    sketches = cache.get(heads, lambda new: list(map(sketch, new)), _key)
    for place, (document, sketched) in enumerate(zip(documents, sketches, strict=True)):
        yield document.topic, (sketched, observe(document), name, place)


def _key(document: Document) -> str:
    sentences = [(each.text, each.flaw) for each in document.sentences]
    return dated_key(repr((document.id, document.digest, sentences)), document.published)


def _decide(
    group: tuple[str, Iterable[tuple[Sketch, Any, str, int]]], decide: Decide
) -> Iterator[tuple[str, tuple[int, Any]]]:
    sketches, observed, batches, places = zip(
        *sorted(group[1], key=lambda each: each[0].order()), strict=True
    )
    notes = decide(group[0], sketches, observed)
    return zip(batches, zip(places, notes, strict=True), strict=True)


def _with_notes(
    both: tuple[Iterable[Packed], Iterable[tuple[int, Any]]],
) -> list[tuple[Document, Any]]:
    """In the batch's order, so that later stages find their stored work in few shards."""
    documents = next(iter(both[0])).unpack(list[Document])
    return [(documents[place], note) for place, note in sorted(both[1], key=lambda note: note[0])]
