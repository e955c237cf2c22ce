"""The graph encoder: equations 1 to 6."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from chronoglot.model.cgs.layers import Attention, feed_forward
from chronoglot.schemas.checkpoints import Architecture

_LEAKY_SLOPE = 0.2


class GraphAttention(nn.Module):
    """Equations 2 to 5. Heads are concatenated, or averaged in the last layer; sigma is ELU."""

    def __init__(self, width_in: int, width: int, heads: int, last: bool) -> None:
        super().__init__()
        self.heads, self.last = heads, last
        self.transform = nn.Linear(width_in, heads * width, bias=False)
        self.attend = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, 2 * width)))

    def forward(self, vertices: Tensor, adjacent: Tensor) -> Tensor:
        """`adjacent` is [batch, vertex, vertex], and true on the diagonal."""
        states = self.transform(vertices).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        # a·[Wh_i || Wh_j] is a term of i plus a term of j, so no pair is ever concatenated.
        own, other = (states @ self.attend.view(self.heads, 2, -1).transpose(1, 2)).unbind(-1)
        scores = functional.leaky_relu(own[..., :, None] + other[..., None, :], _LEAKY_SLOPE)
        mixed = scores.masked_fill(~adjacent[:, None], -math.inf).softmax(-1) @ states
        return functional.elu(mixed.mean(1) if self.last else mixed.transpose(1, 2).flatten(2))


class GraphEncoder(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.dropout = shape.dropout
        self.word_attention = Attention(shape)
        self.sentence_norm = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(
            GraphAttention(
                shape.width * (shape.graph_heads if depth else 1),
                shape.width,
                shape.graph_heads,
                last=depth == shape.graph_layers - 1,
            )
            for depth in range(shape.graph_layers)
        )
        self.feed_forward = feed_forward(shape)
        self.norm = nn.LayerNorm(shape.width)

    def embed_sentences(self, words: Tensor, present: Tensor) -> Tensor:
        """Equation 1: self-attention over each sentence's words, averaged into one vector."""
        words = words + self.word_attention(words, self.word_attention.project(words, present))
        shares = (present / present.sum(1, keepdim=True)).to(words.dtype)
        sentences: Tensor = self.sentence_norm((shares[:, None] @ words)[:, 0])
        return sentences

    def forward(self, sentences: Tensor, is_vertex: Tensor, adjacent: Tensor) -> Tensor:
        """`sentences` has one row for each true cell of `is_vertex`, [batch, vertex]."""
        states = sentences.new_zeros(*is_vertex.shape, sentences.shape[-1])
        states[is_vertex] = functional.dropout(sentences, self.dropout, self.training)
        for layer in self.layers:
            states = layer(states, adjacent)
        change = functional.dropout(self.feed_forward(states), self.dropout, self.training)
        encoded: Tensor = self.norm(states + change)
        return encoded
