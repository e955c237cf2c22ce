"""A model's weights, read one part at a time, so that it never has to fit in memory unconverted."""

import re
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor

from chronoglot.model.runtime.linear import Rowwise, float_linear, int8_linear, quantize_weight

Tensors = dict[str, Tensor]

# Projections that read the same input become one matrix.
_MATRICES = {
    "attention_in": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attention_out": ("self_attn.o_proj",),
    "mlp_in": ("mlp.gate_proj", "mlp.up_proj"),
    "mlp_out": ("mlp.down_proj",),
}
_NORMS = {"attention_norm": "input_layernorm", "mlp_norm": "post_attention_layernorm"}
_HEAD_NORMS = {"query_norm": "self_attn.q_norm", "key_norm": "self_attn.k_norm"}
_EMBEDDINGS = "model.embed_tokens.weight"


class Original:
    """The safetensors files that the model's publisher wrote."""

    def __init__(self, folder: Path, is_tied: bool) -> None:
        self._head = _EMBEDDINGS if is_tied else "lm_head.weight"
        self._files: dict[str, Path] = {}
        for file in sorted(folder.glob("model*.safetensors")):
            with safe_open(file, "pt") as opened:
                self._files.update(dict.fromkeys(opened.keys(), file))

    def parts(self, layers: int) -> Iterator[tuple[str, Tensors]]:
        yield "embeddings", {"table": self._read(_EMBEDDINGS)}
        yield (
            "head",
            {"norm": self._read("model.norm.weight"), "out.weight": self._read(self._head)},
        )
        for number in range(layers):
            yield f"layer-{number}", self._layer(f"model.layers.{number}")

    def _layer(self, layer: str) -> Tensors:
        tensors = {ours: self._read(f"{layer}.{name}.weight") for ours, name in _NORMS.items()}
        for ours, name in _HEAD_NORMS.items():
            if f"{layer}.{name}.weight" in self._files:
                tensors[ours] = self._read(f"{layer}.{name}.weight")
        for ours, names in _MATRICES.items():
            has_bias = f"{layer}.{names[0]}.bias" in self._files
            for kind in ("weight", "bias") if has_bias else ("weight",):
                members = [self._read(f"{layer}.{name}.{kind}") for name in names]
                tensors[f"{ours}.{kind}"] = torch.cat(members)
        return tensors

    def _read(self, name: str) -> Tensor:
        if name not in self._files:
            raise ValueError(f"its weights lack {name}")
        # An open file keeps every page that was read from it in this process's memory.
        with safe_open(self._files[name], "pt") as opened:
            tensor: Tensor = opened.get_tensor(name)
        if tensor.dtype not in (torch.bfloat16, torch.float16, torch.float32):
            raise ValueError("its weights are already quantized. Name the original model")
        return tensor


def save_in_int8(tensors: Tensors, file: Path) -> None:
    for name in [name for name in tensors if name.endswith(".weight")]:
        tensors[name], tensors[re.sub("weight$", "scales", name)] = quantize_weight(tensors[name])
    # save_file would make it readable by its owner alone, and a cache can be shared.
    file.write_bytes(save(tensors))


def linear_of(tensors: Tensors, name: str, before: Rowwise = Tensor.float) -> Rowwise:
    weight, bias = tensors[f"{name}.weight"], tensors.get(f"{name}.bias")
    if weight.dtype == torch.int8:
        linear = int8_linear(weight, tensors[f"{name}.scales"].clone(), before)
    else:
        linear = float_linear(weight, before)
    if bias is None:
        return linear
    offset = bias.to(torch.float32, copy=True)
    return lambda rows: linear(rows).add_(offset)
