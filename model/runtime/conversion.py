"""Reading a model with transformers, and converting it for CTranslate2. Slow to import."""

import importlib
import json
import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import torch
import transformers
from ctranslate2.converters import TransformersConverter
from google.protobuf.runtime_version import VersionError
from transformers.utils import logging as transformers_logging

from chronoglot.model.runtime.batching import Batch
from chronoglot.model.runtime.hub import first_line, may_be_pickled
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef


@contextmanager
def reading(ref: ModelRef) -> Iterator[None]:
    """Keep transformers quiet, and name the model in whatever it finds wrong with the files."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity(logging.CRITICAL)
    hook = transformers_logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True})
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:  # A full disk is not the model's fault.
            raise
        raise InputError(f"Cannot load the model {ref.name}: {first_line(error)}.") from error
    finally:
        transformers_logging.set_tqdm_hook(hook)
        transformers_logging.set_verbosity(verbosity)


def read_weights(ref: ModelRef, folder: Path, model_class: Any, dtype: torch.dtype) -> Any:
    """The torch model in `folder`. None of the folder's code runs."""
    pickled = may_be_pickled(ref.name) and not any(folder.glob("model*.safetensors"))
    with reading(ref):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        adapted = (folder / "adapter_config.json").exists()
        # Each of these would send transformers to a file of the folder's choosing.
        if adapted or hasattr(config, "transformers_weights") or not _shards_are_safe(folder):
            raise ValueError("it points to weights other than model*.safetensors")
        if pickled and not all(map(zipfile.is_zipfile, folder.glob("pytorch_model*.bin"))):
            raise ValueError(
                "its weights are in torch's old format, which cannot be read safely, and the hub "
                "has no safetensors conversion of them"
            )
        model, report = model_class.from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            use_safetensors=not pickled,
            weights_only=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        # transformers fills gaps with random numbers. Only heads that are never run may have any.
        unused = ("pooler.", "classifier.", "embed_positions.")
        gaps = sorted(key for key in report["missing_keys"] if not any(u in key for u in unused))
        if gaps:
            raise ValueError(f"its weights lack {gaps[0]}")
    return model.eval()


def _shards_are_safe(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ()
    return all(shard.endswith(".safetensors") for shard in shards)


def read_tokenizer(ref: ModelRef, folder: Path) -> Any:
    with reading(ref):
        _supply_sentencepiece_schema()
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _supply_sentencepiece_schema() -> None:
    """Let transformers read a model that has no tokenizer.json, as mBART-50 has not.

    The schema in sentencepiece 0.2.3 needs a newer protobuf than Beam allows. transformers ships
    one that works, but looks only for sentencepiece's.
    """
    try:
        importlib.import_module("sentencepiece.sentencepiece_model_pb2")
    except VersionError:
        schema = importlib.import_module("transformers.utils.sentencepiece_model_pb2_new")
        vars(sentencepiece)["sentencepiece_model_pb2"] = schema


def save_tokenizer(tokenizer: Any, output: Path) -> None:
    """Write tokenizer.json, which loads without transformers."""
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    backend.save(str(output / "tokenizer.json"), pretty=False)


def convert(ref: ModelRef, folder: Path, tokenizer: Any, output: Path) -> None:
    """Write the model in int8 to `output`, which must be empty."""

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, *args: Any, **kwargs: Any) -> Any:
            model = read_weights(ref, folder, model_class, torch.float32)
            if model.config.model_type == "mbart":
                # The converter reads these, which mBART-50's own files need not hold.
                model.config.normalize_before = True
                model.config.tokenizer_class = "MBart50Tokenizer"
                tokenizer.bos_token = "<s>"
            return model

        def load_tokenizer(self, *args: Any, **kwargs: Any) -> Any:
            return tokenizer

    with reading(ref):
        Converter(str(folder)).convert(str(output), quantization="int8", force=True)


def full_batch(rows: list[list[int]], batch: Batch, model: Any) -> dict[str, torch.Tensor]:
    """A torch model's inputs, always in the batch's full shape: GPU kernels go by shape."""
    # One column stays empty, since transformers picks other kernels when nothing is masked.
    ids = np.full((batch.capacity, batch.length + 1), model.config.pad_token_id or 0, np.int64)
    mask = np.zeros_like(ids)
    for number in range(batch.capacity):
        row = rows[number % len(rows)]
        ids[number, : len(row)] = row
        mask[number, : len(row)] = 1
    positions = getattr(model.config, "max_position_embeddings", None)
    inputs = {"input_ids": ids[:, :positions], "attention_mask": mask[:, :positions]}
    return {name: torch.tensor(array, device=model.device) for name, array in inputs.items()}
