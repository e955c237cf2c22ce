"""Which models a run uses. Settled once at launch, sent to workers and written to run.json."""

import os
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True, slots=True)
class ModelRef:
    """A hub id and its commit, or an absolute folder or Apertium mode and a hash of its files."""

    name: str
    revision: str


@dataclass(frozen=True, slots=True)
class Hop:
    """One translation step. `engine` is "apertium", "llm", or a family of models such as "t5"."""

    engine: str
    model: ModelRef
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Route:
    """The steps that lead from one language to another."""

    source: str
    target: str
    hops: tuple[Hop, ...]

    @property
    def label(self) -> str:
        """A name for readers, such as "google/flan-t5-base" or "apertium it>es>en"."""
        parts = []
        for name, group in groupby(self.hops, _translator_name):
            hops = list(group)
            path = ">".join([hops[0].source, *(hop.target for hop in hops)])
            parts.append(f"{name} {path}" if name == "apertium" or len(hops) > 1 else name)
        return " + ".join(parts)


def _translator_name(hop: Hop) -> str:
    if hop.engine == "apertium":
        return hop.engine
    # Where a model lies on this machine is nothing to a reader.
    return os.path.basename(name) if os.path.isabs(name := hop.model.name) else name


@dataclass(frozen=True, slots=True)
class MissingRoute:
    """A pair with no translator. `advice` is a sentence that tells the user what to install."""

    source: str
    target: str
    advice: str


@dataclass(frozen=True, slots=True)
class TranslationPlan:
    """For each pair of different languages that was asked for, a route or the lack of one."""

    routes: tuple[Route, ...] = ()
    missing: tuple[MissingRoute, ...] = ()
    passed_over: tuple[str, ...] = ()
    """For each model that would have been taken, a sentence on why it could not be."""
    checker: ModelRef | None = None
    """The entailment model that compares a text's meaning with its source's."""

    @property
    def chats(self) -> set[ModelRef]:
        """The language models that translate."""
        return {hop.model for route in self.routes for hop in route.hops if hop.engine == "llm"}

    def route(self, source: str, target: str) -> Route | None:
        return next(iter(self.routes_for(source, target)), None)

    def routes_for(self, source: str, target: str) -> list[Route]:
        """The pair's own route, then any that stands in for it."""
        return [route for route in self.routes if (route.source, route.target) == (source, target)]
