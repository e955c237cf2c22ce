"""Narrowing a day's candidates by their words, so that only a few need embedding."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from chronoglot.model.events.weights import Features, weigh
from chronoglot.model.text.words import terms
from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.settings import FUSION, TimelineRequest

MOST_CANDIDATES = 150
_BEYOND_THE_ENTRY = 10
_FOR_OTHER_SUMMARIZERS = 60


def with_features(candidate: Candidate, features: Features, weights: Features) -> Candidate:
    merit = candidate.merit + weigh(features, weights)
    return replace(candidate, features={**candidate.features, **features}, merit=merit)


def compare_words(candidates: Sequence[Candidate], weights: Features) -> list[Candidate]:
    """Add how much of each sentence's wording the day's others have, language by language."""
    by_language = defaultdict(list)
    for candidate in candidates:
        by_language[candidate.language].append(candidate)
    compared = []
    for language, group in sorted(by_language.items()):
        bags = [_unit(dict.fromkeys(terms(each.text, language), 1.0)) for each in group]
        total: Counter[str] = Counter()
        for bag in bags:
            total.update(bag)
        size = math.hypot(*total.values()) or 1.0
        for candidate, bag in zip(group, bags, strict=True):
            common = sum(x * (total[term] - x) for term, x in bag.items()) / size
            compared.append(with_features(candidate, {"common_words": common}, weights))
    return compared


def shortlist(
    candidates: Sequence[Candidate],
    request: TimelineRequest,
    can_show: Callable[[str], bool],
    weights: Features,
) -> tuple[Candidate, ...]:
    """The best few for one reader. Doubtful ones stay only if the day has no others."""
    if any(not each.doubt and can_show(each.language) for each in candidates):
        candidates = [each for each in candidates if not each.doubt]
    rated = [
        with_features(each, {"own_language": float(each.language == request.target)}, weights)
        for each in candidates
    ]
    rated.sort(key=lambda each: (not can_show(each.language), each.precedence()))
    size = _BEYOND_THE_ENTRY + 2 * request.sentences + request.more
    return tuple(rated[: size if request.summarizer == FUSION else size + _FOR_OTHER_SUMMARIZERS])


def _unit(vector: dict[str, float]) -> dict[str, float]:
    size = math.hypot(*vector.values()) or 1.0
    return {term: value / size for term, value in vector.items()}
