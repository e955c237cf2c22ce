"""Beam search written the plain way: one article, no cache, and Python lists.

The tests hold the batched search to its tokens, and cgs_search.py times the two.
"""

import torch

from chronoglot.model.cgs import search
from chronoglot.model.cgs.decoder import Encoded
from chronoglot.model.cgs.encoder_input import Source
from chronoglot.model.cgs.network import Encoding, Network
from chronoglot.model.cgs.vocabulary import BEGIN, END, PAD, UNKNOWN


@torch.inference_mode()
def plain_search(network: Network, source: Source) -> list[int]:
    """The article is encoded once, and its beams go through the decoder together."""
    longest = network.shape.max_summary_tokens
    encoding = network.encode([source])
    beams: list[tuple[float, list[int]]] = [(0.0, [])]
    finished: list[tuple[float, list[int]]] = []
    for length in range(1, longest + 1):
        prefixes = torch.tensor([[BEGIN, *tokens] for _, tokens in beams], device=network.device)
        copies = copied(encoding, torch.zeros(len(beams), dtype=torch.long, device=network.device))
        memories = network.decoder.remember(copies.graph, copies.tokens)
        hidden, alpha = network.decoder(network.embed(prefixes), memories)
        last_alpha = None if alpha is None else alpha[:, -1:]
        logs = network.distribution(hidden[:, -1:], last_alpha, copies.translations)[:, 0].log()
        options = []
        for row, (score, tokens) in zip(logs, beams, strict=True):
            row[forbidden(tokens)] = -torch.inf
            best = (score + row).topk(2 * search.WIDTH)
            for total, token in zip(best.values.tolist(), best.indices.tolist(), strict=True):
                options.append((total, [*tokens, token]))
        options.sort(key=lambda option: -option[0])
        for total, tokens in options[: search.WIDTH]:
            if tokens[-1] == END or length == longest:
                finished.append((total / search.penalty(length), tokens))
        if options[0][1][-1] == END:
            break
        beams = [option for option in options if option[1][-1] != END][: search.WIDTH]
    return [token for token in max(finished, key=lambda option: option[0])[1] if token != END]


def copied(encoding: Encoding, rows: torch.Tensor) -> Encoding:
    graph, tokens = (
        part and Encoded(part.states[rows], part.present[rows])
        for part in (encoding.graph, encoding.tokens)
    )
    return Encoding(graph, tokens, encoding.translations and encoding.translations[rows])


def forbidden(tokens: list[int]) -> list[int]:
    markers = [PAD, UNKNOWN, BEGIN] + [END] * (len(tokens) < search.SHORTEST)
    before = search.NO_REPEAT - 1
    tail = tokens[len(tokens) - before :]
    starts = range(len(tokens) - before)
    return markers + [tokens[i + before] for i in starts if tokens[i : i + before] == tail]
