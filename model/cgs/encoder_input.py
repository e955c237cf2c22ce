"""Turns an article graph into the tokens that a network reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.cgs.vocabulary import END, Vocabulary
from chronoglot.model.clues.graph import best_first, clues_by_sentence, sentence_weights
from chronoglot.schemas.checkpoints import Architecture
from chronoglot.schemas.summaries import ArticleGraph

Tokens = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Source:
    tokens: Tokens
    """The clues or the article, as the variant has it."""
    sentences: tuple[Tokens, ...]
    """The vertices' words."""
    adjacent: NDArray[np.bool_]
    length: int
    """Tokens in the article. Every variant is batched by it, so all see the same batches."""


@dataclass(frozen=True, slots=True)
class Example:
    source: Source
    summary: Tokens


def encode_source(graph: ArticleGraph, vocabulary: Vocabulary, shape: Architecture) -> Source:
    """Keeps the heaviest vertices. An article with no clue keeps its first sentences, unlinked."""
    sentences = [vocabulary.encode(sentence) for sentence in graph.sentences] or [[]]
    ranked = best_first(sentence_weights(graph) or [0])
    ranked = ranked[: min(shape.max_sentences, len(graph.vertices) or len(sentences))]
    rows = {vertex: row for row, vertex in enumerate(sorted(ranked))}
    adjacent = np.eye(len(rows), dtype=np.bool_)
    for start, end in zip(graph.edge_starts, graph.edge_ends, strict=True):
        if start in rows and end in rows:
            adjacent[rows[start], rows[end]] = adjacent[rows[end], rows[start]] = True
    article = _ended([token for words in sentences for token in words], shape.max_article_tokens)
    if shape.parts.reads == "clues":
        tokens = _ended(_clue_tokens(graph, ranked, vocabulary)[:-1], shape.max_clue_tokens)
    else:
        tokens = article
    vertices = tuple(_ended(sentences[vertex], shape.max_sentence_tokens) for vertex in rows)
    return Source(tokens, vertices, adjacent, len(article))


def encode_summary(summary: str, vocabulary: Vocabulary, shape: Architecture) -> Tokens:
    return _ended(vocabulary.encode(summary), shape.max_summary_tokens)


def _clue_tokens(graph: ArticleGraph, ranked: list[int], vocabulary: Vocabulary) -> list[int]:
    """Each clue once, where the heaviest sentence that holds it says it; END closes a sentence.

    The paper leaves the order open. This one lets a small decoder move through the clues from
    left to right.
    """
    if not graph.vertices:
        return []
    tokens: list[int] = []
    seen: set[int] = set()
    for held in clues_by_sentence([graph.sentences[index] for index in ranked], graph.clues):
        if new := [graph.clues[clue] for clue in held if clue not in seen]:
            tokens += [*vocabulary.encode(" ".join(new)), END]
        seen.update(held)
    return tokens


def _ended(tokens: list[int], limit: int) -> Tokens:
    return np.array([*tokens[: limit - 1], END], dtype=np.int32)
