"""Transformer parts (Vaswani et al., 2017) that the encoders and the decoder share."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from chronoglot.schemas.checkpoints import Architecture


class Attended(NamedTuple):
    """Keys and values, [batch, heads, length, width / heads], and which of them may be seen."""

    keys: Tensor
    values: Tensor
    visible: Tensor | None

    def keep(self, rows: Tensor) -> "Attended":
        return Attended._make(None if x is None else x[rows] for x in self)


def positional_encoding(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def feed_forward(shape: Architecture) -> nn.Module:
    return nn.Sequential(
        nn.Linear(shape.width, shape.inner_width),
        nn.ReLU(inplace=True),
        nn.Linear(shape.inner_width, shape.width),
    )


class Attention(nn.Module):
    """Equations 7 and 8. Keys and values are projected apart, so that a search can keep them."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = nn.Linear(shape.width, shape.width)
        self.key = nn.Linear(shape.width, shape.width, bias=False)
        self.value = nn.Linear(shape.width, shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def project(self, states: Tensor, present: Tensor | None = None) -> Attended:
        visible = None if present is None else present[:, None, None, :]
        keys, values = self._split(self.key(states)), self._split(self.value(states))
        # A search multiplies by these at every step, which is slow on strided tensors.
        return Attended(keys.contiguous(), values.contiguous(), visible)

    def forward(self, states: Tensor, over: Attended, causal: bool = False) -> Tensor:
        mixed = functional.scaled_dot_product_attention(
            self._split(self.query(states)), over.keys, over.values, over.visible, is_causal=causal
        )
        return self._join(mixed)

    def with_weights(self, states: Tensor, over: Attended) -> tuple[Tensor, Tensor]:
        """Also gives the attention weights, averaged over heads, in full precision."""
        queries = self._split(self.query(states))
        scores = (queries / math.sqrt(queries.shape[-1])) @ over.keys.transpose(-1, -2)
        if over.visible is not None:
            scores = scores.masked_fill(~over.visible, -math.inf)
        weights = scores.float().softmax(-1)
        return self._join(weights.to(over.values.dtype) @ over.values), weights.mean(1)

    def _split(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, -1, (self.heads, -1)).transpose(1, 2)

    def _join(self, mixed: Tensor) -> Tensor:
        joined: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return joined


class Residual(nn.Module):
    """Dropout, the skip connection and layer normalization around a sublayer."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.norm_first = shape.norm_first
        self.norm = nn.LayerNorm(shape.width)
        self.dropout = shape.dropout

    def enter(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.norm_first else states

    def leave(self, states: Tensor, change: Tensor) -> Tensor:
        states = states + functional.dropout(change, self.dropout, self.training)
        return states if self.norm_first else self.norm(states)

    def forward(self, states: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        return self.leave(states, sublayer(self.enter(states)))


class EncoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.attention, self.around_attention = Attention(shape), Residual(shape)
        self.feed_forward, self.around_feed_forward = feed_forward(shape), Residual(shape)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        states = self.around_attention(
            states, lambda x: self.attention(x, self.attention.project(x, present))
        )
        return self.around_feed_forward.forward(states, self.feed_forward)


class TokenEncoder(nn.Module):
    """The clue encoder. In TNCLS and ATS it reads the article instead."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.norm = nn.LayerNorm(shape.width) if shape.norm_first else nn.Identity()

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        for layer in self.layers:
            states = layer(states, present)
        encoded: Tensor = self.norm(states)
        return encoded
