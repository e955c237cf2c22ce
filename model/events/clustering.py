"""Grouping a day's sentences, in any language, by the event that they report."""

import datetime as dt
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.events.candidates import judged_features
from chronoglot.model.events.likeness import likeness
from chronoglot.model.events.reports import event_of
from chronoglot.model.events.shortlist import terms_of, with_features
from chronoglot.model.events.weights import Features, Likeness
from chronoglot.model.judge.network import judge_meaning
from chronoglot.schemas.candidates import Candidate, DayPool


def cluster_events(pool: DayPool, embedder: str, weights: Features) -> DayPool:
    """The embedded shortlist, each sentence judged again, with its event and rated by it."""
    if not (candidates := pool.candidates):
        return pool
    alike = likeness(candidates, candidates)
    labels = np.array(_with_their_leads(candidates, _clusters(alike)))
    shares = _shared_terms(pool.others, candidates)
    events, features = {}, {}
    for label in set(labels.tolist()):
        is_own = labels == label
        closest, nearest = alike[is_own].max(axis=0), shares[:, is_own].max(axis=1)
        group = [
            *itertools.compress(candidates, is_own | (closest >= Likeness.SAME_REPORT)),
            *itertools.compress(pool.others, nearest >= Likeness.SAME_TERMS),
        ]
        unsure = [
            *itertools.compress(candidates, closest >= Likeness.ONE_EVENT),
            *itertools.compress(pool.others, nearest >= Likeness.SAME_TERMS / 2),
        ]
        # It is named after its earliest sentence, which later reports leave alone.
        namesake = min(itertools.compress(candidates, is_own), key=_earliest)
        events[label] = event_of(namesake.id, group, unsure)
        features[label] = {
            "carried": math.log(voices(group)),
            "dated_by": len({each.voice for each in group if pool.date in each.days}),
        }
    vectors = vectors_of(candidates)
    judgements = judge_meaning([each.judgement for each in candidates], vectors, embedder)
    rated = (
        with_features(
            replace(each, event=events[label]),
            {**features[label], **judged_features(judgement, each.features), "support": support},
            weights,
        )
        for each, label, judgement, support in zip(
            candidates, labels.tolist(), judgements, _support(candidates, alike), strict=True
        )
    )
    return replace(pool, candidates=tuple(rated), others=())


def voices(reports: Sequence[Candidate]) -> int:
    """An outlet that runs one report three times is one voice, and so is an agency."""
    return len({(c.language, c.origin or c.outlet or c.article_id) for c in reports})


def _support(candidates: Sequence[Candidate], alike: NDArray[np.float64]) -> list[float]:
    """How far other reports say the same."""
    sources = np.array([" ".join(each.voice) for each in candidates])
    agreement = np.interp(alike, [Likeness.ONE_EVENT, Likeness.SAME_WORDS], [0, 1])
    return list(np.log1p((agreement * (sources[:, None] != sources)).sum(axis=1)).round(3).tolist())


def _earliest(each: Candidate) -> tuple[object, ...]:
    return each.published or dt.date.max, each.article_id, each.position, each.text


def _clusters(alike: NDArray[np.float64]) -> list[int]:
    """Average linkage. A dozen sentences are not worth importing SciPy's."""
    sums, labels, sizes = alike.copy(), np.arange(len(alike)), np.ones(len(alike))
    np.fill_diagonal(sums, -np.inf)
    while (means := (sums / np.outer(sizes, sizes)).round(4)).max() >= Likeness.ONE_EVENT:
        kept, joined = divmod(int(means.argmax()), len(alike))
        sums[kept] = sums[:, kept] = sums[kept] + sums[joined]
        sums[joined] = sums[:, joined] = -np.inf
        sizes[kept] += sizes[joined]
        labels[labels == joined] = kept
    return list(labels.tolist())


def _with_their_leads(candidates: Sequence[Candidate], labels: Sequence[int]) -> list[int]:
    """A group of mere details joins the event that the article of its best one opens with."""
    pairs = list(zip(candidates, labels, strict=True))
    leads: dict[tuple[str, str], int] = {}
    for each, label in sorted(pairs, key=lambda pair: pair[0].position):
        leads.setdefault(each.voice, label)
    targets = {label: label for each, label in pairs if each.days or not each.features["detail"]}
    targets |= {label: label for label in leads.values()}
    for each, label in pairs:
        targets.setdefault(label, leads[each.voice])
    return [targets[label] for label in labels]


def _shared_terms(rows: Sequence[Candidate], columns: Sequence[Candidate]) -> NDArray[np.float64]:
    """For sentences with no vector, within one language."""
    bags = defaultdict(list)
    for place, each in enumerate(columns):
        bags[each.language].append((place, terms_of(each.text, each.language)))
    shares = np.zeros((len(rows), len(columns)))
    for row, each in zip(shares, rows, strict=True):
        own = terms_of(each.text, each.language)
        for place, bag in bags[each.language]:
            row[place] = len(own & bag) / max(4, min(len(own), len(bag)))
    return shares
