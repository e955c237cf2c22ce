"""Summaries of one article that need no training: each ranks its sentences."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.clues.articles import extract_clues, keep_sentences, own_sentences
from chronoglot.model.clues.graph import best_first, sentence_weights
from chronoglot.model.ranking.graph import pagerank
from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.features import numbered_terms, term_counts
from chronoglot.model.text.words import join_sentences, length_in_words, terms
from chronoglot.schemas.checkpoints import PLAIN_CLUES
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.summaries import (
    DEFAULT_SUMMARIZER,
    ArticleClues,
    ArticleGraph,
    ArticleSummary,
    ArticleText,
)

_RUNNERS_UP = 3
_LEXRANK_THRESHOLD = 0.1
_KEY_CLUE_WEIGHT = 1.5
_POSITION_DECAY = 0.3
_WORTH_ONCE_SAID = 0.7
# A lower floor favours short sentences, which suits only outlets with short summaries.
_SHORTEST_COUNTED = 16


def lead(article: ArticleText, count: int) -> list[int]:
    return list(range(min(count, len(article.sentences))))


def agc(graph: ArticleGraph, count: int) -> list[int]:
    """The heaviest vertices. Pruned sentences follow them in reading order."""
    return best_first(sentence_weights(graph))[:count]


def agc_lead(article: ArticleClues, count: int) -> list[int]:
    """AGC's vertex weight per word, with a prior for early sentences.

    Every content word links sentences here, and those of the key clues weigh more. A word is worth
    less once the summary has said it.
    """
    held = [set(terms(sentence, article.language)) for sentence in article.sentences]
    key = {term for clue in article.clues for term in terms(clue, article.language)}
    holders = Counter(term for sentence in held for term in sentence)
    worth = {term: n * (_KEY_CLUE_WEIGHT if term in key else 1) for term, n in holders.items()}
    priors: dict[int, float] = {
        place: (place + 1) ** -_POSITION_DECAY / max(_SHORTEST_COUNTED, length_in_words(sentence))
        for place, sentence in enumerate(article.sentences)
    }

    def gain(place: int) -> float:
        return round(math.fsum(map(worth.__getitem__, held[place])) * priors[place], 9)

    chosen: list[int] = []
    while priors and len(chosen) < count:
        chosen.append(max(priors, key=gain))
        del priors[chosen[-1]]
        for term in held[chosen[-1]]:
            worth[term] *= _WORTH_ONCE_SAID
    return chosen


def textrank(article: ArticleText, count: int) -> list[int]:
    """Mihalcea and Tarau (2004): shared words over the sum of the lengths' logarithms."""
    counts = _term_counts(article)
    holds = np.minimum(counts, 1)
    logs = np.log(np.maximum(counts.sum(axis=1), 2))
    similarity = holds @ holds.T / (logs[:, None] + logs)
    np.fill_diagonal(similarity, 0)
    return best_first(pagerank(similarity).tolist())[:count]


def lexrank(article: ArticleText, count: int) -> list[int]:
    """Erkan and Radev (2004): sentences are linked where their TF-IDF cosine passes 0.1."""
    counts = _term_counts(article)
    vectors = counts * np.log(len(counts) / np.maximum(1, np.count_nonzero(counts, axis=0)))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    linked = (vectors @ vectors.T).round(9) > _LEXRANK_THRESHOLD
    return best_first(pagerank(linked.astype(np.float64)).tolist())[:count]


ARTICLE_SUMMARIZERS: dict[str, Callable[[ArticleGraph, int], list[int]]] = {
    "agc-lead": agc_lead,
    "agc": agc,
    "textrank": textrank,
    "lexrank": lexrank,
    "lead": lead,
}


def check_summarizer(name: str, sentences: int) -> None:
    if name not in ARTICLE_SUMMARIZERS:
        known = ", ".join(ARTICLE_SUMMARIZERS)
        raise InputError(f"Unknown summarizer {name!r}. Choose from: {known}")
    if sentences < 1:
        raise InputError(f"A summary needs at least 1 sentence, not {sentences}.")


def summarize_article(graph: ArticleGraph, summarizer: str, sentences: int) -> ArticleSummary:
    """The best sentences, in reading order."""
    rank = ARTICLE_SUMMARIZERS[summarizer]
    ranked = rank(graph, sentences + _RUNNERS_UP) if graph.sentences else []
    chosen = sorted(ranked[:sentences])
    return ArticleSummary(
        **graph.heading,
        language=graph.language,
        summary=join_sentences((graph.sentences[place] for place in chosen), graph.language),
        clues=graph.clues,
        source_language=graph.translated_from or graph.language,
        original=own_sentences(graph, chosen),
        runners_up=own_sentences(graph, ranked[sentences:]),
    )


def _term_counts(article: ArticleText) -> NDArray[np.float64]:
    pool = SentencePool(article.sentences, [article.language] * len(article.sentences))
    counts: NDArray[np.float64] = term_counts(numbered_terms(pool)).toarray()
    return counts


def best_part(article: ArticleText, count: int) -> ArticleText:
    """The article cut down to the sentences that its clues favour, in reading order."""
    if len(article.sentences) <= count:
        return article
    return keep_sentences(article, sorted(agc_lead(extract_clues(article, PLAIN_CLUES), count)))


def as_written(graph: ArticleGraph, text: str, language: str, sentences: int) -> ArticleSummary:
    """A model's summary of the graph's sentences. If it wrote nothing, they are extracted."""
    if not text.strip():
        return summarize_article(graph, DEFAULT_SUMMARIZER, sentences)
    return ArticleSummary(
        **graph.heading,
        language=language,
        summary=text,
        clues=graph.clues,
        source_language=graph.translated_from or graph.language,
        original=own_sentences(graph, range(len(graph.sentences))),
        as_read=graph.sentences if graph.originals and graph.language == language else (),
        generated=True,
    )
