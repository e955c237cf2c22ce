"""Translating whole documents."""

import functools
from dataclasses import dataclass

from chronoglot.model.translation.documents import translate_documents
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.translations import cached_translator
from chronoglot.transforms.inference import RunModel

_SENTENCES_PER_BATCH = 8000


@dataclass(eq=False)
class TranslateDocuments(Stage):
    """Puts `Document`s into `target`, untagged. A sentence that fails is marked unfit."""

    target: str
    models: Models

    def expand(self, documents: PCollection) -> PCollection:
        models = self.models
        return documents | RunModel(
            "translate",
            functools.partial(cached_translator, models.translation, models.device, models.store),
            functools.partial(translate_documents, target=self.target),
            lambda document: len(document.sentences),
            _SENTENCES_PER_BATCH,
            self.models.accelerator,
        )
