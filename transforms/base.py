"""What every transform shares: its type hints, and a message for wrong wiring."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import apache_beam as beam
from apache_beam.typehints import TypeCheckError, typehints
from apache_beam.typehints.decorators import IOTypeHints

from chronoglot.schemas.errors import InputError
from chronoglot.transforms.beam_internals import stop_timed_flushes

PCollection: TypeAlias = Any
"""Beam's own annotations cannot follow its pipe operator, so `takes` and `gives` say the types."""


class WiringError(InputError, TypeCheckError):
    """A stage is given what it cannot take."""


class Stage(beam.PTransform[Any, Any]):
    """A transform whose subclasses are dataclasses of their settings."""

    takes: ClassVar[tuple[Any, ...]] = ()
    """The type of the elements of each input."""
    gives: ClassVar[Any] = Any
    follows: ClassVar[str] = ""
    """The stages that make its input, as a user would write them."""

    def __init_subclass__(cls) -> None:
        if "expand" in vars(cls):
            # Beam would read the annotations of `expand`, and warn about each one.
            cls.expand = beam.typehints.no_annotations(_checked(cls.expand))  # type: ignore[method-assign]

    def default_type_hints(self) -> IOTypeHints:
        hints = IOTypeHints.empty().with_output_types(typehints.normalize(self.gives))
        return hints.with_input_types(typehints.normalize(self.takes[0])) if self.takes else hints

    def type_check_inputs_or_outputs(self, *_: object, **__: object) -> None:
        """Beam's own check names no stage, and refuses sound steps whose type it only guesses."""

    def miswired(self, given: str) -> WiringError:
        name = type(self).__name__
        return WiringError(f"{name} cannot take {given}. It follows {self.follows}.")


def _checked(expand: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @functools.wraps(expand)
    def checked(stage: Stage, inputs: Any) -> Any:
        stop_timed_flushes()
        if stage.takes:
            _check(stage, inputs if isinstance(inputs, tuple | list) else (inputs,))
        result = expand(stage, inputs)
        if stage.gives is not Any:
            result.element_type = typehints.normalize(stage.gives)
        return result

    return checked


def _check(stage: Stage, inputs: tuple[Any, ...] | list[Any]) -> None:
    if any(isinstance(each, beam.pvalue.PBegin) for each in inputs):
        raise stage.miswired("the pipeline itself")
    if len(inputs) != len(stage.takes):
        raise stage.miswired("one collection" if len(inputs) == 1 else "several collections")
    for wanted, given in zip(stage.takes, (each.element_type for each in inputs), strict=True):
        is_pair = isinstance(given, typehints.TupleConstraint)
        is_ours = getattr(given, "__module__", "").startswith("chronoglot.")
        if (is_pair or is_ours) and not typehints.is_consistent_with(given, wanted):
            raise stage.miswired("pairs" if is_pair else f"{given.__name__}s")


def split_off(elements: PCollection, test: Callable[[Any], bool]) -> list[PCollection]:
    """The elements that fail the test, then those that pass."""
    side: Any = lambda each, _: int(test(each))  # noqa: E731
    return list(elements | beam.Partition(side, 2))


@beam.ptransform_fn
def with_all(elements: PCollection, function: Callable[..., Any], *args: Any) -> PCollection:
    """Gives `function` of a list of all the elements, in fewer steps than a global combiner."""
    everything = beam.pvalue.AsList(elements)
    return (
        elements.pipeline | beam.Impulse() | beam.Map(lambda _, *a: function(*a), everything, *args)
    )


def grouped(pairs: PCollection) -> Any:
    """A side input of each key's values. `AsMultiMap` would weigh its cache at every look-up."""
    lists = pairs | beam.GroupByKey() | beam.MapTuple(lambda key, values: (key, list(values)))
    return beam.pvalue.AsDict(lists)
