"""A pretrained encoder-decoder from transformers, behind one interface for all families."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from chronoglot.model.runtime.linear import (
    ROTATION_BLOCK,
    has_fast_int8,
    int8_linear,
    quantize_weight,
)
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation.families import FAMILIES, family_of
from chronoglot.model.translation.languages import english_name
from chronoglot.schemas.checkpoints import Precision
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

# So few stay in the processor's cache from one layer to the next.
_ENCODED_AT_ONCE = 4
_T5_PROMPTS = {
    True: "Write highlights for this article:\n\n",
    False: "Write highlights in {target} for this {source} article:\n\n",
}


class Backbone:
    """`prompt` goes before a text, and `start` before a summary. Both are tokens."""

    def __init__(
        self, ref: ModelRef, source: str, target: str, device: str, precision: Precision
    ) -> None:
        from transformers import AutoModelForSeq2SeqLM

        from chronoglot.model.runtime.conversion import read_tokenizer, read_weights

        folder, self.device = model_folder(ref), torch.device(device)
        # T5's activations overflow float16, and bfloat16 has float32's range.
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        self.model = (
            read_weights(ref, folder, AutoModelForSeq2SeqLM, dtype).requires_grad_(False).to(device)
        )
        self.tokenizer, config = read_tokenizer(ref, folder), self.model.config
        self._head = self._fast_head = self.model.get_output_embeddings()
        self.width: int = config.d_model
        self.pad: int = config.pad_token_id
        self.end: int = self.tokenizer.eos_token_id
        self._scale = self.width**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1.0
        # Its name changes within the supported releases of transformers.
        takes = inspect.signature(self.model.get_decoder().forward).parameters
        self._cache_argument = "cache" if "cache" in takes else "past_key_values"
        settings = self.model.generation_config
        self.prompt: list[int] = []
        self.start: list[int] = [settings.decoder_start_token_id]
        if config.model_type == "t5":
            names = {"source": english_name(source), "target": english_name(target)}
            self.prompt = self.tokens(_T5_PROMPTS[source == target].format(**names))
        elif config.model_type in {family.model_type for family in FAMILIES.values()}:
            if (request := FAMILIES[family_of(ref)].request(ref, source, target)) is None:
                raise InputError(f"{ref.name} does not write {target} from {source}.")
            self.prompt = self.tokenizer.convert_tokens_to_ids(list(request.source_tokens))
            self.start += self.tokenizer.convert_tokens_to_ids(list(request.target_tokens))
        elif settings.forced_bos_token_id is not None:
            self.prompt = [settings.forced_bos_token_id]
            self.start += self.prompt

    def linear_layers(self) -> dict[str, nn.Linear]:
        """Those of the encoder and the decoder."""
        modules = self.model.named_modules()
        return {name: x for name, x in modules if isinstance(x, nn.Linear) and x is not self._head}

    def quantize(self) -> None:
        """Multiply in int8 from now on, where that is faster. No gradient passes through it."""
        if self.device.type != "cpu" or not has_fast_int8():
            return
        for name, layer in self.linear_layers().items():
            self.model.set_submodule(name, _in_int8(layer))
        self._fast_head = _in_int8(self._head)

    def tokens(self, text: str, is_summary: bool = False) -> list[int]:
        # BART's pieces hold the space before a word, which the others supply themselves.
        text = " " * (self.model.config.model_type == "bart" and not is_summary) + text
        # Only Marian cuts the two sides differently.
        is_target = is_summary and self.model.config.model_type == "marian"
        side = {"text_target" if is_target else "text": text}
        return list(self.tokenizer(**side, add_special_tokens=False)["input_ids"])

    def text(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True)).strip()

    def padded(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The rows, and which of their places are not padding."""
        tensors = [torch.tensor(row, device=self.device) for row in rows]
        tokens = torch.nn.utils.rnn.pad_sequence(tensors, True, self.pad)
        lengths = torch.tensor(list(map(len, rows)), device=self.device)
        return tokens, torch.arange(tokens.shape[1], device=self.device) < lengths[:, None]

    def embed(self, tokens: Tensor) -> Tensor:
        vectors: Tensor = self.model.get_input_embeddings()(tokens).float()
        return vectors

    def encode(self, tokens: Tensor, present: Tensor) -> Tensor:
        size = _ENCODED_AT_ONCE if self.device.type == "cpu" else len(tokens)
        encoder = self.model.get_encoder()
        parts = zip(torch.split(tokens, size), torch.split(present, size), strict=True)
        return torch.cat([encoder(input_ids=ids, attention_mask=mask)[0] for ids, mask in parts])

    def new_cache(self) -> Any:
        from transformers import DynamicCache, EncoderDecoderCache

        return EncoderDecoderCache(DynamicCache(), DynamicCache())

    def keep_rows(self, cache: Any, rows: Tensor) -> None:
        """In place, and copying only the rows that move: a batch's keys take a gigabyte."""
        moved = (rows != torch.arange(len(rows), device=self.device)).nonzero()[:, 0]
        for layer in (*cache.self_attention_cache.layers, *cache.cross_attention_cache.layers):
            layer.keys[moved], layer.values[moved] = (
                layer.keys[rows[moved]],
                layer.values[rows[moved]],
            )
            layer.keys, layer.values = layer.keys[: len(rows)], layer.values[: len(rows)]

    def decode(
        self, written: Tensor, encoded: Tensor, present: Tensor, cache: Any = None
    ) -> Tensor:
        """The decoder's last states. `cache` grows by their keys and values."""
        inputs = {"encoder_hidden_states": encoded, "encoder_attention_mask": present}
        inputs[self._cache_argument] = cache
        decoder = self.model.get_decoder()
        states: Tensor = decoder(input_ids=written, use_cache=cache is not None, **inputs)[0]
        return states.float()

    def logits(self, hidden: Tensor) -> Tensor:
        head = self._head if hidden.requires_grad else self._fast_head
        logits: Tensor = head((hidden * self._scale).to(self.model.dtype))
        return logits.float() + getattr(self.model, "final_logits_bias", 0)


def _in_int8(layer: nn.Linear) -> nn.Module:
    return layer if layer.in_features % ROTATION_BLOCK else _Int8Layer(layer)


class _Int8Layer(nn.Module):
    weight = None  # T5 looks at it.

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._multiply = int8_linear(*quantize_weight(layer.weight))
        self._bias = 0.0 if layer.bias is None else layer.bias.float()

    def forward(self, states: Tensor) -> Tensor:
        rows = self._multiply(states.flatten(0, -2)).add_(self._bias)
        return rows.view(*states.shape[:-1], -1).to(states.dtype)
