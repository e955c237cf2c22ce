"""The sizes of a Llama-like model, and the memory that they take. Needs no torch."""

from dataclasses import dataclass

from chronoglot.model.runtime.model_files import read_settings
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "smollm3")
CACHE_TOKENS = 6144
"""The most tokens whose keys and values are kept at once."""
# torch, the tokenizer, one step's activations, and the rest of a small job.
_OVERHEAD_BYTES = 1_300_000_000


@dataclass(frozen=True, slots=True)
class Shape:
    layers: int
    width: int
    inner_width: int
    heads: int
    key_heads: int
    head_width: int
    vocabulary: int

    @property
    def parameters(self) -> int:
        attention = 2 * (self.heads + self.key_heads) * self.head_width
        return self.width * (self.layers * (attention + 3 * self.inner_width) + self.vocabulary)

    def memory_needed(self, bytes_a_weight: int = 1) -> int:
        cache = CACHE_TOKENS * self.layers * 2 * self.key_heads * self.head_width * 2
        return self.parameters * bytes_a_weight + cache + _OVERHEAD_BYTES


def shape_of(ref: ModelRef) -> Shape:
    config = read_settings(ref, "config.json")
    try:
        width, heads = config["hidden_size"], config["num_attention_heads"]
        return Shape(
            layers=config["num_hidden_layers"],
            width=width,
            inner_width=config["intermediate_size"],
            heads=heads,
            key_heads=config.get("num_key_value_heads") or heads,
            head_width=config.get("head_dim") or width // heads,
            vocabulary=config["vocab_size"],
        )
    except KeyError as error:
        raise InputError(f"config.json of {ref.name} lacks {error}.") from error
