"""What a timeline job is asked for, and the models that it was settled to use."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field

from chronoglot.schemas.checkpoints import CheckpointRef
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.models import ModelRef, TranslationPlan

FUSION = "fusion"
"""The name of the default method, and of its own date ranker and summarizer."""
GENERATIVE = "cgs"
LLM = "llm:"


def is_written(summarizer: str) -> bool:
    """Whether it writes sentences of its own."""
    return summarizer == GENERATIVE or summarizer.startswith(LLM)


def finds_events(summarizer: str) -> bool:
    return summarizer == FUSION or is_written(summarizer)


@dataclass(frozen=True, kw_only=True)
class TimelineRequest:
    """One timeline per topic. Several requests in one job share the work."""

    target: str
    topic: str | None = None
    """None asks for every topic."""
    dates: int | None = None
    """None lets the data decide."""
    sentences: int = 2
    more: int = 2
    """Runners-up per day, which the page shows on demand."""
    start: dt.date | None = None
    end: dt.date | None = None
    query: str = ""
    summarizer: str = FUSION
    """By default, each method takes its own."""
    edits: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        target = normalize_language(self.target)
        if not target:
            raise InputError(f"--target {self.target}: unknown language. Use a code such as en.")
        object.__setattr__(self, "target", target)
        for name, least in (("dates", 1), ("sentences", 1), ("more", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"--{name} {value}: must be {least} or more")
        if self.start and self.end and self.start > self.end:
            raise InputError(f"--start {self.start} is after --end {self.end}")

    def covers(self, topic: str) -> bool:
        return self.topic in (None, topic)

    def edits_of(self, topic: str) -> Edits:
        """Those that steer the build."""
        return self.all_edits_of(topic).steering

    def all_edits_of(self, topic: str) -> Edits:
        return Edits(tuple(edit for edit in self.edits if edit.is_for(topic, self.target)))

    def admits(self, day: dt.date) -> bool:
        return (self.start or day) <= day <= (self.end or day)


@dataclass(frozen=True, kw_only=True)
class ModelNames:
    """The models as the user named them."""

    translator: str = "auto"
    embedder: str | None = None
    device: str = "auto"
    checkpoint: str | None = None
    accelerator: str = ""
    llm_url: str | None = None


@dataclass(frozen=True, kw_only=True)
class Models:
    """Settled once at launch, so that no worker chooses for itself."""

    embedder: ModelRef | None = None
    translation: TranslationPlan = field(default_factory=TranslationPlan)
    author: ModelRef | None = None
    """What writes entries: a language model, or the checkpoint below."""
    checkpoint: CheckpointRef | None = None
    tagger: str = "builtin"
    device: str = "cpu"
    accelerator: str = ""
    store: str | None = None

    def can_show(self, language: str, target: str) -> bool:
        """Whether a sentence in `language` can reach a reader, by way of the checkpoint if any."""
        if self.checkpoint and self.checkpoint.manifest.source_language == language:
            return True
        return language == target or self.translation.route(language, target) is not None

    def check_targets(self, targets: Iterable[str]) -> None:
        """A timeline's lines are in the language that the checkpoint writes."""
        if not (checkpoint := self.checkpoint):
            return
        written = checkpoint.manifest.target_language
        if others := sorted(set(targets) - {written}):
            place = checkpoint.location
            name = f"{place}: this checkpoint" if place else "With no --checkpoint, cgs"
            raise InputError(f"{name} writes {written}, not {others[0]}.")
