"""Sentence embeddings for a day's candidates."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.embedding import load_embedder
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.revisions import package_revision
from chronoglot.schemas.selection import DayPool
from chronoglot.schemas.settings import Models
from chronoglot.schemas.stores import StoredVector, table_folder
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.stage import PCollection, Stage, count
from chronoglot.transforms.store import Memo

Embed = Callable[[Sequence[str]], list[bytes]]

_SENTENCES_PER_BATCH = 2000

# A night that finds all its vectors in the store never loads the model.
shared_embedder = functools.lru_cache(maxsize=2)(load_embedder)


@dataclass(eq=False)
class EmbedSentences(Stage):
    """Fills in the vector of every candidate in each `DayPool`."""

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        return pools | RunModel(
            "embed",
            functools.partial(embedding, self.models),
            embed_sentences,
            lambda pool: len(pool.candidates),
            _SENTENCES_PER_BATCH,
            self.models.accelerator,
        )


def embed_sentences(pools: Sequence[DayPool], embed: Embed) -> list[DayPool]:
    texts = list(dict.fromkeys(each.text for pool in pools for each in pool.candidates))
    vectors = dict(zip(texts, embed(texts) if texts else [], strict=True))
    return [
        replace(pool, candidates=tuple(replace(c, vector=vectors[c.text]) for c in pool.candidates))
        for pool in pools
    ]


def embedding(models: Models) -> Embed:
    """A function from texts to float32 vectors, which goes through the store if there is one."""
    model = models.embedder
    if model is None:
        raise InputError("These models include no embedder. Get them from choose_models().")

    def embed(texts: Sequence[str]) -> list[bytes]:
        count("embed", sentences=len(texts))
        vectors = shared_embedder(model, models.device).embed(texts)
        return [vector.astype("<f4").tobytes() for vector in vectors]

    if models.store is None:
        return embed
    recipe = (model, models.device, package_revision("model.embedding"))
    folder = table_folder(models.store, "embeddings", *recipe)
    return functools.partial(Memo("embed", folder, StoredVector).get, compute=embed)
