"""The paper's clue encoder, graph encoder and copy mechanism, on top of a pretrained decoder.

Each joins through a gate that starts at zero, so an untrained model is exactly its backbone.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from chronoglot.model.cgs.graph_encoder import GraphEncoder
from chronoglot.model.cgs.layers import Attended, Attention, TokenEncoder, positional_encoding
from chronoglot.schemas.checkpoints import Architecture


class Memory(NamedTuple):
    graph: Attended | None
    clues: Attended | None
    clue_tokens: Tensor

    def keep(self, rows: Tensor) -> "Memory":
        graph, clues = (over and over.keep(rows) for over in (self.graph, self.clues))
        return Memory(graph, clues, self.clue_tokens[rows])


class ClueLayers(nn.Module):
    def __init__(self, shape: Architecture, outer: int) -> None:
        super().__init__()
        width = shape.width
        self.enter = _narrowing(outer, width)
        self.leave = nn.Sequential(nn.GELU(), nn.Linear(width, outer))
        self.gate = nn.Parameter(torch.zeros(outer))
        self.copy_gate = nn.Parameter(torch.zeros(()))
        if shape.parts.graph:
            self.enter_vertices, self.graph_attention = _narrowing(outer, width), Attention(shape)
            self.graph_encoder = GraphEncoder(shape)
        if shape.parts.reads == "clues":
            self.enter_clues, self.clue_attention = _narrowing(outer, width), Attention(shape)
            self.clue_encoder, self.copying = TokenEncoder(shape), nn.Linear(width, 1)

    def remember_graph(self, vertices: Tensor, is_vertex: Tensor, adjacent: Tensor) -> Attended:
        """`vertices` is [article, sentence, the backbone's width]."""
        states = self.graph_encoder(self.enter_vertices(vertices[is_vertex]), is_vertex, adjacent)
        return self.graph_attention.project(states, is_vertex)

    def remember_clues(self, vectors: Tensor, is_clue: Tensor) -> Attended:
        states = self.enter_clues(vectors)
        states = states + positional_encoding(*states.shape[1:]).to(states)
        return self.clue_attention.project(self.clue_encoder(states, is_clue), is_clue)

    def forward(self, hidden: Tensor, memory: Memory, logits: Callable[[Tensor], Tensor]) -> Tensor:
        """P(w) at each place of the decoder's `hidden` states: equations 7 to 10."""
        states, alpha = self.enter(hidden), None
        if memory.graph:
            states = states + self.graph_attention(states, memory.graph)
        if memory.clues:
            change, alpha = self.clue_attention.with_weights(states, memory.clues)
            states = states + change
        size = hidden.std(-1, keepdim=True)
        chances = logits(hidden + size * self.gate * self.leave(states)).softmax(-1)
        if alpha is None:
            return chances
        # Clamped on the way forward only, or a gate that once fell below zero could never open.
        opened = self.copy_gate + (self.copy_gate.clamp(0, 1) - self.copy_gate).detach()
        share = opened * self.copying(states).float().sigmoid()
        words = memory.clue_tokens[:, None].expand_as(alpha)
        mixture: Tensor = (chances * (1 - share)).scatter_add(2, words, share * alpha)
        return mixture


def _narrowing(outer: int, width: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(outer), nn.Linear(outer, width))
