"""The models that write a line or a summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from chronoglot.model.translation.checked_translator import CheckedTranslator
from chronoglot.schemas.settings import Models
from chronoglot.schemas.summaries import Brief

Author = Callable[[Sequence[Brief]], list[str]]
"""Gives a text for each brief, or an empty one."""


@dataclass(frozen=True)
class LoadedModels:
    """The translator and the author that `models` name, ready to run."""

    translator: CheckedTranslator
    models: Models = field(default_factory=Models)
    author: Author = lambda briefs: [""] * len(briefs)
