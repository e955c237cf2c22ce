"""Summaries of single articles, and translation before or after them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint, shipped_checkpoint
from chronoglot.model.clues.articles import article_text
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.summarizers.articles import check_summarizer, summarize_article
from chronoglot.model.summarizers.cross_lingual import (
    translate_articles,
    translate_for_a_model,
    translate_summaries,
    write_summaries,
)
from chronoglot.schemas.checkpoints import CheckpointRef
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.settings import GENERATIVE, Models
from chronoglot.schemas.summaries import (
    DEFAULT_SENTENCES,
    DEFAULT_SUMMARIZER,
    ArticleGraph,
    ArticleSummary,
)
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.generation import load_models
from chronoglot.transforms.cache.translations import cached_translator
from chronoglot.transforms.counters import count, map_each
from chronoglot.transforms.inference import RunModel

# The generator sorts this many articles by length, and cuts them into batches.
_ARTICLES_AT_ONCE = 2048
SENTENCES_AT_ONCE = 2000


@dataclass(eq=False)
class SummarizeArticles(Stage):
    """Summarizes each article, in its own language.

    "cgs" runs `checkpoint`, whichever variant it is, on graphs in its source language whose clues
    came from `ExtractClues(checkpoint=...)`. The one that we ship reads and writes English. Its
    text is not checked here. The other summarizers extract `sentences` sentences.
    """

    takes, gives, follows = (ArticleGraph,), ArticleSummary, "BuildArticleGraphs()"

    summarizer: str = DEFAULT_SUMMARIZER
    sentences: int = DEFAULT_SENTENCES
    checkpoint: str | CheckpointRef | None = None
    device: str = "auto"
    accelerator: str = ""

    def expand(self, graphs: PCollection) -> PCollection:
        if self.summarizer != GENERATIVE:
            if self.checkpoint:
                raise InputError(f"--checkpoint goes with --summarizer cgs, not {self.summarizer}.")
            check_summarizer(self.summarizer, self.sentences)
            return graphs | map_each(
                "summarize", summarize_article, self.summarizer, self.sentences
            )
        checkpoint = (
            resolve_checkpoint(self.checkpoint) if self.checkpoint else shipped_checkpoint()
        )
        manifest = checkpoint.manifest
        models = Models(
            author=checkpoint.as_model,
            checkpoint=checkpoint,
            device=workers_device(self.device, self.accelerator),
            accelerator=self.accelerator,
        )
        readable = graphs | beam.Map(_require_language, manifest.source_language)
        return readable | WriteSummaries(models, manifest.target_language, self.sentences)


def _require_language(graph: ArticleGraph, language: str) -> ArticleGraph:
    if graph.language != language:
        raise ChronoglotError(
            f"Article {graph.article_id} is in {graph.language!r}, but the checkpoint "
            f"reads {language!r}."
        )
    return graph


@dataclass(eq=False)
class WriteSummaries(Stage):
    """`ArticleGraph`s in, unchecked `ArticleSummary`s out, by the author among `models`."""

    models: Models
    target: str
    sentences: int

    def expand(self, graphs: PCollection) -> PCollection:
        write = functools.partial(write_summaries, target=self.target, sentences=self.sentences)
        load = functools.partial(load_models, self.models)
        return graphs | RunModel(
            "generate", load, write, lambda _: 1, _ARTICLES_AT_ONCE, self.models.accelerator
        )


@dataclass(eq=False)
class _Translate(Stage):
    models: Models
    target: str

    def run(self, translate: Callable[..., Any], weight: Callable[[Any], int]) -> RunModel:
        models, apply = self.models, functools.partial(translate, target=self.target)
        load = functools.partial(cached_translator, models.translation, models.device, models.store)
        stage = translate.__name__
        return RunModel(stage, load, apply, weight, SENTENCES_AT_ONCE, models.accelerator)


class TranslateArticles(_Translate):
    """`Document`s in, `ArticleText`s out: in `target`, but for those with no translation."""

    def expand(self, documents: PCollection) -> PCollection:
        articles = documents | beam.Map(article_text)
        translate = translate_for_a_model if self.models.checkpoint else translate_articles
        return articles | self.run(translate, lambda article: len(article.sentences))


class TranslateSummaries(_Translate):
    """`ArticleSummary`s in, and out in `target` or with a warning."""

    def expand(self, summaries: PCollection) -> PCollection:
        done = summaries | self.run(translate_summaries, lambda summary: len(summary.original))
        return done | beam.Map(_count_warned)


def _count_warned(summary: ArticleSummary) -> ArticleSummary:
    count("summaries", warned=bool(summary.warning))
    return summary
