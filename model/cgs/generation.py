"""Writes summaries with a checkpoint, in batches that fit the device."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from chronoglot.model.cgs.checkpoint import Checkpoint, load_checkpoint
from chronoglot.model.cgs.checkpoint_files import CheckpointRef
from chronoglot.model.cgs.encoder_input import Source, encode_source
from chronoglot.model.cgs.precision import default_precision
from chronoglot.model.cgs.preparation import clues_for_model
from chronoglot.model.cgs.search import beam_search
from chronoglot.model.clues.articles import own_sentences
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.summarizers import SentencePool
from chronoglot.model.summarizers.agc import Agc
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.summaries import ArticleGraph, ArticleSummary, ArticleText

BATCH_SIZES = {"cpu": 96, "cuda": 512}


class WrittenDay(NamedTuple):
    text: str
    """In the checkpoint's target language. Empty for a day with no sentences."""
    read: list[int]
    """The indices of the sentences that the model was given, the most central first."""


class Generator:
    """On a GPU that has bf16, the checkpoint's weights are converted to it."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        device = checkpoint.network.device
        self.batch_size = BATCH_SIZES[device.type]
        """Halves whenever the device runs out of memory, and stays down."""
        if default_precision(device) == "bf16":
            # Not the buffers: the lexicon's rows would no longer sum to 1.
            for parameter in checkpoint.network.parameters():
                parameter.data = parameter.data.bfloat16()

    def summarize(self, graphs: Sequence[ArticleGraph]) -> list[ArticleSummary]:
        """The graphs must be in the checkpoint's source language."""
        manifest, vocabulary = self.checkpoint.manifest, self.checkpoint.vocabulary
        for graph in graphs:
            if graph.language != manifest.source_language:
                raise ChronoglotError(
                    f"Article {graph.article_id} is in {graph.language!r}, but the checkpoint "
                    f"reads {manifest.source_language!r}."
                )
        sources = [encode_source(graph, vocabulary, manifest.architecture) for graph in graphs]
        return [
            ArticleSummary(
                article_id=graph.article_id,
                language=manifest.target_language,
                summary=vocabulary.decode(tokens),
                clues=graph.clues,
                source_language=graph.translated_from or graph.language,
                original=own_sentences(graph, range(len(graph.sentences))),
                generated=True,
            )
            for graph, tokens in zip(graphs, self.search(sources), strict=True)
        ]

    def search(self, sources: Sequence[Source]) -> list[list[int]]:
        """Beam search over batches of like length."""
        waiting = sorted(
            range(len(sources)), key=lambda i: (len(sources[i].tokens), sources[i].length)
        )
        results: list[list[int]] = [[] for _ in sources]
        while waiting:
            batch = waiting[-self.batch_size :]
            try:
                found = beam_search(self.checkpoint.network, [sources[i] for i in batch])
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise ChronoglotError(
                        "The GPU has too little free memory for even one article. "
                        "Free some, or use --device cpu."
                    ) from error
                self.batch_size = len(batch) // 2
                continue
            for index, tokens in zip(batch, found, strict=True):
                results[index] = tokens
            del waiting[-len(batch) :]
        return results


def load_generator(ref: CheckpointRef, device: str) -> Generator:
    return Generator(load_checkpoint(ref, device))


def summarize_days(generator: Generator, days: Sequence[Sequence[str]]) -> list[WrittenDay]:
    """One text for each day's sentences, which are in the checkpoint's source language."""
    manifest = generator.checkpoint.manifest
    language, most = manifest.source_language, manifest.architecture.max_sentences
    reads, graphs = [], []
    for day in days:
        ranked = Agc().rank(SentencePool(day, [language] * len(day)), most)
        texts = [day[index] for index in ranked]
        reads.append(
            [index for place, index in enumerate(ranked) if day[index] not in texts[:place]]
        )
        if day:
            article = ArticleText(
                article_id="", language=language, sentences=tuple(dict.fromkeys(texts))
            )
            graphs.append(build_article_graph(clues_for_model(article, manifest)))
    summaries = iter(generator.summarize(graphs))
    return [WrittenDay(next(summaries).summary if read else "", read) for read in reads]
