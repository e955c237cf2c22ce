"""Batched beam search with a key-value cache."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from chronoglot.model.cgs.encoder_input import Source
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.vocabulary import BEGIN, END

WIDTH = 4
LENGTH_PENALTY = 0.6
NO_REPEAT = 3
"""No run of this many tokens is written twice."""
SHORTEST = 2
_BLOCK = 64


def penalty(length: int) -> float:
    """That of Wu et al. (2016), which the Transformer's 0.6 belongs to."""
    return float(((5 + length) / 6) ** LENGTH_PENALTY)


@torch.inference_mode()
def beam_search(network: Network, sources: Sequence[Source]) -> list[list[int]]:
    """Each source's summary, as tokens without END.

    At each step, the best WIDTH continuations that end are finished, and the best WIDTH that do
    not end go on. An article is done once its best continuation ends. Its summary is the finished
    one with the best log P(summary) / penalty(length).
    """
    device, longest = network.device, network.shape.max_summary_tokens
    encoding = network.encode(sources)
    memories = network.decoder.remember(encoding.graph, encoding.tokens)
    translations = encoding.translations
    best: list[tuple[float, list[int]]] = [(-math.inf, [])] * len(sources)
    live = list(range(len(sources)))
    written = torch.full((len(sources), 1, 1), BEGIN, device=device)
    scores = torch.zeros(len(sources), 1, device=device)
    for step in range(longest):
        states = network.embed(written[:, :, -1], step)
        hidden, alpha = network.decoder(states, memories, stepping=True)
        chances = network.distribution(hidden, alpha, translations)
        _forbid(chances, written[:, :, 1:])
        # A beam has one way to end, so WIDTH others are always among its best WIDTH + 1.
        chances, tokens = _largest(chances, WIDTH + 1)
        totals = (scores[:, :, None] + chances.log()).flatten(1)
        totals, order = totals.sort(dim=1, descending=True, stable=True)
        parents, tokens = order // (WIDTH + 1), tokens.flatten(1).gather(1, order)
        ends = (tokens == END) | (step == longest - 1)

        rows, ranks = ends[:, :WIDTH].nonzero(as_tuple=True)
        for row, total, prefix, last in zip(
            rows.tolist(),
            totals[rows, ranks].tolist(),
            written[rows, parents[rows, ranks], 1:].tolist(),
            tokens[rows, ranks].tolist(),
            strict=True,
        ):
            if (score := total / penalty(step + 1)) > best[live[row]][0]:
                best[live[row]] = score, prefix if last == END else [*prefix, last]

        going = (~ends[:, 0]).nonzero()[:, 0]
        if not len(going):
            break
        kept = ends[going].int().argsort(dim=1, stable=True)[:, :WIDTH]
        scores, parents, tokens = (x[going].gather(1, kept) for x in (totals, parents, tokens))
        parents = (going[:, None] * written.shape[1] + parents).flatten()
        written = written.flatten(0, 1)[parents].view(*tokens.shape, -1)
        written = torch.cat([written, tokens[:, :, None]], dim=2)
        for memory in memories:
            memory.parents = parents
        if len(going) < len(live):
            live = [live[row] for row in going.tolist()]
            translations = translations and translations[going]
            for memory in memories:
                memory.keep(going)
    return [tokens for _, tokens in best]


def _forbid(chances: Tensor, written: Tensor) -> None:
    """Zeroes the markers, an early END, and any token that would repeat a run."""
    length, run = written.shape[2], NO_REPEAT
    chances[:, :, : END + (length < SHORTEST)] = 0
    if length >= run:
        runs = written.unfold(2, run, 1)
        repeats = (runs[..., :-1] == written[:, :, None, length - run + 1 :]).all(-1)
        chances.scatter_(2, runs[..., -1].where(repeats, BEGIN), 0)


def _largest(chances: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk`, several times faster on a CPU: only the blocks with the top maxima can hold it."""
    size = chances.shape[2]
    whole = size - size % _BLOCK
    if whole < 4 * count * _BLOCK:
        return chances.topk(count)
    blocks = chances.unfold(2, _BLOCK, _BLOCK).amax(3).topk(count).indices
    inside = blocks[..., None] * _BLOCK + torch.arange(_BLOCK, device=chances.device)
    rest = torch.arange(whole, size, device=chances.device).expand(*chances.shape[:2], -1)
    places = torch.cat([inside.flatten(2), rest], dim=2)
    values, found = chances.gather(2, places).topk(count)
    return values, places.gather(2, found)
