"""Tagging a document."""

from dataclasses import replace

from chronoglot.model.dates import load_tagger, tagger_languages
from chronoglot.schemas.articles import TAGGED, Document, Mention, Sentence

Mentions = list[tuple[Mention, ...]]
"""Those of each sentence."""


def find_mentions(document: Document, tagger: str) -> Mentions:
    texts = [sentence.text for sentence in document.sentences]
    if document.language not in (tagger_languages(tagger) or [document.language]):
        tagger = "builtin"  # The jobs tell the user which languages this concerns.
    return load_tagger(tagger).tag(texts, document.language, document.published)


def with_mentions(document: Document, found: Mentions) -> Document:
    sentences = tuple(
        each
        if mentions == each.mentions
        else Sentence(each.text, each.flaw, mentions, each.original)
        for each, mentions in zip(document.sentences, found, strict=True)
    )
    return replace(document, sentences=sentences, steps=document.after(TAGGED))
