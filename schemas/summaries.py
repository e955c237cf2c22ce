"""The records of the summarize job: clues, article graphs, summaries and training pairs."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

DEFAULT_SUMMARIZER = "agc-lead"
DEFAULT_SENTENCES = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class ArticleText:
    """The sentences that may enter an article's summary."""

    article_id: str
    language: str
    sentences: tuple[str, ...]
    translated_from: str = ""
    """The article's own language, if `sentences` are translations."""
    originals: tuple[str, ...] = ()
    """What each sentence was translated from, if it was."""
    title: str = ""
    published: dt.date | None = None
    url: str = ""
    outlet: str = ""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def heading(self) -> dict[str, Any]:
        """The fields that every later record of the article repeats."""
        names = ("article_id", "title", "published", "url", "outlet", "extra")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True, kw_only=True)
class ArticleClues(ArticleText):
    """An article's sentences and its key clues, best first."""

    clues: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ArticleGraph(ArticleClues):
    """Sentences linked by the clues that they share (Jiang et al., Algorithm 1).

    Vertices and the ends of edges are indices into `sentences`. Edge `k` joins `edge_starts[k]` to
    `edge_ends[k]`; it is stored once, with start <= end, and self-loops are among the edges.
    """

    vertices: tuple[int, ...]
    vertex_weights: tuple[int, ...]
    edge_starts: tuple[int, ...]
    edge_ends: tuple[int, ...]
    edge_weights: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ArticleSummary:
    """`summary` is in `language`. `clues` are in the language that was summarized."""

    article_id: str
    language: str
    summary: str
    clues: tuple[str, ...]
    source_language: str
    original: tuple[str, ...]
    """The article's own sentences that were chosen, or that the model read, word for word."""
    as_read: tuple[str, ...] = ()
    """The translations of `original` that the model read, if it wrote in their language."""
    runners_up: tuple[str, ...] = ()
    """Its next best sentences, which stand in where a translation fails."""
    generated: bool = False
    """Whether a model wrote any of the summary."""
    warning: str = ""
    """Empty, or why the reader should not rely on `summary`."""
    title: str = ""
    published: dt.date | None = None
    url: str = ""
    outlet: str = ""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """A text and its summary, to train on."""

    text: str
    summary: str
    article_id: str = ""
    """Pairs with the same id stay on one side of the validation split."""
    extract: str = ""
    """Source text that `summary` is a translation of, if any. The lexicon learns from it."""
    language: str = ""
    summary_language: str = ""


class Passage(NamedTuple):
    text: str
    language: str


class Brief(NamedTuple):
    sources: tuple[Passage, ...]
    target: str
    sentences: int
    """The most to write."""
