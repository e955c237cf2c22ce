"""Encoders: from rows of token ids to a state per token."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from chronoglot.model.embedding.recipe import Floats
from chronoglot.model.runtime.batching import Batch, batches
from chronoglot.model.runtime.device import cpu_threads
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.models import ModelRef

# Yields each row's position and its states, in any order.
Encoder = Callable[[list[list[int]]], Iterator[tuple[int, Floats]]]

CONVERTIBLE = frozenset({"bert", "camembert", "distilbert", "roberta", "xlm-roberta"})

# On a CPU, larger batches outgrow the cache and run slower.
_CPU_BATCH_TOKENS = 512
# The pool runs ahead of its reader, and every token's state takes memory until it is read.
_BATCHES_HELD = 64
_GPU_BATCH_TOKENS = 8192
_GPU_LENGTH_STEP = 16


def int8_encoder(converted: Path, threads: int) -> Encoder:
    import ctranslate2

    # Each core takes whole batches, so that none waits for another at every operation.
    cores = cpu_threads(threads)
    model = ctranslate2.Encoder(
        str(converted), compute_type="int8", inter_threads=cores, intra_threads=1
    )

    def encode(rows: list[list[int]]) -> Iterator[tuple[int, Floats]]:
        def states_of(batch: Batch) -> Floats:
            output = model.forward_batch([rows[position] for position in batch.positions])
            return np.array(output.last_hidden_state)

        planned = list(batches(rows, _CPU_BATCH_TOKENS))
        with ThreadPoolExecutor(cores) as pool:
            for start in range(0, len(planned), _BATCHES_HELD):
                some = planned[start : start + _BATCHES_HELD]
                for batch, states in zip(some, pool.map(states_of, some), strict=True):
                    yield from zip(batch.positions, states, strict=True)

    return encode


def torch_encoder(ref: ModelRef, device: str) -> Encoder:
    """Half precision on CUDA. On CPU, full precision for what CTranslate2 cannot convert."""
    import torch
    from transformers import AutoModel

    from chronoglot.model.runtime.conversion import full_batch, read_weights

    dtype = torch.float16 if device == "cuda" else torch.float32
    model = read_weights(ref, model_folder(ref), AutoModel, dtype).to(device)
    # Filling a batch up costs a GPU little. A CPU takes one sentence at a time instead.
    tokens, step = (_GPU_BATCH_TOKENS, _GPU_LENGTH_STEP) if device == "cuda" else (1, 1)

    def encode(rows: list[list[int]]) -> Iterator[tuple[int, Floats]]:
        for batch in batches(rows, tokens, step):
            members = [rows[position] for position in batch.positions]
            with torch.inference_mode():
                output = model(**full_batch(members, batch, model)).last_hidden_state
            states = output[: len(members)].float().cpu().numpy()
            for position, padded in zip(batch.positions, states, strict=True):
                yield position, padded[: len(rows[position])]

    return encode
