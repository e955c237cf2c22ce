"""Article graph construction: Algorithm 1 of Jiang et al. (2022)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from chronoglot.model.text.words import words
from chronoglot.schemas.summaries import ArticleClues, ArticleGraph


def clues_by_sentence(sentences: Sequence[str], clues: Sequence[str]) -> list[list[int]]:
    """For each sentence, the distinct clues in it as indices into `clues`, in reading order.

    A clue matches whole words in any case. Chinese goes by character, so spaces do not matter.
    """
    starting_with: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    for index, clue in enumerate(clues):
        if key := tuple(words(clue)):
            starting_with[key[0]].setdefault(key, index)
    found = []
    for sentence in sentences:
        tokens = tuple(words(sentence))
        matches = (
            index
            for start, token in enumerate(tokens)
            if token in starting_with
            for key, index in starting_with[token].items()
            if tokens[start : start + len(key)] == key
        )
        found.append(list(dict.fromkeys(matches)))
    return found


def vertex_weights(held: Sequence[Sequence[int]]) -> list[int]:
    """Each sentence's self-loop plus its edges, without listing the edges.

    A clue adds 1 to the self-loop and 1 to the edge to every other sentence that holds it.
    """
    holders = Counter(clue for clues in held for clue in clues)
    return [sum(holders[clue] for clue in clues) for clues in held]


def build_article_graph(article: ArticleClues) -> ArticleGraph:
    """Sentences with no clue have weight 0 and are not vertices."""
    held = clues_by_sentence(article.sentences, article.clues)
    weights = vertex_weights(held)
    vertices = np.flatnonzero(weights)
    incidence = np.zeros((len(vertices), len(article.clues)), dtype=np.float32)
    for row, vertex in enumerate(vertices):
        incidence[row, held[vertex]] = 1
    shared = np.triu(incidence @ incidence.T).astype(np.int64)
    starts, ends = np.nonzero(shared)
    return ArticleGraph(
        **{field.name: getattr(article, field.name) for field in fields(ArticleClues)},
        vertices=tuple(vertices.tolist()),
        vertex_weights=tuple(weight for weight in weights if weight),
        edge_starts=tuple(vertices[starts].tolist()),
        edge_ends=tuple(vertices[ends].tolist()),
        edge_weights=tuple(shared[starts, ends].tolist()),
    )


def sentence_weights(graph: ArticleGraph) -> list[int]:
    """The weight of every sentence, with 0 for those that were pruned."""
    weights = dict(zip(graph.vertices, graph.vertex_weights, strict=True))
    return [weights.get(index, 0) for index in range(len(graph.sentences))]


def best_first(scores: Sequence[float]) -> list[int]:
    """Indices by falling score. The earlier sentence wins a tie."""
    return sorted(range(len(scores)), key=lambda index: -round(scores[index], 9))
