"""Passages of an article with their AGC summaries, which become silver pairs once translated."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from chronoglot.model.clues.graph import best_first, clues_by_sentence, vertex_weights
from chronoglot.model.clues.plain import plain_clues
from chronoglot.model.text.words import join_sentences, length_in_words
from chronoglot.model.translation.translator import Translator
from chronoglot.schemas.articles import Document
from chronoglot.schemas.summaries import Pair

PASSAGE_CLUES = 40
_LONGEST_SENTENCE_WORDS = 45
_MOST_SENTENCES = 300
"""Per article, so that one long page does not outweigh the rest."""


def cut_passages(document: Document, longest: int, sentences: int) -> Iterator[Pair]:
    """A passage starts at each fit sentence. Its `summary` is left for the translator to fill.

    Lengths take turns from `sentences + 1` to `longest`: passages of one length would overlap so
    much that few distinct sentences were ever chosen.
    """
    fit = list(
        dict.fromkeys(
            " ".join(sentence.text.split())
            for sentence in document.sentences
            if not sentence.flaw and length_in_words(sentence.text) <= _LONGEST_SENTENCE_WORDS
        )
    )[:_MOST_SENTENCES]
    lengths = itertools.cycle(range(sentences + 1, longest + 1))
    for start, length in zip(range(len(fit) - sentences), lengths, strict=False):
        passage = fit[start : start + length]
        held = clues_by_sentence(passage, plain_clues(passage, document.language, PASSAGE_CLUES))
        chosen = sorted(best_first(vertex_weights(held))[:sentences])
        yield Pair(
            text="\n".join(passage),
            summary="",
            extract="\n".join(passage[index] for index in chosen),
            article_id=document.id,
            language=document.language,
        )


def translate_passages(
    passages: Sequence[Pair], translator: Translator, target: str
) -> list[Pair | None]:
    """Fills in each summary. None stands where a sentence could not be translated."""
    done = {}
    for language in sorted({passage.language for passage in passages}):
        own = (passage for passage in passages if passage.language == language)
        wanted = sorted({text for passage in own for text in passage.extract.split("\n")})
        translated = translator.translate(wanted, language, target)
        done[language] = dict(zip(wanted, translated, strict=True))
    pairs: list[Pair | None] = []
    for passage in passages:
        texts = [done[passage.language][text] for text in passage.extract.split("\n")]
        summary = join_sentences(filter(None, texts), target)
        pair = dataclasses.replace(passage, summary=summary, summary_language=target)
        pairs.append(pair if all(texts) else None)
    return pairs
