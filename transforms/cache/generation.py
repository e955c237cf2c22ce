"""The model that writes, behind the cache."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chronoglot.model.runtime.chat import chat_with
from chronoglot.model.runtime.revisions import revision
from chronoglot.model.summarizers.abstractive import question_for
from chronoglot.model.summarizers.loaded_models import Author, LoadedModels
from chronoglot.schemas.checkpoints import CheckpointRef
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import Models
from chronoglot.schemas.summaries import Brief
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.cache.translations import cached_translator, count_tokens


def load_models(models: Models) -> LoadedModels:
    translator = cached_translator(models.translation, models.device, models.store)
    loaded = LoadedModels(translator, models)
    return replace(loaded, author=load_author(models)) if models.author else loaded


def load_author(models: Models) -> Author:
    """It is loaded when the store first lacks an answer."""
    author = models.author
    if author is None:
        raise InputError("These models include none that writes. Get them from choose_models().")

    def write(briefs: Sequence[Brief]) -> list[str]:
        if models.checkpoint is None:
            texts = chat_with(author).answers(list(map(question_for, briefs)))
            count_tokens(author)
            return texts
        return list(_generator(models.checkpoint, models.device).write(briefs))

    # Importing the generator would load torch, even on a night that needs nothing written.
    code = revision("chronoglot.model.cgs.generation") if models.checkpoint else question_for
    cache = replace(
        Cache.of(models.store, "generate", str, author, models.device, code), keeps_empty=False
    )
    return lambda briefs: cache.get(briefs, write)


@functools.lru_cache(maxsize=1)
def _generator(checkpoint: CheckpointRef, device: str) -> Any:
    from chronoglot.model.cgs.generation import load_generator

    return load_generator(checkpoint, device)
