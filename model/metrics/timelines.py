"""Scores a timeline against references, and averages scores over timelines."""

import datetime as dt
import functools
import itertools
import statistics
from collections.abc import Iterable, Mapping, Sequence, Set
from importlib.metadata import version

from chronoglot.model.dates.brackets import without_dates
from chronoglot.model.metrics.alignment import Comparison, surface_tokens
from chronoglot.model.metrics.rouge import Ratios, ratios
from chronoglot.model.metrics.tokenizers import has_split_punctuation, split_punctuation, tokenizer
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import MEASURES, VARIANTS, DatedSummaries, Scores


def score_timeline(
    predicted: DatedSummaries,
    references: Sequence[DatedSummaries],
    language: str,
    mode: str = "unicode",
    published: Mapping[str, Set[dt.date]] | None = None,
    *,
    variants: Sequence[str] = VARIANTS,
    measures: Sequence[str] = MEASURES,
) -> Scores:
    """Date F1 and timeline ROUGE. Only the `variants` and `measures` asked for are computed.

    `published` has each language's publication days. Without it, or where no reference day falls
    in their part of the calendar, "ecl" and "fcl" are None.
    """
    if not any(references):
        raise InputError("There is nothing to score against: no reference has an entry")
    if unknown := [*set(variants).difference(VARIANTS), *set(measures).difference(MEASURES)]:
        known = ", ".join(VARIANTS + MEASURES)
        raise InputError(f"Unknown ROUGE variant or measure {min(unknown)!r}. Choose from: {known}")
    predicted, *references = (_unbracketed(each, language) for each in (predicted, *references))
    tokenize = functools.cache(tokenizer(mode, language))
    for_alignment = surface_tokens if mode == "classic" else tokenize

    # Classic alignment compares words between spaces, so both sides must be spaced alike.
    split = mode == "classic" and _is_split(references) and not _is_split([predicted])
    if split:
        predicted = {day: [*map(split_punctuation, texts)] for day, texts in predicted.items()}

    def compare(days: Set[dt.date]) -> Scores | None:
        kept = [_only(days, reference) for reference in references]
        if not any(kept):
            return None
        comparison = Comparison(_only(days, predicted), kept, tokenize, for_alignment)
        by_variant = {variant: comparison.rouge(variant, measures) for variant in variants}
        return {"date": comparison.dates(), **by_variant}

    published = published or {}
    own_days = published.get(language, frozenset())
    return {
        **(compare(set(predicted).union(*references)) or {}),
        "ecl": compare(set[dt.date]().union(*published.values()).difference(own_days)),
        "fcl": compare(own_days),
        "signature": (
            f"rouge:{mode}|lang:{language}|refs:{len(references)}"
            f"|split:{'yes' if split else 'no'}|version:{version('chronoglot')}"
        ),
    }


def average_ratios(scores: Sequence[Ratios]) -> Ratios:
    """Means of precision and of recall, and the F1 of those means."""
    precision = statistics.fmean(each["precision"] for each in scores)
    return ratios(precision, statistics.fmean(each["recall"] for each in scores))


def merge_signatures(signatures: Iterable[str]) -> str:
    """One signature that lists each field's values, as in "rouge:classic|lang:es,fr"."""
    fields: dict[str, set[str]] = {}
    for field in "|".join(signatures).split("|"):
        name, _, value = field.partition(":")
        fields.setdefault(name, set()).add(value)
    return "|".join(f"{name}:{','.join(sorted(values))}" for name, values in fields.items())


def _only(days: Set[dt.date], timeline: DatedSummaries) -> DatedSummaries:
    return {day: sentences for day, sentences in timeline.items() if day in days}


def _unbracketed(timeline: DatedSummaries, language: str) -> DatedSummaries:
    """The date after "yesterday" is a help to the reader, and no part of the summary."""
    return {day: [without_dates(s, language) for s in some] for day, some in timeline.items()}


def _is_split(timelines: Sequence[DatedSummaries]) -> bool:
    days = (sentences for timeline in timelines for sentences in timeline.values())
    return has_split_punctuation(itertools.chain.from_iterable(days))
