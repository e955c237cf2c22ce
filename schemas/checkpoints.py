"""Settings of the ClueGraphSum model and its training, and a checkpoint's manifest."""

import dataclasses
import json
import re
from dataclasses import dataclass
from typing import Literal

import msgspec

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

CHECKPOINT_FORMAT = 3
"""A checkpoint is written in the lowest format that holds it: 2 has a backbone, and 3 these."""
_SINCE_FORMAT_3 = ("rank", "fills")
HUB = "hf://"
PLAIN_CLUES = "plain"
Precision = Literal["fp32", "bf16"]
_LARGEST_SETTING = {
    "width": 4096,
    "inner_width": 16_384,
    "vocabulary": 256_000,
    "heads": 64,
    "rank": 256,
}
_MOST_LAYERS = 48
_MOST_OF_ANYTHING = 8192


@dataclass(frozen=True, slots=True)
class Variant:
    """Which of the modules a model has."""

    reads: Literal["clues", "article"] | None
    """The input of the token encoder, if there is one."""
    graph: bool
    lexicon: Literal["naive", "adapt"] | None


VARIANTS = {
    "cgs": Variant("clues", graph=True, lexicon="naive"),
    "cgs-c": Variant("clues", graph=False, lexicon="naive"),
    "cgs-g": Variant(None, graph=True, lexicon=None),
    "tncls": Variant("article", graph=False, lexicon=None),
    "ats-ne": Variant("article", graph=False, lexicon="naive"),
    "ats-a": Variant("article", graph=False, lexicon="adapt"),
}
"""The paper's."""
NO_CLUES = "backbone"
ALL_VARIANTS = VARIANTS | {NO_CLUES: Variant(None, graph=False, lexicon=None)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Architecture:
    """The model's shape and how much it reads and writes. The defaults are the paper's size."""

    variant: str = "cgs"
    vocabulary: int = 32_000
    width: int = 512
    inner_width: int = 2048
    heads: int = 8
    encoder_layers: int = 6
    decoder_layers: int = 6
    graph_heads: int = 3
    graph_layers: int = 1
    dropout: float = 0.1
    norm_first: bool = False
    candidates: int = 10
    """Translations that the lexicon keeps for each token."""
    clues: int = 40
    max_sentences: int = 100
    max_sentence_tokens: int = 96
    max_clue_tokens: int = 256
    max_article_tokens: int = 1024
    max_summary_tokens: int = 160
    rank: int = 0
    """Of the updates to a backbone's own layers. With 0 there are none."""
    fills: bool = False
    """Whether a backbone writes on until it has as many sentences as were asked for."""

    def __post_init__(self) -> None:
        if self.variant not in ALL_VARIANTS:
            raise InputError(f"variant {self.variant!r} is not one of {', '.join(ALL_VARIANTS)}")
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            most = _MOST_LAYERS if field.name.endswith("layers") else _MOST_OF_ANYTHING
            most = _LARGEST_SETTING.get(field.name, most)
            least = int(field.name != "rank")
            if field.type is int and not (type(value) is int and least <= value <= most):
                raise InputError(f"{field.name} must be from {least} to {most}, not {value!r}")
        if self.width % self.heads or self.width % 2:
            raise InputError(f"width {self.width} must be even and a multiple of heads")
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be at least 0 and below 1, not {self.dropout}")

    @property
    def parts(self) -> Variant:
        return ALL_VARIANTS[self.variant]


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """How long and how fast to train. The defaults go with the paper's size."""

    steps: int = 100_000
    batch_tokens: int = 32_000
    """Tokens of the texts and summaries in one batch, padding included."""
    learning_rate: float = 7e-4
    """The peak, reached after `warmup` steps. It then falls with the step's square root."""
    warmup: int = 4000
    cooldown: float = 0.0
    """The last share of the steps, over which the rate goes to zero."""
    validate_every: int = 1000
    seed: int = 0
    frozen: bool = False
    """Whether a backbone's updates stay as they are, so that it need pass over a pair only once."""

    def __post_init__(self) -> None:
        for name in ("batch_tokens", "learning_rate", "warmup", "validate_every"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name} must be above 0, not {getattr(self, name)}")
        if self.steps < 0 or self.seed < 0 or not 0 <= self.cooldown <= 1:
            raise InputError("steps and seed must be at least 0, and cooldown from 0 to 1")


SIZES = {
    "small": (
        Architecture(
            vocabulary=6016,
            width=128,
            inner_width=384,
            heads=4,
            encoder_layers=2,
            decoder_layers=2,
            norm_first=True,
            max_sentences=5,
            max_sentence_tokens=64,
            max_clue_tokens=64,
            max_article_tokens=256,
            max_summary_tokens=96,
        ),
        Schedule(
            steps=5000,
            batch_tokens=4000,
            learning_rate=3e-3,
            warmup=200,
            cooldown=0.3,
            validate_every=250,
        ),
    ),
    "paper": (Architecture(), Schedule()),
}
AROUND_A_BACKBONE = (
    Architecture(
        width=128,
        inner_width=256,
        heads=4,
        encoder_layers=1,
        norm_first=True,
        clues=20,
        max_sentences=8,
        max_sentence_tokens=80,
        max_clue_tokens=64,
        max_summary_tokens=160,
        rank=8,
    ),
    Schedule(
        steps=500,
        batch_tokens=1600,
        learning_rate=5e-4,
        warmup=30,
        cooldown=0.5,
        validate_every=100,
    ),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """What `checkpoint.json` says of the weights and the vocabulary beside it."""

    source_language: str
    target_language: str
    architecture: Architecture
    clue_extractor: str = PLAIN_CLUES
    """The spaCy pipeline that found the clues in training, or "plain"."""
    steps: int = 0
    fingerprint: str = ""
    """SHA-256 over the other fields, the vocabulary and the weights."""
    backbone: ModelRef | None = None
    """The pretrained encoder-decoder that the weights are joined to, if there is one."""

    def to_json(self) -> str:
        fields = {name: x for name, x in dataclasses.asdict(self).items() if x is not None}
        shape = fields["architecture"]
        version = 3 if any(map(shape.get, _SINCE_FORMAT_3)) else 2 if self.backbone else 1
        if version < 3:
            fields["architecture"] = {k: x for k, x in shape.items() if k not in _SINCE_FORMAT_3}
        return json.dumps({"format": version, **fields}, indent=2)

    @classmethod
    def from_json(cls, text: bytes, place: str) -> "Manifest":
        try:
            fields = json.loads(text)
            if (version := fields.pop("format")) > CHECKPOINT_FORMAT:
                raise InputError(
                    f"it has format {version}, and this version reads up to {CHECKPOINT_FORMAT}. "
                    "Upgrade Chronoglot."
                )
            for name in ("source_language", "target_language", "clue_extractor"):
                if not re.fullmatch(r"[\w-]{1,40}", fields[name]):
                    raise ValueError(f"{name} is not a name")
            fields["backbone"] = msgspec.convert(fields.get("backbone"), ModelRef | None)
            return cls(architecture=Architecture(**fields.pop("architecture")), **fields)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{place} is not a checkpoint's manifest: {error!r}") from error


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """Everything but the data that decides what a training run produces."""

    source_language: str
    target_language: str
    architecture: Architecture
    schedule: Schedule
    clue_extractor: str = PLAIN_CLUES
    precision: Precision = "fp32"
    embeddings: ModelRef | None = None
    """A pretrained encoder that the token embeddings start from."""
    backbone: ModelRef | None = None


@dataclass(frozen=True, slots=True)
class CheckpointRef:
    """A checkpoint as settled at launch. A worker that finds other weights there refuses them."""

    location: str
    """An absolute path, a URL, or hf://OWNER/NAME[@REVISION]. Empty for the one that we ship."""
    manifest: Manifest

    @property
    def on_hub(self) -> bool:
        return self.location.startswith(HUB)

    @property
    def as_model(self) -> ModelRef:
        return ModelRef(self.location or "ClueGraphSum", self.manifest.fingerprint)
