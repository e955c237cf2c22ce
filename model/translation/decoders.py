"""Decoders: int8 CTranslate2 on CPU, half-precision torch on CUDA."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chronoglot.model.runtime.batching import batches
from chronoglot.model.runtime.device import cpu_threads
from chronoglot.model.runtime.model_files import model_folder, read_settings
from chronoglot.schemas.models import ModelRef

END = "</s>"
Tokens = list[str]
# Takes sources, and the tokens that every output must start with. Yields each source's position
# and its outputs, the likeliest first. Sources come in any order. A finished output holds END.
Decoder = Callable[[list[Tokens], Tokens], Iterator[tuple[int, list[Tokens]]]]

# Every step reads all of the weights, so batches are as large as memory allows. Each source token
# of each beam takes about 1/2,000 of the weights' size: 0.4 MB in FLAN-T5 large.
_CPU_BATCH_BYTES, _TOKENS_PER_MODEL, _MOST_CPU_TOKENS = 1_600_000_000, 2000, 12_000
_GPU_BATCH_TOKENS = 16000
# A decoding step costs much the same for one sentence as for ten, so few lengths are best.
_CPU_LENGTH_STEP, _GPU_LENGTH_STEP = 96, 80
# OPUS-MT models have 512 positions.
_MAX_OUTPUT_TOKENS = 500


def output_limit(source_length: int) -> int:
    return min(3 * source_length + 10, _MAX_OUTPUT_TOKENS)


def int8_decoder(converted: Path, beams: int, threads: int) -> Decoder:
    import ctranslate2

    # Loading starts OpenMP threads that last as long as the thread that loads. While OpenMP has
    # more threads than cores it sleeps between operations, which nearly doubles decoding time.
    with ThreadPoolExecutor(1) as loader:
        options = {"compute_type": "int8", "intra_threads": cpu_threads(threads)}
        model = loader.submit(ctranslate2.Translator, str(converted), **options).result()
    token_bytes = 1 + (converted / "model.bin").stat().st_size // _TOKENS_PER_MODEL
    tokens = min(_CPU_BATCH_BYTES // token_bytes, _MOST_CPU_TOKENS) // beams

    def decode(sources: list[Tokens], prefix: Tokens) -> Iterator[tuple[int, list[Tokens]]]:
        for batch in batches(sources, tokens, _CPU_LENGTH_STEP):
            members = [sources[position] for position in batch.positions]
            # CTranslate2 pads to a batch's longest member. A filler sets the length, and is made
            # to end at once.
            results = model.translate_batch(
                [*members, [END] * batch.length],
                target_prefix=[*[prefix] * len(members), [END] * 2 * beams],
                beam_size=beams,
                num_hypotheses=beams,
                # At 1, four poor hypotheses that end early would cut the best one short.
                patience=1 if beams <= 2 else 2,
                max_decoding_length=output_limit(batch.length),
                disable_unk=True,
                return_end_token=True,
            )
            yield from zip(batch.positions, (each.hypotheses for each in results), strict=False)

    return decode


def torch_decoder(ref: ModelRef, converted: Path, beams: int, device: str) -> Decoder:
    """CTranslate2's wheel needs CUDA 12's cuBLAS, and the torch that pip installs brings 13's."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, GenerationConfig

    from chronoglot.model.runtime.conversion import full_batch, read_weights

    dtype = torch.float16 if device == "cuda" else torch.float32
    if device == "cuda" and read_settings(ref, "config.json")["model_type"] == "t5":
        # T5's activations overflow float16.
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        dtype = torch.bfloat16 if native else torch.float32
    model = read_weights(ref, model_folder(ref), AutoModelForSeq2SeqLM, dtype).to(device)
    tokens: Tokens = json.loads((converted / "shared_vocabulary.json").read_bytes())
    ids = {token: number for number, token in enumerate(tokens)}
    unknown, padding = ids["<unk>"], model.config.pad_token_id
    # The model's own settings could sample, or force an end on an unfinished sentence.
    model.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
        num_beams=beams,
        num_return_sequences=beams,
        decoder_start_token_id=model.generation_config.decoder_start_token_id,
        eos_token_id=ids[END],
        pad_token_id=padding,
        suppress_tokens=[unknown, padding],
    )

    def decode(sources: list[Tokens], prefix: Tokens) -> Iterator[tuple[int, list[Tokens]]]:
        budget = _GPU_BATCH_TOKENS // beams if device == "cuda" else 1
        for batch in batches(sources, budget, _GPU_LENGTH_STEP):
            rows = [[ids.get(token, unknown) for token in sources[p]] for p in batch.positions]
            outputs = model.generate(
                **full_batch(rows, batch, model),
                max_new_tokens=output_limit(batch.length),
                forced_bos_token_id=ids[prefix[0]] if prefix else None,
            )
            written = [[tokens[n] for n in row[1:] if n != padding] for row in outputs.tolist()]
            for number, position in enumerate(batch.positions):
                yield position, written[number * beams : (number + 1) * beams]

    return decode
