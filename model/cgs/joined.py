"""ClueGraphSum around a pretrained backbone: what it reads, its likelihoods and its search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from chronoglot.model.cgs.backbone import Backbone
from chronoglot.model.cgs.batches import pad_graphs
from chronoglot.model.cgs.clue_layers import ClueLayers, Memory
from chronoglot.model.cgs.low_rank import LowRankUpdates
from chronoglot.model.summarizers.abstractive import written_lines
from chronoglot.schemas.checkpoints import Manifest
from chronoglot.schemas.summaries import DEFAULT_SENTENCES, ArticleGraph

_TINY = 1e-30
_NO_REPEAT = 4
_STOPS = tuple('.!?"”»\u3002\uff01\uff1f')


@dataclass(frozen=True, slots=True)
class Reading:
    tokens: list[int]
    spans: list[tuple[int, int]]
    """Where each sentence stands among the tokens."""
    adjacent: NDArray[np.bool_]
    clues: list[int]
    sentences: int
    """The most to write."""

    @property
    def length(self) -> int:
        return len(self.tokens)


class States(NamedTuple):
    """The backbone's, for each sentence that it read and each token that it was to write."""

    vertices: Tensor
    hidden: Tensor


@dataclass(frozen=True, slots=True)
class Studied:
    source: Reading
    summary: list[int]
    states: States | None
    """Kept where the backbone is frozen, which training then never runs again."""


class JoinedNetwork(nn.Module):
    """Its parameters are the new layers and the updates, and none of the backbone's own."""

    def __init__(self, manifest: Manifest, backbone: Backbone) -> None:
        super().__init__()
        self.shape, self.backbone, self.device = manifest.architecture, backbone, backbone.device
        self.language, self.is_frozen = manifest.target_language, False
        self.layers = ClueLayers(self.shape, backbone.width)
        updated = list(backbone.linear_layers().values()) if self.shape.rank else []
        self.updates = LowRankUpdates(updated, self.shape.rank)
        self.to(self.device)

    def freeze(self) -> None:
        """Fix the backbone as it now is, in its fastest form."""
        if not self.is_frozen:
            self.updates.merge()
            self.backbone.quantize()
        self.is_frozen = True

    def read(self, graph: ArticleGraph, sentences: int = DEFAULT_SENTENCES) -> Reading:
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
        return Reading([*tokens, backbone.end], spans, adjacent, [*clues, backbone.end], sentences)

    @torch.no_grad()
    def study(self, pairs: Sequence[tuple[Reading, str]]) -> list[Studied]:
        backbone, most = self.backbone, self.shape.max_summary_tokens - 1
        examples = [
            Studied(source, [*backbone.tokens(text, True)[:most], backbone.end], None)
            for source, text in pairs
        ]
        if not self.is_frozen:
            return examples
        return [
            replace(each, states=States._make(x.to("cpu", torch.bfloat16, copy=True) for x in own))
            for each, own in zip(examples, self._states(examples), strict=True)
        ]

    def likelihoods(self, examples: Sequence[Studied]) -> Tensor:
        """log P(w) of each token of the summaries, as one row."""
        states = [each.states for each in examples if each.states] or self._states(examples)
        memory = self._remember([e.source for e in examples], [s.vertices for s in states])
        hidden = pad_sequence([each.hidden for each in states], True).to(self.device).float()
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
                self._keep_to_length(chances[row], sources[article], summaries[article])
            last = chances.argmax(-1, keepdim=True)
            going = _without_gaps([token != backbone.end for [token] in last.tolist()])
            if len(going) < len(live):
                if not (live := [live[row] for row in going]):
                    break
                rows = torch.tensor(going, device=self.device)
                backbone.keep_rows(cache, rows)
                memory, last = memory.keep(rows), last[rows]
                # From the second step on, the cache stands for `encoded`.
                encoded, present = encoded[: len(rows)], present[rows]
            for article, [token] in zip(live, last.tolist(), strict=True):
                summaries[article].append(token)
        return summaries

    def _keep_to_length(self, chances: Tensor, source: Reading, written: list[int]) -> None:
        """Rules the end in or out. Only the word after a stop shows that a sentence was over."""
        backbone = self.backbone

        def sentences(tokens: list[int]) -> int:
            return len(written_lines(backbone.text(tokens), self.language))

        best = int(chances.argmax())
        if best == backbone.end:
            if self.shape.fills and sentences(written) < min(source.sentences, len(source.spans)):
                chances[best] = 0
        elif (
            backbone.text(written[-2:]).endswith(_STOPS)
            and sentences([*written, best]) > source.sentences
        ):
            chances[backbone.end] = torch.inf

    def _states(self, examples: Sequence[Studied]) -> list[States]:
        start = self.backbone.start
        encoded, present, vertices = self._encode([each.source for each in examples])
        written, _ = self.backbone.padded([[*start, *each.summary[:-1]] for each in examples])
        hidden = self.backbone.decode(written, encoded, present)[:, len(start) - 1 :]
        return [
            States(own, states[: len(each.summary)])
            for each, own, states in zip(examples, vertices, hidden, strict=True)
        ]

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
            states = pad_sequence(vertices, True).to(self.device).float()
            graph = self.layers.remember_graph(states, is_vertex, adjacent)
        if self.shape.parts.reads == "clues":
            clues = self.layers.remember_clues(self.backbone.embed(tokens), is_clue)
        return Memory(graph, clues, tokens)


def _without_gaps(is_kept: Sequence[bool]) -> list[int]:
    """The rows that are kept. The last ones fill the gaps, so that most stay where they are."""
    kept = [row for row, stays in enumerate(is_kept) if stays]
    return [row if is_kept[row] else kept.pop() for row in range(len(kept))]


def _repeats(tokens: list[int]) -> list[int]:
    """The tokens that would complete a run that has been written before."""
    tail = tokens[1 - _NO_REPEAT :]
    return [
        tokens[end]
        for end in range(len(tail), len(tokens))
        if tokens[end - len(tail) : end] == tail
    ]
