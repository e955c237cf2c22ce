"""Summaries of single articles, and translation before or after them."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import apache_beam as beam

from chronoglot.model.cgs.checkpoint_files import CheckpointRef, resolve_checkpoint
from chronoglot.model.clues.articles import article_text
from chronoglot.model.clues.translating import translate_articles, translate_summaries
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.summarizers.articles import check_summarizer, summarize_article
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import TranslationPlan
from chronoglot.schemas.summaries import (
    DEFAULT_SUMMARIZER,
    ArticleGraph,
    ArticleSummary,
)
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.translations import load_renderer
from chronoglot.transforms.counters import count, map_each
from chronoglot.transforms.inference import RunModel

# The generator sorts this many articles by length, and cuts them into batches.
_ARTICLES_AT_ONCE = 2048
SENTENCES_AT_ONCE = 2000


@dataclass(eq=False)
class SummarizeArticles(Stage):
    """`ArticleGraph`s in, `ArticleSummary`s out.

    "cgs" runs `checkpoint`, whichever variant it is, on graphs in its source language whose clues
    came from `ExtractClues(checkpoint=...)`. The other summarizers extract `sentences` sentences.
    """

    summarizer: str = DEFAULT_SUMMARIZER
    sentences: int = 3
    checkpoint: str | CheckpointRef | None = None
    device: str = "auto"
    accelerator: str = ""

    def expand(self, graphs: PCollection) -> PCollection:
        check_checkpoint(self.summarizer, self.checkpoint)
        if not self.checkpoint:
            check_summarizer(self.summarizer, self.sentences)
            return graphs | map_each(
                "summarize", summarize_article, self.summarizer, self.sentences
            )
        device = workers_device(self.device, self.accelerator)
        load = functools.partial(_load_generator, resolve_checkpoint(self.checkpoint), device)
        return graphs | RunModel(
            "generate", load, _generate, lambda _: 1, _ARTICLES_AT_ONCE, self.accelerator
        )


def check_checkpoint(summarizer: str, checkpoint: object) -> None:
    if summarizer == "cgs" and not checkpoint:
        raise InputError("--summarizer cgs needs a --checkpoint. `chronoglot train` makes one.")
    if summarizer != "cgs" and checkpoint:
        raise InputError(f"--checkpoint goes with --summarizer cgs, not {summarizer}.")


def _load_generator(ref: CheckpointRef, device: str) -> Any:
    from chronoglot.model.cgs.generation import load_generator

    return load_generator(ref, device)


def _generate(graphs: Sequence[ArticleGraph], generator: Any) -> list[ArticleSummary]:
    summaries: list[ArticleSummary] = generator.summarize(graphs)
    return summaries


@dataclass(eq=False)
class _Translate(Stage):
    plan: TranslationPlan
    target: str
    device: str = "auto"
    accelerator: str = ""

    stage: ClassVar[str]

    def run(
        self, items: PCollection, translate: Callable[..., Any], weight: Callable[[Any], int]
    ) -> PCollection:
        device = workers_device(self.device, self.accelerator)
        load = functools.partial(load_renderer, self.plan, device)
        apply = functools.partial(translate, target=self.target)
        return items | RunModel(
            self.stage, load, apply, weight, SENTENCES_AT_ONCE, self.accelerator
        )


class TranslateArticles(_Translate):
    """`Document`s in, `ArticleText`s out: in `target`, but for those with no translation."""

    stage = "translate_articles"

    def expand(self, documents: PCollection) -> PCollection:
        articles = documents | beam.Map(article_text)
        return self.run(articles, translate_articles, lambda article: len(article.sentences))


class TranslateSummaries(_Translate):
    """`ArticleSummary`s in, and out in `target` or with a warning."""

    stage = "translate_summaries"

    def expand(self, summaries: PCollection) -> PCollection:
        done = self.run(summaries, translate_summaries, lambda summary: len(summary.original))
        return done | beam.Map(_count_warned)


def _count_warned(summary: ArticleSummary) -> ArticleSummary:
    count("summaries", warned=bool(summary.warning))
    return summary
