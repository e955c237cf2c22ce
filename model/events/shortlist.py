"""Narrowing a day's candidates by their words, so that only a few need embedding."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from chronoglot.model.events.weights import Budget, Cost, Features, weigh
from chronoglot.model.text.refusals import Line, Stage, refusal
from chronoglot.model.text.shapes import rough_length
from chronoglot.model.text.words import terms
from chronoglot.schemas.candidates import CHOSEN, Candidate, ChosenDay, DayPool, best_distinct
from chronoglot.schemas.settings import finds_events


def with_features(candidate: Candidate, features: Features, weights: Features) -> Candidate:
    """They join or replace its own."""
    changes = {name: x - candidate.features.get(name, 0.0) for name, x in features.items()}
    merit = candidate.merit + weigh(changes, weights)
    return replace(candidate, features={**candidate.features, **features}, merit=merit)


def refusal_of(candidate: Candidate, day: ChosenDay, stage: Stage) -> str:
    """Nothing speaks against a sentence that an editor chose."""
    if candidate.merit > CHOSEN / 2:
        return ""
    own = candidate.features
    # A weekday or "today" settles the year, and so does being a report's lead.
    may_look_back = own["names_date"] or not (own["names_day"] or own["fresh_lead"])
    features = {**own, "twinned": float(day.has_twin and may_look_back)}
    length = rough_length(candidate.text)
    return refusal(Line(candidate.text, length, candidate.language, day.date, features), stage)


@functools.lru_cache(maxsize=4096)
def terms_of(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(text, language))


def compare_words(candidates: Sequence[Candidate], weights: Features) -> list[Candidate]:
    """Add how much of each sentence's wording the day's others have, language by language."""
    by_language = defaultdict(list)
    for candidate in candidates:
        by_language[candidate.language].append(candidate)
    compared = []
    for language, group in sorted(by_language.items()):
        bags = [terms_of(each.text, language) for each in group]
        shares = [1 / math.sqrt(len(bag) or 1) for bag in bags]
        total: dict[str, float] = defaultdict(float)
        for bag, share in zip(bags, shares, strict=True):
            for term in bag:
                total[term] += share
        size = math.sqrt(math.fsum(each * each for each in total.values())) or 1.0
        for candidate, bag, share in zip(group, bags, shares, strict=True):
            common = share * math.fsum(total[term] - share for term in bag) / size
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
    def prepared(day: ChosenDay | None) -> tuple[Sequence[Candidate], list[Candidate]]:
        """The reports, and each text once."""
        reports = day.without_dropped(pool.candidates) if day else pool.candidates
        ordered = day.with_pinned_first(reports) if day else reports
        return reports, compare_words(best_distinct(ordered, len(reports)), weights)

    for day in pool.chosen_by:
        reports, distinct = prepared(day if day.request.edits else None)
        best = _shortlist(distinct, day, can_show, weights)
        listed = {(each.article_id, each.text) for each in best}
        others = tuple(each for each in reports if (each.article_id, each.text) not in listed)
        yield replace(pool, candidates=best, others=others, chosen_by=(day,))


def _shortlist(
    candidates: Sequence[Candidate],
    day: ChosenDay,
    can_show: Callable[..., bool],
    weights: Features,
) -> tuple[Candidate, ...]:
    """The best few for one reader, of those that no rule refuses."""
    request = day.request
    size = 2 * request.sentences + request.more + Budget.BEYOND_THE_ENTRY
    size += min(Budget.FOR_A_BUSY_DAY, len(candidates) // 8)
    size += Budget.FOR_OTHER_SUMMARIZERS * (not finds_events(request.summarizer))

    def place(each: Candidate) -> tuple[object, ...]:
        is_own = each.language == request.target
        is_unreadable = not can_show(each.language, request.target) and each.merit < CHOSEN / 2
        merit = each.merit + weights.get("own_language", 0.0) * is_own
        return is_unreadable, -merit, each.precedence()

    best: list[Candidate] = []
    least = (
        request.sentences + max(request.sentences, request.more)
        if finds_events(request.summarizer)
        else size
    )
    for each in sorted(candidates, key=place):
        is_behind = len(best) >= least and each.merit < best[0].merit - Cost.FAR_BEHIND
        if len(best) < size and not is_behind and not refusal_of(each, day, Stage.WORDS):
            is_own = float(each.language == request.target)
            features = {"own_language": is_own, "echo": _echo(each)}
            best.append(with_features(each, features, weights))
    return tuple(best)


def _echo(candidate: Candidate) -> float:
    """A headline that was joined to its lead says the lead's words first, with no pause after."""
    found = terms(candidate.text, candidate.language)
    repeated = {term for term, count in Counter(found).items() if count > 1}
    return float(len(repeated.intersection(found[:5])) > 1)
