"""Converting an instruction model, and loading it on a CPU or a GPU. Slow to import."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from chronoglot.model.runtime.linear import ROTATION_BLOCK
from chronoglot.model.runtime.model_files import model_folder, read_settings
from chronoglot.model.translation.instruct.chat_format import save_chat_format
from chronoglot.model.translation.instruct.network import MAX_POSITIONS, Network, Settings
from chronoglot.model.translation.instruct.shape import Shape, shape_of
from chronoglot.model.translation.instruct.weights import Original, save_in_int8
from chronoglot.schemas.models import ModelRef

_SETTINGS = "network.json"


def convert(ref: ModelRef, source: Path, output: Path) -> None:
    import transformers

    from chronoglot.model.runtime.conversion import read_tokenizer, reading, save_tokenizer

    tokenizer, shape = read_tokenizer(ref, source), shape_of(ref)
    with reading(ref):
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        _check_supported(config, shape)
        save_tokenizer(tokenizer, output)
        save_chat_format(tokenizer, output)
        ends = read_settings(ref, "generation_config.json").get("eos_token_id") or []
        ends = [tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        settings = dataclasses.asdict(_settings_of(config, ends))
        settings["is_tied"] = config.tie_word_embeddings
        (output / _SETTINGS).write_text(json.dumps(settings), encoding="utf-8")
        for name, tensors in Original(source, config.tie_word_embeddings).parts(shape.layers):
            save_in_int8(tensors, output / f"{name}.safetensors")


def _check_supported(config: Any, shape: Shape) -> None:
    if config.hidden_act != "silu":
        raise ValueError(f"its activation is {config.hidden_act}, and only silu is supported")
    if (getattr(config, "sliding_window", None) or MAX_POSITIONS) < MAX_POSITIONS:
        raise ValueError(f"it attends to fewer than {MAX_POSITIONS} tokens")
    widths = (shape.width, shape.inner_width, shape.heads * shape.head_width)
    if any(width % ROTATION_BLOCK for width in widths):
        raise ValueError(f"its widths are not multiples of {ROTATION_BLOCK}")


def _settings_of(config: Any, ends: list[int]) -> Settings:
    from transformers import AutoModel

    with torch.device("meta"):
        skeleton = AutoModel.from_config(config)  # type: ignore[no-untyped-call]
    rotary = type(skeleton.rotary_emb)(config)
    return Settings(
        norm_epsilon=config.rms_norm_eps,
        rotary_frequencies=rotary.inv_freq.tolist(),
        rotary_scale=float(rotary.attention_scaling),
        rotary_layers=[bool(getattr(each.self_attn, "use_rope", True)) for each in skeleton.layers],
        ends=ends,
    )


def int8_network(ref: ModelRef, converted: Path) -> Network:
    shape = shape_of(ref)
    names = ["embeddings", "head", *(f"layer-{number}" for number in range(shape.layers))]
    parts = ((name, load_file(converted / f"{name}.safetensors")) for name in names)
    return Network(shape, _read_settings(converted)[0], parts)


def float_network(ref: ModelRef, converted: Path, device: str) -> Network:
    """From the original weights: in half precision on a GPU, and otherwise in float32."""
    dtype = torch.float32
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        dtype = torch.bfloat16 if native else torch.float16
    shape, (settings, is_tied) = shape_of(ref), _read_settings(converted)
    parts = (
        (name, {key: tensor.to(device, dtype) for key, tensor in tensors.items()})
        for name, tensors in Original(model_folder(ref), is_tied).parts(shape.layers)
    )
    return Network(shape, settings, parts)


def _read_settings(converted: Path) -> tuple[Settings, bool]:
    fields = json.loads((converted / _SETTINGS).read_bytes())
    is_tied = fields.pop("is_tied")
    return Settings(**fields), is_tied
