"""Key clues, and the article graphs that are built on them."""

from collections.abc import Mapping
from dataclasses import dataclass

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.preparation import clues_for_model
from chronoglot.model.clues.articles import article_text, extract_clues
from chronoglot.model.clues.extractors import SPACY_PIPELINES, require_extractor, resolve_extractor
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.schemas.articles import Document
from chronoglot.schemas.checkpoints import PLAIN_CLUES, CheckpointRef, Manifest
from chronoglot.schemas.summaries import ArticleClues, ArticleGraph, ArticleText
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import map_each


@dataclass(eq=False)
class ExtractClues(Stage):
    """Finds each article's key clues.

    `extractors` names a spaCy pipeline for each language, and other languages get TextRank on plain
    tokens. By default it holds the pipelines that are installed where the job is launched. With a
    `checkpoint`, clues are found as they were in its training.
    """

    takes, gives, follows = (Document | ArticleText,), ArticleClues, "CleanArticles()"

    extractors: Mapping[str, str] | None = None
    checkpoint: str | CheckpointRef | None = None

    def expand(self, articles: PCollection) -> PCollection:
        if self.checkpoint:
            manifest = resolve_checkpoint(self.checkpoint).manifest
            require_extractor(manifest.clue_extractor, manifest.source_language)
            return articles | map_each("clues", _find_model_clues, manifest)
        extractors = self.extractors
        if extractors is None:
            extractors = {each: resolve_extractor("auto", each) for each in SPACY_PIPELINES}
        for language, name in extractors.items():
            require_extractor(name, language)
        return articles | map_each("clues", _find_clues, dict(extractors))


@dataclass(eq=False)
class BuildArticleGraphs(Stage):
    """Links each article's sentences by the clues that they share."""

    takes, gives, follows = (ArticleClues,), ArticleGraph, "ExtractClues()"

    def expand(self, articles: PCollection) -> PCollection:
        return articles | map_each("graphs", build_article_graph)


def _find_clues(article: Document | ArticleText, extractors: Mapping[str, str]) -> ArticleClues:
    extractor = extractors.get(article.language, PLAIN_CLUES)
    return extract_clues(article_text(article), extractor)


def _find_model_clues(article: Document | ArticleText, manifest: Manifest) -> ArticleClues:
    return clues_for_model(article_text(article), manifest)
