"""The embedder, behind the cache."""

import functools
from collections.abc import Sequence

from chronoglot.model.embedding.embedder import load_embedder
from chronoglot.model.embedding.vectors import Embed
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import Models
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import count, timed

_MOST_RECENT = 20_000

# A night that finds all its vectors in the store never loads the model.
_embedder = functools.lru_cache(maxsize=2)(load_embedder)


def load_embed(models: Models) -> Embed:
    """A sentence that several days or topics share is embedded once."""
    model, recent = models.embedder, dict[str, bytes]()
    cache = Cache.of(models.store, "embed", bytes, model, models.device, load_embedder)

    def compute(texts: Sequence[str]) -> list[bytes]:
        if model is None:
            raise InputError("These models include no embedder. Get them from choose_models().")
        count("embed", sentences=len(texts))
        with timed("embed"):
            vectors = _embedder(model, models.device).embed(texts)
        return [vector.astype("<f4").tobytes() for vector in vectors]

    def embed(texts: Sequence[str]) -> list[bytes]:
        known = {text: vector for text in texts if (vector := recent.get(text))}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, cache.get(new, compute, text_key), strict=True))
        if len(recent) > _MOST_RECENT:
            recent.clear()
        recent.update(known)
        return [known[text] for text in texts]

    return embed
