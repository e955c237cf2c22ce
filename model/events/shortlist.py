"""Narrowing a day's candidates by their words, so that only a few need embedding."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from chronoglot.model.events.parallel_articles import PROFILE
from chronoglot.model.events.sentence_filters import BEARABLE
from chronoglot.model.events.weights import Features, weigh
from chronoglot.model.text.words import terms, word_starts
from chronoglot.schemas.candidates import CHOSEN, Candidate, ChosenDay, DayPool, best_distinct
from chronoglot.schemas.settings import TimelineRequest, finds_events

MOST_CANDIDATES = 150
"""For each day and language."""
_BEYOND_THE_ENTRY = 8
_WITNESSES, _IN_THE_READERS_LANGUAGE = 4, 10
_OF_ONE_ARTICLE, _FOR_OTHER_SUMMARIZERS = 4, 60
WITNESS = "witness"
"""The doubt on a sentence that is there only to show who else reports an event."""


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


def best_of_each_language(candidates: Iterable[Candidate], most: int) -> list[Candidate]:
    """Copies in other articles stay, since each of those reports the event."""
    taken: Counter[str] = Counter()
    kept = []
    for each in sorted(candidates, key=Candidate.precedence):
        taken[each.language] += 1
        kept += [each] * (taken[each.language] <= most)
    return kept


def narrow(pool: DayPool, can_show: Callable[..., bool], weights: Features) -> Iterator[DayPool]:
    """For each timeline that chose the day, a pool that is small enough to embed."""

    @functools.cache
    def prepared(day: ChosenDay | None) -> tuple[list[Candidate], ...]:
        """The profiles, the reports, and those of the reports that may be shown."""
        kept = day.without_dropped(pool.candidates) if day else pool.candidates
        reports = [each for each in kept if each.doubt != PROFILE]
        ordered = day.with_pinned_first(reports) if day else reports
        bearable = best_distinct((c for c in ordered if c.doubt in BEARABLE), len(reports))
        return [c for c in kept if c.doubt == PROFILE], reports, compare_words(bearable, weights)

    for day in pool.chosen_by:
        profiles, reports, own = prepared(day if day.request.edits else None)
        target, is_shared = day.request.target, len({each.article_id for each in reports}) > 1
        best = shortlist(own, day.request, functools.partial(can_show, target=target), weights)
        listed = {(each.article_id, each.text) for each in best}
        rest = [each for each in reports if (each.article_id, each.text) not in listed]
        witnesses, others = (
            _witnesses(best, rest, target)
            if best and is_shared and finds_events(day.request.summarizer)
            else ([], [])
        )
        yield replace(
            pool, candidates=(*best, *witnesses), others=(*others, *profiles), chosen_by=(day,)
        )


def _witnesses(
    best: Sequence[Candidate], rest: Sequence[Candidate], target: str
) -> tuple[list[Candidate], list[Candidate]]:
    """In each language, those most likely to say what the best do, and then the others.

    More are taken in the reader's language, since a missed one would make a false mark.
    """
    wanted = [word_starts(each.text) for each in best[:_BEYOND_THE_ENTRY]]
    by_article: dict[tuple[str, str], list[tuple[float, Candidate]]] = defaultdict(list)
    for each in rest:
        own = word_starts(each.text)
        shared = max(len(own & other) / (1 + len(own | other)) for other in wanted)
        by_article[each.language, each.article_id].append((-shared, each))
    # Every article gets a turn before any gets a second.
    turns = sorted(
        (turn, shared, each.precedence(), id(each), each)
        for own in by_article.values()
        for turn, (shared, each) in enumerate(sorted(own, key=lambda pair: pair[0]))
    )
    taken = Counter(each.language for each in best)
    witnesses: list[Candidate] = []
    others: list[Candidate] = []
    limits = {code: n + _WITNESSES for code, n in taken.items()}
    for *_, each in turns:
        taken[each.language] += 1
        most = max(
            limits.get(each.language, _WITNESSES),
            _IN_THE_READERS_LANGUAGE * (each.language == target),
        )
        (witnesses if taken[each.language] <= most else others).append(replace(each, doubt=WITNESS))
    return witnesses, others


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
    rated.sort(
        key=lambda each: (
            not can_show(each.language) and each.merit < CHOSEN / 2,
            each.precedence(),
        )
    )
    size = _BEYOND_THE_ENTRY + 2 * request.sentences + request.more
    if not finds_events(request.summarizer):
        size += _FOR_OTHER_SUMMARIZERS
    elif len({each.article_id for each in rated}) == 1 and rated[0].language == request.target:
        # One article's sentences cannot back each other, and these need no translation.
        size = max(request.sentences + max(request.sentences, request.more), _OF_ONE_ARTICLE)
    return tuple(rated[:size])


def _unit(vector: dict[str, float]) -> dict[str, float]:
    size = math.hypot(*vector.values()) or 1.0
    return {term: value / size for term, value in vector.items()}
