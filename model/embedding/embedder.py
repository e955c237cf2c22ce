"""Resolving, converting, loading and running a sentence embedder."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from chronoglot.model.embedding.encoders import CONVERTIBLE, int8_encoder, torch_encoder
from chronoglot.model.embedding.recipe import ACTIVATIONS, POOLINGS, Floats, read_recipe
from chronoglot.model.embedding.vocabulary import Vocabulary, set_pieces_apart
from chronoglot.model.runtime.cache import build_once, log
from chronoglot.model.runtime.device import resolve_device
from chronoglot.model.runtime.hub import no_safetensors
from chronoglot.model.runtime.model_files import model_folder, resolve_model
from chronoglot.schemas.models import ModelRef

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Floats:
        """One row of unit length per text."""


def resolve_embedder(name: str = DEFAULT_EMBEDDER) -> ModelRef:
    """Fix a hub id or folder at a revision, and refuse a model that cannot be run faithfully."""
    ref = resolve_model(name)
    read_recipe(ref)
    return ref


def prepare_embedder(ref: ModelRef) -> None:
    """Download and convert now, unless the cache has the result."""
    _converted(ref)


def load_embedder(ref: ModelRef, device: str, threads: int = 0) -> Embedder:
    return _SentenceEmbedder(ref, resolve_device(device), threads)


def _converted(ref: ModelRef) -> Path:
    def build(output: Path) -> None:
        recipe, source = read_recipe(ref), model_folder(ref)
        log.info("Converting %s, once", ref.name)
        from chronoglot.model.runtime import conversion

        tokenizer = conversion.read_tokenizer(ref, source)
        if recipe.architecture in CONVERTIBLE:
            conversion.convert(ref, source, tokenizer, output)
            # The encoder is given ids. Indexing 250,000 pieces would be most of its loading time.
            (output / "vocabulary.json").write_text("[]")
        conversion.save_tokenizer(tokenizer, output)
        set_pieces_apart(output)
        for number, (folder, _) in enumerate(recipe.dense_layers):
            if not (weights := source / folder / "model.safetensors").is_file():
                raise no_safetensors(f"{ref.name}/{folder}")
            shutil.copyfile(weights, output / f"dense-{number}.safetensors")

    def load(folder: Path) -> None:
        from safetensors.numpy import load_file

        Vocabulary(folder)
        for weights in folder.glob("dense-*.safetensors"):
            load_file(weights)
        if read_recipe(ref).architecture in CONVERTIBLE:
            int8_encoder(folder, 1)

    return build_once(ref, "encoders", build, load)


class _SentenceEmbedder:
    def __init__(self, ref: ModelRef, device: str, threads: int) -> None:
        from safetensors.numpy import load_file

        folder = _converted(ref)
        self._recipe = recipe = read_recipe(ref)
        if device == "cpu" and recipe.architecture in CONVERTIBLE:
            self._encode = int8_encoder(folder, threads)
        else:
            self._encode = torch_encoder(ref, device)
        self._vocabulary = Vocabulary(folder)
        self._dense_layers = [
            (load_file(folder / f"dense-{number}.safetensors"), ACTIVATIONS[activation])
            for number, (_, activation) in enumerate(recipe.dense_layers)
        ]
        self._width = len(self._vector(next(self._encode(self._token_ids(["a"])))[1]))

    def embed(self, texts: Sequence[str]) -> Floats:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.empty((len(distinct), self._width), np.float32)
        for row, states in self._encode(self._token_ids(distinct)):
            vectors[row] = self._vector(states)
        return vectors[[distinct[text] for text in texts]]

    def _token_ids(self, texts: Iterable[str]) -> list[list[int]]:
        recipe = self._recipe
        prompts = (recipe.prompt + text.strip() for text in texts)
        cased = [each.lower() if recipe.lower_case else each for each in prompts]
        return [each.ids for each in self._vocabulary.tokenize(cased, recipe.max_tokens)]

    def _vector(self, states: Floats) -> Floats:
        vector = POOLINGS[self._recipe.pooling](states)
        for weights, activation in self._dense_layers:
            vector = activation(weights["linear.weight"] @ vector + weights.get("linear.bias", 0))
        return vector / max(float(np.linalg.norm(vector)), 1e-12)
