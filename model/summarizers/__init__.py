"""Extractive summarizers, which put the sentences of one day in order of choice."""

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import finds_events

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class SentencePool:
    """Sentences, the language of each and, where needed, their unit-length embeddings."""

    texts: Sequence[str]
    languages: Sequence[str]
    vectors: "NDArray[np.float32] | None" = None


class Summarizer(Protocol):
    def rank(self, pool: SentencePool, count: int) -> list[int]:
        """The indices of the best `count` sentences, in order of choice.

        A shorter answer is the start of a longer one, and a tie goes to the lower index.
        """


@dataclass(frozen=True)
class SummarizerRow:
    source: str
    """Its "module:Class" in this package."""
    needs_vectors: bool = False
    multilingual: bool = False
    """Whether it can compare sentences of different languages."""


DEFAULT_EXTRACTOR = "centroid-opt"
SUMMARIZERS = {
    "textrank-bm25": SummarizerRow("textrank_bm25:TextRankBm25"),
    "corerank": SummarizerRow("corerank:CoreRank"),
    "elsa": SummarizerRow("elsa:Elsa"),
    "submodular": SummarizerRow("submodular:SubModular", needs_vectors=True, multilingual=True),
    "centroid-opt": SummarizerRow("centroid:CentroidOpt", needs_vectors=True, multilingual=True),
    "embeddingrank": SummarizerRow(
        "embeddingrank:EmbeddingRank", needs_vectors=True, multilingual=True
    ),
    "agc": SummarizerRow("agc:Agc"),
}


def load_summarizer(name: str) -> Summarizer:
    if name not in SUMMARIZERS:
        raise InputError(f"Unknown summarizer {name!r}. Choose from: {', '.join(SUMMARIZERS)}")
    summarizer: Summarizer = pkgutil.resolve_name(f"{__name__}.{SUMMARIZERS[name].source}")()
    return summarizer


def needs_vectors(names: Iterable[str]) -> bool:
    return any(finds_events(name) or SUMMARIZERS[name].needs_vectors for name in names)
