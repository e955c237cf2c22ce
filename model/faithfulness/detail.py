"""A part of a sentence that a translation must keep exactly."""

from dataclasses import dataclass
from decimal import Decimal

from chronoglot.schemas.warnings import Concern


@dataclass(frozen=True, slots=True)
class Detail:
    concern: Concern
    span: tuple[int, int]
    readings: tuple[str, ...]
    """What it may mean in any language, the likeliest first: "18", "hundreds", "weekday 2"."""
    certain: bool = True
    """An uncertain one can be another's counterpart, but needs none itself."""


def plain_number(value: Decimal | float) -> str:
    """A number's reading."""
    return f"{Decimal(str(value)).normalize():f}"
