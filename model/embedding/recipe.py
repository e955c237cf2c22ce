"""What a sentence-transformers model does around its encoder, read from its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.runtime.model_files import read_settings
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

Floats = NDArray[np.float32]

# From one state per token to one vector.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
}
ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"Tanh": np.tanh, "Identity": np.asarray}


@dataclass(frozen=True, slots=True)
class Recipe:
    architecture: str
    pooling: str
    dense_layers: tuple[tuple[str, str], ...]
    """The folder and the activation of each layer that follows the pooling."""
    max_tokens: int
    lower_case: bool
    prompt: str


def read_recipe(ref: ModelRef) -> Recipe:
    """Raises InputError for a model whose vectors could not be reproduced."""
    modules = read_settings(ref, "modules.json")
    if not modules:
        raise InputError(
            f"{ref.name} is not a sentence-transformers model: it has no modules.json."
        )
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if kinds[-1] == "Normalize":
        kinds.pop()
    if kinds[:2] != ["Transformer", "Pooling"] or set(kinds[2:]) - {"Dense"} or modules[0]["path"]:
        raise _unsupported(ref, f"the modules {', '.join(kinds)}", "Transformer, Pooling, Dense")

    config = read_settings(ref, "config.json")
    if "auto_map" in config:
        raise InputError(f"{ref.name} needs code from its own repository, which is never run.")
    encoder = read_settings(ref, "sentence_bert_config.json")
    general = read_settings(ref, "config_sentence_transformers.json")
    prompt = general.get("prompts", {}).get(general.get("default_prompt_name")) or ""
    pooling = read_settings(ref, f"{modules[1]['path']}/config.json")
    if prompt and not pooling.get("include_prompt", True):
        raise _unsupported(ref, "a pooling that skips the prompt", "pooling over all tokens")
    return Recipe(
        architecture=config.get("model_type", ""),
        pooling=_pooling_mode(ref, pooling),
        dense_layers=tuple(_dense_layer(ref, module["path"]) for module in modules[2 : len(kinds)]),
        max_tokens=encoder.get("max_seq_length")
        or min(
            read_settings(ref, "tokenizer_config.json").get("model_max_length", 512),
            config.get("max_position_embeddings", 512),
        ),
        lower_case=encoder.get("do_lower_case", False),
        prompt=prompt,
    )


def _pooling_mode(ref: ModelRef, settings: dict[str, Any]) -> str:
    # Many models have one flag per mode instead, such as pooling_mode_mean_tokens.
    flags = [key for key, value in settings.items() if key.startswith("pooling_mode_") and value]
    modes = settings.get("pooling_mode") or [
        flag.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for flag in flags
    ]
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in POOLINGS:
        raise _unsupported(ref, f"the pooling {mode!r}", ", ".join(POOLINGS))
    return mode


def _dense_layer(ref: ModelRef, folder: str) -> tuple[str, str]:
    settings = read_settings(ref, f"{folder}/config.json")
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ACTIVATIONS or settings.get("use_residual"):
        layer = f"a {'residual ' * bool(settings.get('use_residual'))}{activation} layer"
        raise _unsupported(ref, layer, f"plain {' and '.join(ACTIVATIONS)} layers")
    return folder, activation


def _unsupported(ref: ModelRef, found: str, supported: str) -> InputError:
    return InputError(f"{ref.name} uses {found}. Supported: {supported}.")
