"""Sentence embeddings for a day's candidates."""

import functools
from dataclasses import dataclass

from chronoglot.model.embedding.vectors import embed_sentences
from chronoglot.schemas.candidates import DayPool
from chronoglot.schemas.settings import Models
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.inference import RunModel

_SENTENCES_PER_BATCH = 2000


@dataclass(eq=False)
class EmbedSentences(Stage):
    """Fills in the vector of every candidate."""

    takes, gives, follows = (DayPool,), DayPool, "SelectCandidates()"

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        return pools | RunModel(
            "embed",
            functools.partial(load_embed, self.models),
            embed_sentences,
            lambda pool: len(pool.candidates),
            _SENTENCES_PER_BATCH,
            self.models.accelerator,
        )
