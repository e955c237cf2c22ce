"""Quicker pickles for the records that runners shuffle by the hundred thousand."""

import copyreg
import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

from chronoglot.schemas.articles import Document, Mention
from chronoglot.schemas.candidates import Candidate


def pickle_quickly() -> None:
    """A frozen dataclass looks its fields up again for every record."""
    for record in (Candidate, Document, Mention):
        values = operator.attrgetter(*(field.name for field in dataclasses.fields(record)))
        copyreg.pickle(record, functools.partial(_reduce, values))


def _reduce(values: Callable[[Any], tuple[Any, ...]], each: Any) -> tuple[Any, ...]:
    return _restore, (type(each), values(each))


def _restore(record: type, values: tuple[Any, ...]) -> Any:
    restored: Any = object.__new__(record)
    for put, value in zip(_setters(record), values, strict=True):
        put(restored, value)
    return restored


@functools.cache
def _setters(record: type) -> list[Callable[[Any, Any], None]]:
    return [getattr(record, field.name).__set__ for field in dataclasses.fields(record)]
