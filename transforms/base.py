"""What every transform shares."""

from typing import Any, TypeAlias

import apache_beam as beam

from chronoglot.transforms.beam_internals import stop_timed_flushes
from chronoglot.transforms.pickling import pickle_quickly

PCollection: TypeAlias = Any
"""Beam's own annotations cannot follow its pipe operator, so docstrings name the elements."""


# At import, so that they hold in every worker, and in a user's own pipeline.
pickle_quickly()
stop_timed_flushes()


class Stage(beam.PTransform[Any, Any]):
    """A transform whose subclasses are dataclasses of their settings."""

    def __init_subclass__(cls) -> None:
        # Beam would read the annotations of `expand`, and warn about each one.
        beam.typehints.no_annotations(cls.expand)


def split_off(elements: PCollection, kind: type) -> tuple[PCollection, PCollection]:
    """The elements of other types, then those of type `kind`."""
    side: Any = lambda each, _: int(type(each) is kind)  # noqa: E731
    others, matching = elements | beam.Partition(side, 2)
    return others, matching
