"""A Llama-like network that reads pieces of many texts at once, with no padding.

Its linear layers take all tokens as one matrix, and attention takes one text at a time. So no text
can change another's result.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from chronoglot.model.translation.instruct.shape import Shape
from chronoglot.model.translation.instruct.weights import Tensors, linear_of

MAX_POSITIONS = 2048


@dataclass(frozen=True, slots=True)
class Settings:
    """What transformers works out from a model's config."""

    norm_epsilon: float
    rotary_frequencies: list[float]
    rotary_scale: float
    rotary_layers: list[bool]
    ends: list[int]
    """The tokens that end an answer."""


@dataclass(slots=True, eq=False)
class Context:
    """The keys and values of the tokens that the network has read of one text."""

    layers: list[Tensor]
    """Each is keys and values, by heads, by positions, by the width of a head."""
    opening: "Context | None" = None
    """What came before them, which many texts share."""
    length: int = 0

    @property
    def start(self) -> int:
        return self.opening.length if self.opening else 0

    @property
    def end(self) -> int:
        return self.start + self.length


@dataclass(frozen=True, slots=True)
class Piece:
    """Tokens to read next."""

    context: Context
    tokens: Sequence[int]


class Network:
    def __init__(
        self, shape: Shape, settings: Settings, parts: Iterable[tuple[str, Tensors]]
    ) -> None:
        self._shape, self.settings = shape, settings
        self._layers: list[_Layer] = []
        for name, tensors in parts:
            if name == "embeddings":
                self._embeddings = tensors["table"]
            elif name == "head":
                self._head = linear_of(tensors, "out", _Norm(tensors["norm"], settings))
            else:
                self._layers.append(_Layer(tensors, shape, settings, len(self._layers)))
        self._device = self._embeddings.device
        frequencies = torch.tensor(settings.rotary_frequencies)
        angles = torch.outer(torch.arange(MAX_POSITIONS).float(), frequencies)
        cosines = torch.cat([angles.cos(), angles.cos()], dim=1)
        sines = torch.cat([-angles.sin(), angles.sin()], dim=1)
        self._rotations = (torch.stack([cosines, sines]) * settings.rotary_scale).to(self._device)

    def new_context(self, capacity: int, opening: Context | None = None) -> Context:
        """Room for `capacity` tokens after the opening."""
        shape = self._shape
        size = (shape.layers, 2, shape.key_heads, capacity, shape.head_width)
        return Context(list(torch.empty(size, dtype=torch.float16, device=self._device)), opening)

    def read(self, pieces: Sequence[Piece]) -> Tensor:
        """For each piece, the scores of the token after it. Their contexts grow."""
        tokens = [token for piece in pieces for token in piece.tokens]
        positions = [p.context.end + n for p in pieces for n in range(len(p.tokens))]
        last = torch.tensor([len(piece.tokens) for piece in pieces]).cumsum(0) - 1
        rotations = self._rotations[:, positions, None]
        masks = [self._mask(piece) for piece in pieces]
        state = self._embeddings[tokens].float()
        for layer in self._layers:
            state += layer.attend(state, pieces, rotations, masks)
            if layer is self._layers[-1]:
                state = state[last]
            state += layer.feed_forward(state)
        for piece in pieces:
            piece.context.length += len(piece.tokens)
        return self._head(state)

    def _mask(self, piece: Piece) -> Tensor | None:
        """Which tokens each new one may see, once for each query head of a key head."""
        new, old = len(piece.tokens), piece.context.end
        if new == 1:
            return None
        unseen = torch.full((new, old + new), -torch.inf, device=self._device).triu(old + 1)
        return unseen.repeat(self._shape.heads // self._shape.key_heads, 1)


class _Norm:
    def __init__(self, weight: Tensor, settings: Settings) -> None:
        self._weight, self._epsilon = weight.to(torch.float32, copy=True), settings.norm_epsilon

    def __call__(self, rows: Tensor) -> Tensor:
        # A GPU adds in an order that depends on the number of rows. In float64 that does not show.
        lengths = torch.linalg.vector_norm(rows, dim=-1, keepdim=True, dtype=torch.float64)
        scales = (lengths.square() / rows.shape[-1] + self._epsilon).sqrt().float()
        normed: Tensor = (rows / scales).mul_(self._weight)
        return normed


class _Layer:
    def __init__(self, tensors: Tensors, shape: Shape, settings: Settings, number: int) -> None:
        self._shape, self._number, self._is_rotary = shape, number, settings.rotary_layers[number]
        self._norms = {name: _Norm(tensors[name], settings) for name in tensors if "norm" in name}
        self._attention_in = linear_of(tensors, "attention_in", self._norms["attention_norm"])
        self._attention_out = linear_of(tensors, "attention_out")
        self._mlp_in = linear_of(tensors, "mlp_in", self._norms["mlp_norm"])
        self._mlp_out = linear_of(tensors, "mlp_out", _gated)

    def attend(
        self, state: Tensor, pieces: Sequence[Piece], rotations: Tensor, masks: list[Tensor | None]
    ) -> Tensor:
        shape, sizes = self._shape, [len(piece.tokens) for piece in pieces]
        heads = self._attention_in(state).view(len(state), -1, shape.head_width)
        counts = [shape.heads, shape.key_heads, shape.key_heads]
        queries, keys, values = torch.split(heads, counts, dim=1)
        if "query_norm" in self._norms:
            queries, keys = self._norms["query_norm"](queries), self._norms["key_norm"](keys)
        if self._is_rotary:
            queries, keys = _rotated(queries, rotations), _rotated(keys, rotations)
        all_queries = torch.split(queries.transpose(0, 1), sizes, dim=1)
        all_entries = torch.split(torch.stack([keys, values]).transpose(1, 2), sizes, dim=2)
        openings = {piece.context.opening for piece in pieces}
        longest = max(piece.context.end + len(piece.tokens) for piece in pieces)
        buffers = {each: self._buffer(each, longest, state) for each in openings}
        mixed = [
            self._attend_to(
                piece.context, buffers[piece.context.opening], own_queries, entries, mask
            )
            for piece, own_queries, entries, mask in zip(
                pieces, all_queries, all_entries, masks, strict=True
            )
        ]
        return self._attention_out(torch.cat(mixed, dim=1).transpose(0, 1).flatten(1))

    def _buffer(self, opening: Context | None, length: int, like: Tensor) -> Tensor:
        """Keys and values in float32: the opening's, and room for each text's own in turn."""
        buffer = like.new_empty(2, self._shape.key_heads, length, self._shape.head_width)
        if opening:
            buffer[:, :, : opening.length] = opening.layers[self._number][:, :, : opening.length]
        return buffer

    def _attend_to(
        self,
        context: Context,
        buffer: Tensor,
        queries: Tensor,
        entries: Tensor,
        mask: Tensor | None,
    ) -> Tensor:
        own = context.layers[self._number][:, :, : context.length + entries.shape[2]]
        own[:, :, context.length :] = entries
        known = buffer[:, :, : context.end + entries.shape[2]]
        known[:, :, context.start :] = own
        # Query heads that share a key head go through as if they were further positions.
        grouped = queries.reshape(1, self._shape.key_heads, -1, self._shape.head_width)
        keys, values = known.chunk(2)
        mixed = scaled_dot_product_attention(grouped, keys, values, mask)
        return mixed.reshape(queries.shape)

    def feed_forward(self, state: Tensor) -> Tensor:
        return self._mlp_out(self._mlp_in(state))


def _gated(rows: Tensor) -> Tensor:
    gates, values = rows.chunk(2, dim=1)
    # torch's own SiLU rounds differently at the end of each thread's share.
    denominators = gates.neg().exp_().add_(1)
    return torch.div(gates, denominators, out=denominators).mul_(values)


def _rotated(heads: Tensor, rotations: Tensor) -> Tensor:
    cosines, sines = rotations[0], rotations[1]
    return heads * cosines + heads.roll(heads.shape[-1] // 2, dims=-1) * sines
