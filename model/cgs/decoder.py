"""The decoder, with one cross-attention for each encoder, and its key-value cache."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from chronoglot.model.cgs.layers import Attended, Attention, Residual, feed_forward
from chronoglot.schemas.checkpoints import Architecture


@dataclass(frozen=True, slots=True)
class Encoded:
    """An encoder's output, [batch, length, width], and which places are not padding."""

    states: Tensor
    present: Tensor


@dataclass(slots=True)
class LayerMemory:
    """What a layer attends to. All beams of an article share one copy of `graph` and `tokens`."""

    graph: Attended | None
    tokens: Attended | None
    past: Tensor | None = None
    """Keys and values of the steps so far: [key or value, article * beam, head, step, width]."""
    parents: Tensor | None = None
    """The row of `past` that each live beam continues."""

    def keep(self, articles: Tensor) -> None:
        self.graph = self.graph and self.graph.keep(articles)
        self.tokens = self.tokens and self.tokens.keep(articles)

    def extend(self, step: Attended) -> Attended:
        """Follows the beams and appends their new step, in one copy."""
        rows, heads, _, width = step.keys.shape
        length = 0 if self.past is None else self.past.shape[3]
        grown = step.keys.new_empty(2, rows, heads, length + 1, width)
        for side, new in enumerate((step.keys, step.values)):
            if self.past is not None and self.parents is not None:
                torch.index_select(self.past[side], 0, self.parents, out=grown[side, :, :, :length])
            grown[side, :, :, length:] = new
        self.past = grown
        return Attended(grown[0], grown[1], None)


class DecoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.attention, self.around_attention = Attention(shape), Residual(shape)
        if shape.parts.graph:
            self.graph_attention, self.around_graph = Attention(shape), Residual(shape)
        if shape.parts.reads:
            self.token_attention, self.around_tokens = Attention(shape), Residual(shape)
        self.feed_forward, self.around_feed_forward = feed_forward(shape), Residual(shape)

    def remember(self, graph: Encoded | None, tokens: Encoded | None) -> LayerMemory:
        return LayerMemory(
            self.graph_attention.project(graph.states, graph.present) if graph else None,
            self.token_attention.project(tokens.states, tokens.present) if tokens else None,
        )

    def forward(
        self, states: Tensor, memory: LayerMemory, stepping: bool, want_weights: bool
    ) -> tuple[Tensor, Tensor | None]:
        """`states` is [article, position, width], or [article, beam, width] when `stepping`."""
        entered = self.around_attention.enter(states)
        if stepping:
            beams = entered.flatten(0, 1)[:, None]
            change = self.attention(beams, memory.extend(self.attention.project(beams)))
        else:
            change = self.attention(entered, self.attention.project(entered), causal=True)
        states = self.around_attention.leave(states, change.view(states.shape))
        if memory.graph:
            states = self.around_graph(states, lambda x: self.graph_attention(x, memory.graph))
        weights = None
        if memory.tokens:
            entered = self.around_tokens.enter(states)
            if want_weights:
                change, weights = self.token_attention.with_weights(entered, memory.tokens)
            else:
                change = self.token_attention(entered, memory.tokens)
            states = self.around_tokens.leave(states, change)
        return self.around_feed_forward(states, self.feed_forward), weights


class Decoder(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.points = shape.parts.lexicon is not None
        self.layers = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.norm = nn.LayerNorm(shape.width) if shape.norm_first else nn.Identity()

    def remember(self, graph: Encoded | None, tokens: Encoded | None) -> list[LayerMemory]:
        return [cast(DecoderLayer, layer).remember(graph, tokens) for layer in self.layers]

    def forward(
        self, states: Tensor, memories: list[LayerMemory], stepping: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """The hidden states, and alpha: the last layer's attention over the source tokens."""
        alpha = None
        for layer, memory in zip(self.layers, memories, strict=True):
            states, alpha = layer(states, memory, stepping, self.points and memory is memories[-1])
        return self.norm(states), alpha
