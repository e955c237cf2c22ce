"""Grouping a day's sentences, in any language, by the event that they report."""

import datetime as dt
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.eventfulness import eventfulness
from chronoglot.model.events.parallel_articles import PROFILE, versions
from chronoglot.model.events.shortlist import WITNESS, with_features
from chronoglot.model.events.weights import Features
from chronoglot.model.text.words import terms, word_starts
from chronoglot.schemas.candidates import Candidate, DayPool
from chronoglot.schemas.timelines import Event

# Sentences about one story on one day are all somewhat alike, so a group must be alike on average.
_ONE_EVENT = 0.53
# A sentence this close to any of a group's reports that event too, whichever group it is in.
_ALSO_REPORTS = 0.72
_SHARED_WORDS = 0.3
_SAME_TERMS = 0.5
# Cosines of the default embedder: from "on one subject" to "says the same".
_RELATED, _RETOLD = 0.5, 0.75


def cluster_events(pool: DayPool, embedder: str, weights: Features) -> DayPool:
    """The embedded shortlist, each sentence with its event and rated by it. Witnesses are gone."""
    if not (candidates := pool.candidates):
        return pool
    alike = _similarities(candidates)
    labels = _with_their_leads(candidates, _clusters(alike))
    groups: dict[int, list[Candidate]] = defaultdict(list)
    for label, each in [*zip(labels, candidates, strict=True), *_by_terms(pool, labels)]:
        groups[label].append(each)
    others = versions(candidates, [each for each in pool.others if each.doubt == PROFILE])
    for label, group in groups.items():
        group += [v for each in group for v in others.get((each.language, each.article_id), ())]
        closest = alike[np.array(labels) == label].max(axis=0)
        group += itertools.compress(candidates, closest >= _ALSO_REPORTS)
    events = {label: _event(group, labels.count(label)) for label, group in groups.items()}
    vectors = vectors_of(candidates)
    sources = np.array([f"{each.language} {each.article_id}" for each in candidates])
    agreement = np.clip((vectors @ vectors.T - _RELATED) / (_RETOLD - _RELATED), 0, 1)
    support = np.log1p((agreement * (sources[:, None] != sources)).sum(axis=1)).round(3)
    rated = []
    for each, label, backing, eventful in zip(
        candidates, labels, support.tolist(), eventfulness(vectors, embedder).tolist(), strict=True
    ):
        group = groups[label]
        features = {
            "support": backing,
            "eventful": eventful,
            # An outlet that runs one report three times is one voice.
            "carried": math.log(len({(c.language, c.outlet or c.article_id) for c in group})),
            "dated_by": len({(c.language, c.article_id) for c in group if pool.date in c.days}),
        }
        if each.doubt != WITNESS:
            rated.append(with_features(replace(each, event=events[label]), features, weights))
    return replace(pool, candidates=tuple(rated), others=())


def _event(reports: Sequence[Candidate], own: int) -> Event:
    """Named after the earliest of its `own` sentences, which later reports leave alone."""
    first, namesake = (min(some, key=_earliest) for some in (reports, reports[:own]))
    articles = Counter(language for language, _ in {(c.language, c.article_id) for c in reports})
    return Event(namesake.id, dict(sorted(articles.items())), first.source)


def _earliest(each: Candidate) -> tuple[object, ...]:
    return each.published or dt.date.max, each.article_id, each.position, each.text


def _similarities(candidates: Sequence[Candidate]) -> NDArray[np.float64]:
    """Names and numbers are spelled alike across languages, and count for little in a vector."""
    bags, vectors = [_marks(each.text) for each in candidates], vectors_of(candidates)
    shared = [[len(a & b) / max(3, min(len(a), len(b))) for b in bags] for a in bags]
    return np.array(vectors @ vectors.T + _SHARED_WORDS * np.array(shared)).round(4)


def _clusters(alike: NDArray[np.float64]) -> list[int]:
    """Average linkage. A few dozen sentences are not worth importing SciPy's."""
    sums, labels, sizes = alike.copy(), np.arange(len(alike)), np.ones(len(alike))
    np.fill_diagonal(sums, -np.inf)
    while (means := (sums / np.outer(sizes, sizes)).round(4)).max() >= _ONE_EVENT:
        kept, joined = divmod(int(means.argmax()), len(alike))
        sums[kept] = sums[:, kept] = sums[kept] + sums[joined]
        sums[joined] = sums[:, joined] = -np.inf
        sizes[kept] += sizes[joined]
        labels[labels == joined] = kept
    return list(labels.tolist())


def _marks(text: str) -> set[str]:
    return {
        each
        for each in word_starts(text)
        if len(each) > 3 or not each.isascii() or each.isdecimal()
    }


def _with_their_leads(candidates: Sequence[Candidate], labels: Sequence[int]) -> list[int]:
    """A group of mere details joins the event that the article of its best one opens with."""
    pairs = list(zip(candidates, labels, strict=True))
    leads: dict[tuple[str, str], int] = {}
    for each, label in sorted(pairs, key=lambda pair: pair[0].position):
        leads.setdefault((each.language, each.article_id), label)
    targets = {label: label for each, label in pairs if each.days or not each.features["detail"]}
    targets |= {label: label for label in leads.values()}
    for each, label in pairs:
        targets.setdefault(label, leads[each.language, each.article_id])
    return [targets[label] for label in labels]


def _by_terms(pool: DayPool, labels: Sequence[int]) -> Iterator[tuple[int, Candidate]]:
    """A sentence with no vector joins the one in its language whose words it mostly has."""
    bags = [(c.language, set(terms(c.text, c.language))) for c in pool.candidates]
    for each in (other for other in pool.others if other.doubt != PROFILE):
        own = set(terms(each.text, each.language))
        shares = [
            len(own & bag) / max(4, min(len(own), len(bag))) * (language == each.language)
            for language, bag in bags
        ]
        if max(shares) >= _SAME_TERMS:
            yield labels[shares.index(max(shares))], each
