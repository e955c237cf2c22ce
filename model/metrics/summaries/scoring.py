"""Scores summaries against references, overall and by the length of their articles."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from chronoglot.model.metrics.rouge import Passage, rouge
from chronoglot.model.metrics.summaries.meteor import ALPHA, BETA, GAMMA, meteor
from chronoglot.model.metrics.summaries.wordnet import find_wordnet
from chronoglot.model.metrics.tokenizers import unicode_tokens
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.text.words import length_in_words

ROUGES = ("rouge1", "rouge2", "rougeL")
BAND_WORDS, BANDS = 100, 10

Scores = dict[str, float]


@dataclass(frozen=True, slots=True)
class LengthBand:
    """The articles with `start` <= words < `end`. The last band has no end."""

    start: int
    end: int | None
    articles: int
    scores: Scores
    rouge_l_change: float
    """Against the shortest band that has articles, as in Figure 3 of Jiang et al. (2022)."""


def default_bert(language: str) -> str:
    if language == "en":
        return "distilbert/distilbert-base-uncased"
    return "google-bert/bert-base-multilingual-cased"


def rouge_f1(summary: str, reference: str, language: str) -> Scores:
    """On stems, or Chinese characters. ROUGE-L takes each text as one sequence."""
    ours, theirs = (Passage([unicode_tokens(text, language)]) for text in (summary, reference))
    return {name: rouge(name, ours, [theirs])["f1"] for name in ROUGES}


class SummaryScorer:
    """MoverScore is computed if a `bert` is named: a hub id or a folder."""

    def __init__(self, language: str, bert: str | None = None, device: str = "cpu") -> None:
        self._language = language
        self._wordnet = find_wordnet() if language == "en" else None
        synonyms = f"wordnet-{self._wordnet.version}" if self._wordnet else "none"
        self.signature = (
            f"chronoglot:{version('chronoglot')}|language:{language}|rouge:unicode,f1,whole-text"
            f"|meteor:{ALPHA},{BETA},{GAMMA}|synonyms:{synonyms}"
        )
        self._mover = None
        if bert:
            from chronoglot.model.metrics.summaries.moverscore import MoverScorer

            model = resolve_model(bert)
            self._mover = MoverScorer(model, device)
            self.signature += f"|moverscore:{model.name}@{model.revision[:8]}"

    def score(self, summaries: Sequence[str], references: Sequence[str]) -> list[Scores]:
        rows = [
            rouge_f1(summary, reference, self._language)
            | {"meteor": meteor(summary, reference, self._language, self._wordnet)}
            for summary, reference in zip(summaries, references, strict=True)
        ]
        if self._mover and rows:
            for row, score in zip(rows, self._mover.score(summaries, references), strict=True):
                row["moverscore"] = score
        return rows


def average(rows: Sequence[Scores]) -> Scores:
    return {name: statistics.fmean(row[name] for row in rows) for name in rows[0]}


def by_article_length(rows: Sequence[Scores], articles: Iterable[str]) -> list[LengthBand]:
    """Ten bands of 100 words. Empty ones are left out."""
    grouped = defaultdict(list)
    for row, article in zip(rows, articles, strict=True):
        grouped[min(length_in_words(article) // BAND_WORDS, BANDS - 1)].append(row)
    means = {band: average(grouped[band]) for band in sorted(grouped)}
    return [
        LengthBand(
            start=band * BAND_WORDS,
            end=(band + 1) * BAND_WORDS if band < BANDS - 1 else None,
            articles=len(grouped[band]),
            scores=scores,
            rouge_l_change=scores["rougeL"] - means[min(means)]["rougeL"],
        )
        for band, scores in means.items()
    ]
