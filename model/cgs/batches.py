"""Padded tensors, and batches of about equal size in tokens."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chronoglot.model.cgs.encoder_input import Example, Tokens
from chronoglot.model.cgs.vocabulary import PAD

_SIMILAR_LENGTH = 1.25


def pad(rows: Sequence[Tokens], device: torch.device) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded).to(device)


def pad_graphs(graphs: Sequence[NDArray[np.bool_]], device: torch.device) -> tuple[Tensor, Tensor]:
    """`is_vertex`, [article, vertex], and `adjacent`, [article, vertex, vertex].

    Padding has a self-loop and no other edge.
    """
    sizes = np.array(list(map(len, graphs)))
    adjacent = np.tile(np.eye(sizes.max(), dtype=np.bool_), (len(graphs), 1, 1))
    for index, (graph, size) in enumerate(zip(graphs, sizes, strict=True)):
        adjacent[index, :size, :size] = graph
    is_vertex = np.arange(sizes.max()) < sizes[:, None]
    return torch.from_numpy(is_vertex).to(device), torch.from_numpy(adjacent).to(device)


def batch_by_tokens(
    examples: Sequence[Example], tokens: int, random: np.random.Generator
) -> list[list[int]]:
    """Indices in shuffled batches that hold at most `tokens` when padded, or else one example."""
    texts = np.array([example.source.length for example in examples])
    summaries = np.array([len(example.summary) for example in examples])
    bands = (np.log(texts) / np.log(_SIMILAR_LENGTH) + random.random()).astype(int)
    # Every other band runs backwards, so that a batch across two bands has like summaries too.
    within = (summaries + random.random(len(examples)) * 4) * (-1) ** bands
    batches: list[list[int]] = []
    text = summary = 0
    for index in np.lexsort((within, bands)).tolist():
        text, summary = max(text, texts[index]), max(summary, summaries[index])
        if not batches or (len(batches[-1]) + 1) * (text + summary) > tokens:
            batches.append([])
            text, summary = texts[index], summaries[index]
        batches[-1].append(index)
    return [batches[index] for index in random.permutation(len(batches))]
