"""ClueGraphSum around a pretrained backbone: what it reads, its likelihoods and its search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from chronoglot.model.cgs.backbone import Backbone
from chronoglot.model.cgs.batches import pad_graphs
from chronoglot.model.cgs.clue_layers import ClueLayers, Memory
from chronoglot.schemas.checkpoints import Manifest
from chronoglot.schemas.summaries import ArticleGraph

_TINY = 1e-30
_NO_REPEAT = 4


@dataclass(frozen=True, slots=True)
class Reading:
    tokens: list[int]
    spans: list[tuple[int, int]]
    """Where each sentence stands among the tokens."""
    adjacent: NDArray[np.bool_]
    clues: list[int]

    @property
    def length(self) -> int:
        return len(self.tokens)


@dataclass(frozen=True, slots=True)
class Studied:
    """A pair after one pass through the frozen backbone, which training then never runs again."""

    source: Reading
    summary: list[int]
    vertices: Tensor
    hidden: Tensor


class JoinedNetwork(nn.Module):
    """Its parameters are the new layers' alone."""

    def __init__(self, manifest: Manifest, backbone: Backbone) -> None:
        super().__init__()
        self.shape, self.backbone, self.device = manifest.architecture, backbone, backbone.device
        self.layers = ClueLayers(self.shape, backbone.width).to(self.device)

    def read(self, graph: ArticleGraph) -> Reading:
        backbone, shape = self.backbone, self.shape
        tokens, spans = list(backbone.prompt), []
        for sentence in graph.sentences[: shape.max_sentences] or [""]:
            own = backbone.tokens(sentence)[: shape.max_sentence_tokens]
            spans.append((len(tokens), len(tokens) + max(1, len(own))))
            tokens += own
        adjacent = np.eye(len(spans), dtype=np.bool_)
        for start, end in zip(graph.edge_starts, graph.edge_ends, strict=True):
            if end < len(spans):
                adjacent[start, end] = adjacent[end, start] = True
        clues = backbone.tokens(" ".join(graph.clues))[: shape.max_clue_tokens - 1]
        return Reading([*tokens, backbone.end], spans, adjacent, [*clues, backbone.end])

    @torch.no_grad()
    def study(self, pairs: Sequence[tuple[Reading, str]]) -> list[Studied]:
        backbone, sources = self.backbone, [source for source, _ in pairs]
        most, skipped = self.shape.max_summary_tokens - 1, len(backbone.start) - 1
        summaries = [[*backbone.tokens(text, True)[:most], backbone.end] for _, text in pairs]
        encoded, present, vertices = self._encode(sources)
        written, _ = backbone.padded([[*backbone.start, *each[:-1]] for each in summaries])
        hidden = backbone.decode(written, encoded, present, backbone.new_cache())[:, skipped:].to(
            "cpu", torch.bfloat16
        )
        return [
            Studied(source, summary, own.cpu(), states[: len(summary)].clone())
            for source, summary, own, states in zip(
                sources, summaries, vertices, hidden, strict=True
            )
        ]

    def likelihoods(self, examples: Sequence[Studied]) -> Tensor:
        """log P(w) of each token of the summaries, as one row."""
        memory = self._remember([e.source for e in examples], [e.vertices for e in examples])
        hidden = pad_sequence([each.hidden for each in examples], True).to(self.device).float()
        summaries, present = self.backbone.padded([each.summary for each in examples])
        chances: Tensor = self.layers(hidden, memory, self.backbone.logits)
        return chances.gather(2, summaries[..., None])[present][:, 0].clamp_min(_TINY).log()

    @torch.inference_mode()
    def search(self, sources: Sequence[Reading]) -> list[list[int]]:
        """Greedy, with a key-value cache. An article that has ended leaves the batch."""
        backbone = self.backbone
        encoded, present, vertices = self._encode(sources)
        memory, cache = self._remember(sources, vertices), backbone.new_cache()
        live = list(range(len(sources)))
        summaries: list[list[int]] = [[] for _ in sources]
        last = torch.tensor([backbone.start] * len(sources), device=self.device)
        for _ in range(self.shape.max_summary_tokens):
            hidden = backbone.decode(last, encoded, present, cache)
            chances = self.layers(hidden[:, -1:], memory, backbone.logits)[:, 0]
            for row, article in enumerate(live):
                chances[row, [backbone.pad, *_repeats(summaries[article])]] = 0
            last = chances.argmax(-1, keepdim=True)
            going = [row for row, [token] in enumerate(last.tolist()) if token != backbone.end]
            if len(going) < len(live):
                if not (live := [live[row] for row in going]):
                    break
                rows = torch.tensor(going, device=self.device)
                cache.batch_select_indices(rows)
                memory, last = memory.keep(rows), last[rows]
                encoded, present = encoded[rows], present[rows]
            for article, [token] in zip(live, last.tolist(), strict=True):
                summaries[article].append(token)
        return summaries

    def _encode(self, sources: Sequence[Reading]) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Also gives each sentence's mean state, which stands for equation 1."""
        tokens, present = self.backbone.padded([each.tokens for each in sources])
        encoded = self.backbone.encode(tokens, present)
        vertices = [
            torch.stack([states[start:end].float().mean(0) for start, end in source.spans])
            for states, source in zip(encoded, sources, strict=True)
        ]
        return encoded, present, vertices

    def _remember(self, sources: Sequence[Reading], vertices: list[Tensor]) -> Memory:
        tokens, is_clue = self.backbone.padded([each.clues for each in sources])
        graph = clues = None
        if self.shape.parts.graph:
            is_vertex, adjacent = pad_graphs([each.adjacent for each in sources], self.device)
            states = pad_sequence(vertices, True).to(self.device)
            graph = self.layers.remember_graph(states, is_vertex, adjacent)
        if self.shape.parts.reads == "clues":
            clues = self.layers.remember_clues(self.backbone.embed(tokens), is_clue)
        return Memory(graph, clues, tokens)


def _repeats(tokens: list[int]) -> list[int]:
    """The tokens that would complete a run that has been written before."""
    tail = tokens[1 - _NO_REPEAT :]
    return [
        tokens[end]
        for end in range(len(tail), len(tokens))
        if tokens[end - len(tail) : end] == tail
    ]
