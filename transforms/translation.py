"""Translation: of the sentences that were chosen, or of whole documents."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from chronoglot.model.fusion.telling import tell_days
from chronoglot.model.translation.entries import translate_days
from chronoglot.model.translation.rendering import Job, Renderer
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.selection import DayDraft, DaySummary
from chronoglot.schemas.settings import Models
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.renderer import load_renderer
from chronoglot.transforms.stage import PCollection, Stage

UNTRANSLATED = "untranslated"

_DAYS_PER_BATCH = 200
_SENTENCES_PER_BATCH = 8000


@dataclass(eq=False)
class Translate(Stage):
    """`DayDraft`s in, `DaySummary`s out, with a warning on each line that fails the check.

    The drafts' order stands. The next candidate steps in only for one with no translation at all.
    """

    models: Models

    write: ClassVar[Callable[[Sequence[DayDraft], Renderer], list[DaySummary]]] = translate_days

    def expand(self, drafts: PCollection) -> PCollection:
        load, hint = _loader(self.models), self.models.accelerator
        write = type(self).write
        return drafts | RunModel("translate", load, write, lambda _: 1, _DAYS_PER_BATCH, hint)


class TranslateFaithfully(Translate):
    """As `Translate`, but of a day's sentences those that translate safely win."""

    write = tell_days


@dataclass(eq=False)
class TranslateDocuments(Stage):
    """Puts `Document`s into `target`, untagged. A sentence that fails is marked unfit."""

    target: str
    models: Models

    def expand(self, documents: PCollection) -> PCollection:
        return documents | RunModel(
            "translate",
            _loader(self.models),
            functools.partial(translate_documents, target=self.target),
            lambda document: len(document.sentences),
            _SENTENCES_PER_BATCH,
            self.models.accelerator,
        )


def _loader(models: Models) -> Callable[[], Renderer]:
    return functools.partial(load_renderer, models.translation, models.device, models.store)


def translate_documents(
    documents: Sequence[Document], renderer: Renderer, target: str
) -> list[Document]:
    # Menus and fragments can never be chosen, and matter only if they name a day.
    done = renderer.translate(
        Job(sentence.text, document.language, target)
        for document in documents
        for sentence in document.sentences
        if not sentence.flaw or sentence.mentions
    )

    def translated(sentence: Sentence, source: str) -> Sentence:
        text = done.get(Job(sentence.text, source, target))
        if text is None:
            return Sentence(sentence.text, UNTRANSLATED)
        return Sentence(text, sentence.flaw, original=sentence.text)

    def whole(document: Document) -> Document:
        source = document.language
        if not (route := renderer.plan.route(source, target)):
            return document
        sentences = tuple(translated(sentence, source) for sentence in document.sentences)
        document = replace(document, translated_from=source, translator=route.label)
        return replace(document, language=target, sentences=sentences)

    return list(map(whole, documents))
