"""Writes summaries with a checkpoint, in batches that fit the device."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from chronoglot.model.cgs.checkpoint import Checkpoint, join, load_checkpoint
from chronoglot.model.cgs.encoder_input import encode_source
from chronoglot.model.cgs.joined import JoinedNetwork
from chronoglot.model.cgs.precision import default_precision
from chronoglot.model.cgs.preparation import clues_for_model
from chronoglot.model.cgs.search import beam_search
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.schemas.checkpoints import CheckpointRef, Manifest
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.summaries import DEFAULT_SENTENCES, ArticleGraph, ArticleText, Brief

BATCH_SIZES = {"cpu": 96, "cuda": 512}
_WITH_A_BACKBONE = {"cpu": 32, "cuda": 256}


class Generator:
    """Runs either kind of network. On a GPU that has bf16, the weights are converted to it."""

    def __init__(self, model: Checkpoint | JoinedNetwork, manifest: Manifest) -> None:
        self.model, self.manifest = model, manifest
        if isinstance(model, JoinedNetwork):
            model.freeze()
            self.batch_size = _WITH_A_BACKBONE[model.device.type]
            return
        self.batch_size = BATCH_SIZES[model.network.device.type]
        if default_precision(model.network.device) == "bf16":
            # Not the buffers: the lexicon's rows would no longer sum to 1.
            for parameter in model.network.parameters():
                parameter.data = parameter.data.bfloat16()

    def write(self, briefs: Sequence[Brief]) -> list[str]:
        language = self.manifest.source_language
        texts = (tuple(dict.fromkeys(each.text for each in brief.sources)) for brief in briefs)
        articles = (ArticleText(article_id="", language=language, sentences=each) for each in texts)
        graphs = [build_article_graph(clues_for_model(a, self.manifest)) for a in articles]
        return self.write_from(graphs, [each.sentences for each in briefs])

    def write_from(self, graphs: Sequence[ArticleGraph], lengths: Sequence[int] = ()) -> list[str]:
        """`lengths` are in sentences. Only a backbone can be held to one."""
        if isinstance(model := self.model, JoinedNetwork):
            read = map(model.read, graphs, lengths or [DEFAULT_SENTENCES] * len(graphs))
            return list(map(model.backbone.text, self.search(list(read))))
        sources = [encode_source(each, model.vocabulary, model.network.shape) for each in graphs]
        return list(map(model.vocabulary.decode, self.search(sources)))

    def search(self, sources: Sequence[Any]) -> list[list[int]]:
        """In batches of like length, which halve whenever the device runs out of memory."""
        model = self.model
        search = (
            model.search
            if isinstance(model, JoinedNetwork)
            else functools.partial(beam_search, model.network)
        )
        waiting = sorted(
            range(len(sources)), key=lambda i: (len(sources[i].tokens), sources[i].length)
        )
        results: list[list[int]] = [[] for _ in sources]
        while waiting:
            batch = waiting[-self.batch_size :]
            try:
                found = search([sources[i] for i in batch])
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
    if not ref.manifest.backbone:
        return Generator(load_checkpoint(ref, device), ref.manifest)
    precision = default_precision(torch.device(device))
    return Generator(join(ref.manifest, ref, device, precision), ref.manifest)
