"""The table of methods, and which summarizers and rankers suit each."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from chronoglot.model.ranking import RANKERS
from chronoglot.model.summarizers import DEFAULT_EXTRACTOR, SUMMARIZERS
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import is_written

if TYPE_CHECKING:
    from chronoglot.pipelines.methods.method import Method


@dataclass(frozen=True)
class MethodRow:
    source: str
    """Its "module:Class" in this package."""
    summarizers: tuple[str, ...]
    """The default comes first, as it does in `rankers`."""
    rankers: tuple[str, ...] = tuple(RANKERS)
    translates: bool = True
    tags_translations: bool = False

    @property
    def usual(self) -> tuple[str, ...]:
        """The summarizers that an evaluation tries unless it is told which."""
        if self.summarizers[0] == "fusion":
            return self.summarizers[:1]
        return tuple(name for name in self.summarizers if name != "agc")

    def load(self) -> "type[Method]":
        module, _, name = self.source.partition(":")
        method: type[Method] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
        return method


_ANY = tuple(dict.fromkeys([DEFAULT_EXTRACTOR, *SUMMARIZERS]))
_MULTILINGUAL = tuple(name for name in _ANY if SUMMARIZERS[name].multilingual)

METHODS = {
    "fusion": MethodRow("fusion:Fusion", ("fusion", *_ANY, "cgs"), ("fusion", *RANKERS)),
    "single": MethodRow("paper:Single", _ANY, translates=False),
    "early": MethodRow("paper:Early", _ANY, tags_translations=True),
    "mid": MethodRow("paper:Mid", _ANY, tags_translations=True),
    "late-translate": MethodRow("paper:LateTranslate", _MULTILINGUAL),
    "late-skip": MethodRow("paper:LateSkip", _MULTILINGUAL, translates=False),
}

ALL_SUMMARIZERS = tuple(dict.fromkeys(name for row in METHODS.values() for name in row.summarizers))


def method_row(method: str) -> MethodRow:
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}")
    return METHODS[method]


def summarizer_for(method: str, summarizer: str | None) -> str:
    """The method's default, or the one asked for if the combination makes sense."""
    suited = method_row(method).summarizers
    if summarizer is None or summarizer in suited or (is_written(summarizer) and "cgs" in suited):
        return summarizer or suited[0]
    if summarizer not in ALL_SUMMARIZERS and not is_written(summarizer):
        names = ", ".join([*ALL_SUMMARIZERS, "llm:MODEL"])
        raise InputError(f"Unknown summarizer {summarizer!r}. Choose from: {names}")
    reason = (
        "it compares the words of one language, and this method summarizes several at once"
        if summarizer in SUMMARIZERS
        else "it needs the candidates that only --method fusion gathers"
    )
    raise InputError(
        f"--summarizer {summarizer} does not work with --method {method}: {reason}. "
        f"Use one of: {', '.join(suited)}"
    )


def ranker_for(method: str, ranker: str | None) -> str:
    suited = method_row(method).rankers
    if ranker is None or ranker in suited:
        return ranker or suited[0]
    raise InputError(f"--method {method} has no ranker {ranker!r}. Use one of: {', '.join(suited)}")
