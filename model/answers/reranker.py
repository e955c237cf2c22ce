"""A cross-encoder: how well a passage answers a question, in any two languages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chronoglot.model.embedding.encoders import int8_encoder
from chronoglot.model.embedding.vocabulary import Vocabulary, set_pieces_apart
from chronoglot.model.runtime.cache import build_once, log
from chronoglot.model.runtime.model_files import model_folder, resolve_model
from chronoglot.schemas.models import ModelRef

RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_HEAD = "head.safetensors"
_MAX_TOKENS = 128


def prepare_reranker(ref: ModelRef) -> Path:
    """Download, convert and try it now, unless the cache has the result."""

    def build(output: Path) -> None:
        from safetensors import safe_open
        from safetensors.numpy import save_file

        source = model_folder(ref)
        log.info("Converting %s, once", ref.name)
        from chronoglot.model.runtime import conversion

        tokenizer = conversion.read_tokenizer(ref, source)
        conversion.convert(ref, source, tokenizer, output)
        (output / "vocabulary.json").write_text("[]")
        conversion.save_tokenizer(tokenizer, output)
        set_pieces_apart(output)
        with safe_open(source / "model.safetensors", "numpy") as weights:
            names = [name for name in weights.offset_keys() if name.startswith("classifier.")]
            save_file({name: weights.get_tensor(name) for name in names}, output / _HEAD)

    return build_once(ref, "rerankers", build, lambda folder: Reranker(folder).scores("a", ["b"]))


def load_reranker(threads: int = 0) -> "Reranker":
    return Reranker(prepare_reranker(resolve_model(RERANKER)), threads)


class Reranker:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        from safetensors.numpy import load_file

        self._encode, self._vocabulary = int8_encoder(folder, threads), Vocabulary(folder)
        self._head = load_file(folder / _HEAD)

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Log odds."""
        asked, *told = self._vocabulary.tokenize([question, *passages], _MAX_TOKENS)
        # In a pair, a second end mark stands for the passage's start mark.
        rows = [[*asked.ids, asked.ids[-1], *each.ids[1:]] for each in told]
        scores = [0.0] * len(rows)
        for row, states in self._encode(rows):
            hidden = np.tanh(self._layer("dense", states[0]))
            scores[row] = round(float(self._layer("out_proj", hidden)[0]), 3)
        return scores

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        weight, bias = (self._head[f"classifier.{name}.{part}"] for part in ("weight", "bias"))
        return np.asarray(weight @ inputs + bias)
