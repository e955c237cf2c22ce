"""The whole network. ClueGraphSum, its ablations and its baselines are settings of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from chronoglot.model.cgs.batches import pad, pad_graphs
from chronoglot.model.cgs.decoder import Decoder, Encoded
from chronoglot.model.cgs.encoder_input import Example, Source
from chronoglot.model.cgs.graph_encoder import GraphEncoder
from chronoglot.model.cgs.layers import TokenEncoder, positional_encoding
from chronoglot.model.cgs.vocabulary import BEGIN, PAD
from chronoglot.schemas.checkpoints import Architecture

_TINY = 1e-30


@dataclass(frozen=True, slots=True)
class Translations:
    """P_T: each source token's candidates and their chances, both [batch, token, candidate]."""

    candidates: Tensor
    chances: Tensor

    def __getitem__(self, articles: Tensor) -> "Translations":
        return Translations(self.candidates[articles], self.chances[articles])


@dataclass(frozen=True, slots=True)
class Encoding:
    graph: Encoded | None
    tokens: Encoded | None
    translations: Translations | None


class Network(nn.Module):
    """Both languages share one vocabulary, and one matrix embeds and predicts its tokens."""

    positions: Tensor
    candidates: Tensor
    chances: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(shape.vocabulary, shape.width)
        self.output_bias = nn.Parameter(torch.zeros(shape.vocabulary))
        self.graph_encoder = GraphEncoder(shape) if shape.parts.graph else None
        self.token_encoder = TokenEncoder(shape) if shape.parts.reads else None
        self.decoder = Decoder(shape)
        if shape.parts.lexicon:
            self.gate = nn.Sequential(
                nn.Linear(shape.width, shape.width), nn.Linear(shape.width, 1)
            )
            # Until a lexicon is learned, every token translates to itself.
            own = torch.arange(shape.vocabulary)[:, None].repeat(1, shape.candidates)
            self.register_buffer("candidates", own)
            self.register_buffer("chances", torch.eye(1, shape.candidates).repeat(len(own), 1))
        if shape.parts.lexicon == "adapt":
            self.adapt = nn.Linear(shape.width, shape.width, bias=False)
        longest = max(
            shape.max_sentence_tokens,
            shape.max_clue_tokens,
            shape.max_article_tokens,
            shape.max_summary_tokens,
        )
        self.register_buffer("positions", positional_encoding(longest, shape.width), False)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)

    @property
    def device(self) -> torch.device:
        return self.output_bias.device

    def embed(self, tokens: Tensor, step: int | None = None) -> Tensor:
        """Word embedding plus position: the column's, or `step` for every token."""
        places = self.positions[: tokens.shape[1]] if step is None else self.positions[step]
        states: Tensor = self.embedding(tokens) * math.sqrt(self.shape.width)
        return states + places.to(states.dtype)

    def encode(self, sources: Sequence[Source]) -> Encoding:
        graph = tokens = translations = None
        if self.graph_encoder:
            words = pad([each for source in sources for each in source.sentences], self.device)
            sentences = self.graph_encoder.embed_sentences(self.embed(words), words != PAD)
            is_vertex, adjacent = pad_graphs([each.adjacent for each in sources], self.device)
            graph = Encoded(self.graph_encoder(sentences, is_vertex, adjacent), is_vertex)
        if self.token_encoder:
            read = pad([each.tokens for each in sources], self.device)
            present = read != PAD
            states = functional.dropout(self.embed(read), self.shape.dropout, self.training)
            tokens = Encoded(self.token_encoder(states, present), present)
            if self.shape.parts.lexicon:
                translations = self._translations(read, tokens.states)
        return Encoding(graph, tokens, translations)

    def distribution(
        self, hidden: Tensor, alpha: Tensor | None, translations: Translations | None
    ) -> Tensor:
        """Equations 9 and 10: P(w) at each place of `hidden`, [batch, place, vocabulary]."""
        mixture = self._logits(hidden).softmax(-1)
        if alpha is None or translations is None:
            return mixture
        gate = self.gate(hidden).float().sigmoid()
        translated = ((gate * alpha)[..., None] * translations.chances[:, None]).flatten(2)
        words = translations.candidates.flatten(1)[:, None].expand_as(translated)
        return mixture.mul_(1 - gate).scatter_add_(2, words, translated)

    def likelihoods(self, examples: Sequence[Example]) -> Tensor:
        """log P(w) of each token of the summaries that is not padding, as one row.

        This is `distribution` at the true tokens only, which spares training the full mixture.
        """
        encoding = self.encode([each.source for each in examples])
        summaries = pad([each.summary for each in examples], self.device)
        prefixes = functional.pad(summaries[:, :-1], (1, 0), value=BEGIN)
        states = functional.dropout(self.embed(prefixes), self.shape.dropout, self.training)
        hidden, alpha = self.decoder(states, self.decoder.remember(encoding.graph, encoding.tokens))
        present = summaries != PAD
        hidden = hidden[present]
        neural = -functional.cross_entropy(
            self._logits(hidden), summaries[present], reduction="none"
        )
        if not (lexicon := encoding.translations):
            return neural
        matches = lexicon.candidates[:, None] == summaries[:, :, None, None]
        translated = (alpha * (matches * lexicon.chances[:, None]).sum(-1)).sum(-1)[present]
        gate = self.gate(hidden).float()[:, 0]
        return torch.logaddexp(
            functional.logsigmoid(gate) + translated.clamp_min(_TINY).log(),
            functional.logsigmoid(-gate) + neural,
        )

    def _logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.embedding.weight, self.output_bias).float()

    def _translations(self, tokens: Tensor, states: Tensor) -> Translations:
        candidates, chances = self.candidates[tokens], self.chances[tokens]
        if self.shape.parts.lexicon == "adapt":
            scores = (self.embedding(candidates) * self.adapt(states)[:, :, None]).sum(-1)
            chances = scores.float().masked_fill(chances == 0, -math.inf).softmax(-1)
        return Translations(candidates, chances)
