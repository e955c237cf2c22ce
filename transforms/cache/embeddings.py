"""The embedder, behind the cache."""

import functools
from collections.abc import Sequence

from chronoglot.model.embedding.embedder import load_embedder
from chronoglot.model.embedding.vectors import Embed
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import Models
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import count

# A night that finds all its vectors in the store never loads the model.
shared_embedder = functools.lru_cache(maxsize=2)(load_embedder)


def load_embed(models: Models) -> Embed:
    model = models.embedder
    if model is None:
        raise InputError("These models include no embedder. Get them from choose_models().")

    def embed(texts: Sequence[str]) -> list[bytes]:
        count("embed", sentences=len(texts))
        vectors = shared_embedder(model, models.device).embed(texts)
        return [vector.astype("<f4").tobytes() for vector in vectors]

    cache = Cache.of(models.store, "embed", bytes, model, models.device, load_embedder)
    return lambda texts: cache.get(texts, embed, text_key)
