"""Translating whole documents."""

from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.translation.checked_translator import CheckedTranslator, Segment
from chronoglot.schemas.articles import Document, Sentence

UNTRANSLATED = "untranslated"


def translate_documents(
    documents: Sequence[Document], translator: CheckedTranslator, target: str
) -> list[Document]:
    # Menus and fragments can never be chosen, and matter only if they name a day.
    done = translator.translate_unchecked(
        Segment(sentence.text, document.language, target)
        for document in documents
        for sentence in document.sentences
        if not sentence.flaw or sentence.mentions
    )

    def translated(sentence: Sentence, source: str) -> Sentence:
        text = done.get(Segment(sentence.text, source, target))
        if text is None:
            return Sentence(sentence.text, UNTRANSLATED)
        return Sentence(text, sentence.flaw, original=sentence.text)

    def whole(document: Document) -> Document:
        source = document.language
        if not (route := translator.plan.route(source, target)):
            return document
        sentences = tuple(translated(sentence, source) for sentence in document.sentences)
        document = replace(document, translated_from=source, translator=route.label)
        return replace(document, language=target, sentences=sentences)

    return list(map(whole, documents))
