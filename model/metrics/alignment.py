"""ROUGE between timelines, after Martschat and Markert, "Improving ROUGE for Timeline
Summarization" (2017)."""

import datetime as dt
import functools
import itertools
import string
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.metrics.rouge import Passage, Ratios, hits, ratios, rouge, share
from chronoglot.model.metrics.tokenizers import Tokenizer
from chronoglot.schemas.scores import DatedSummaries

_Pairs = list[tuple[int, int]]


def surface_tokens(text: str) -> list[str]:
    """The words on which the authors' implementation, tilse, compares days to align them."""
    return [token for token in text.split() if token not in string.punctuation]


class Comparison:
    """A timeline beside its references, with the work that variants and measures share."""

    def __init__(
        self,
        predicted: DatedSummaries,
        references: Sequence[DatedSummaries],
        tokenize: Tokenizer,
        tokenize_for_alignment: Tokenizer,
    ) -> None:
        self._days = sorted(predicted)
        self._reference_days = sorted(set[dt.date]().union(*references))
        self._passages: Callable[[Tokenizer], tuple[list[Passage], list[list[Passage]]]]
        self._passages = functools.cache(
            lambda split: (
                _passages(predicted, self._days, split),
                [_passages(reference, self._reference_days, split) for reference in references],
            )
        )
        self._tokenize, self._tokenize_for_alignment = tokenize, tokenize_for_alignment

    def dates(self) -> Ratios:
        shared = len(set(self._days).intersection(self._reference_days))
        return ratios(share(shared, len(self._days)), share(shared, len(self._reference_days)))

    def rouge(self, variant: str, measures: Sequence[str]) -> Mapping[str, Ratios]:
        predicted, references = self._passages(self._tokenize)
        if variant == "concat":
            whole, wholes = _joined(predicted), [_joined(days) for days in references]
            return {measure: rouge(measure, whole, wholes) for measure in measures}

        def credit(measure: str, pairs: _Pairs) -> float:
            return sum(
                float(self._closeness[row, column]) * hits(measure, predicted[row], days[column])
                for (row, column), days in itertools.product(pairs, references)
            )

        for_precision, for_recall = self._align(variant)
        return {
            measure: ratios(
                share(credit(measure, for_precision), _size(predicted, measure) * len(references)),
                share(credit(measure, for_recall), _size(itertools.chain(*references), measure)),
            )
            for measure in measures
        }

    def _align(self, variant: str) -> tuple[_Pairs, _Pairs]:
        """(predicted, reference) indices of the days paired for precision, and for recall."""
        if variant == "agreement" or not self._closeness.size:
            same = [(row, column) for row, column in np.argwhere(self._closeness == 1).tolist()]
            return same, same
        costs = 1 - self._closeness
        if variant != "align":
            costs *= 1 - self._similarity
        assign = _cheapest if variant == "align+m:1" else _one_to_one
        return assign(costs), [(row, column) for column, row in assign(costs.T)]

    @functools.cached_property
    def _closeness(self) -> NDArray[np.float64]:
        rows = np.array([day.toordinal() for day in self._days], dtype=np.float64)
        columns = np.array([day.toordinal() for day in self._reference_days], dtype=np.float64)
        closeness: NDArray[np.float64] = 1 / (np.abs(rows[:, None] - columns) + 1)
        return closeness

    @functools.cached_property
    def _similarity(self) -> NDArray[np.float64]:
        """ROUGE-1 F1 between each predicted day and each reference day."""
        predicted, references = self._passages(self._tokenize_for_alignment)
        shared = np.zeros_like(self._closeness)
        for days in references:
            for row, passage in enumerate(predicted):
                shared[row] += [len(passage.unigrams & day.unigrams) for day in days]
        sizes = np.array([[len(passage.tokens)] for passage in predicted]) * len(references)
        reference_sizes = np.sum([[len(day.tokens) for day in days] for days in references], axis=0)
        precision, recall = shared / np.maximum(sizes, 1), shared / np.maximum(reference_sizes, 1)
        f1: NDArray[np.float64] = 2 * precision * recall / np.where(shared, precision + recall, 1)
        return f1


def _passages(timeline: DatedSummaries, days: Sequence[dt.date], split: Tokenizer) -> list[Passage]:
    return [Passage(map(split, timeline.get(day, ()))) for day in days]


def _joined(passages: Iterable[Passage]) -> Passage:
    return Passage(sentence for passage in passages for sentence in passage.sentences)


def _size(passages: Iterable[Passage], measure: str) -> int:
    return sum(passage.size(measure) for passage in passages)


def _cheapest(costs: NDArray[np.float64]) -> _Pairs:
    return list(enumerate(costs.argmin(axis=1).tolist()))


def _one_to_one(costs: NDArray[np.float64]) -> _Pairs:
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(costs)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
