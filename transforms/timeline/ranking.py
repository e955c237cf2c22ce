"""Choosing a timeline's days."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from chronoglot.model.events.named_lines import NamedLine, place_corrections
from chronoglot.model.events.threads import cast_thread_votes
from chronoglot.model.events.top_days import choose_days
from chronoglot.model.events.votes import (
    article_count,
    attention,
    cast_votes,
    major_news,
    score_days,
    twinned_days,
)
from chronoglot.model.events.weights import shipped_weights
from chronoglot.model.ranking import RANKERS, rank_dates
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import ChosenDay
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import FUSION, TimelineRequest, finds_events
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.ingest.tagging import RequireDates, refuse_untagged
from chronoglot.transforms.timeline.named_lines import FindNamedLines, line_edits
from chronoglot.transforms.timeline.topic_totals import SumByTopic

Edge = tuple[Any, int]
"""A language, a thread or the day of publication, and the day that is spoken for."""
_THREAD = "#"


@dataclass(eq=False)
class RankDates(Stage):
    """Chooses the days of each request and topic.

    The graph rankers choose among publication days. "fusion" chooses among all mentioned days.
    """

    takes, gives, follows = (Document,), ChosenDay, "CleanArticles() | TagDates()"

    requests: Sequence[TimelineRequest]
    ranker: str = FUSION
    spares: bool = False
    """Whether to give the next best days too, for a method that drops those with nothing to say."""

    def __post_init__(self) -> None:
        if self.ranker not in (FUSION, *RANKERS):
            names = ", ".join((FUSION, *RANKERS))
            raise InputError(f"Unknown ranker {self.ranker!r}. Choose from: {names}")

    def expand(self, documents: PCollection) -> PCollection:
        refuse_untagged(self, documents)
        _ = documents | RequireDates()
        fusion = self.ranker == FUSION
        corrections = line_edits(self.requests, "correct")
        named = beam.pvalue.AsList(documents | FindNamedLines(corrections)) if corrections else ()
        return (
            documents
            | SumByTopic("rank", _votes if fusion else _references)
            | flat_map("rank", _choose_days, self.requests, self.ranker, self.spares, named)
        )


def _votes(document: Document) -> Iterator[tuple[Edge, list[int]]]:
    for day, votes in cast_votes(document).items():
        yield (document.language, day.toordinal()), votes
    for (name, day), number in cast_thread_votes(document):
        yield (_THREAD + name, day.toordinal()), [number]


def _references(document: Document) -> Iterator[tuple[Edge, list[int]]]:
    if document.published:
        published = document.published.toordinal()
        mentioned = Counter(m.day.toordinal() for s in document.sentences for m in s.mentions)
        mentioned[published] += 0  # A day with no references is still a vertex.
        for day, number in mentioned.items():
            yield (published, day), [number]


def _choose_days(
    evidence: tuple[str, Iterable[tuple[Edge, list[int]]]],
    requests: Sequence[TimelineRequest],
    ranker: str,
    with_spares: bool,
    named: Iterable[tuple[str, NamedLine]],
) -> Iterator[ChosenDay]:
    (topic, counted), day = evidence, dt.date.fromordinal
    tallies, threads = {}, []
    if ranker == FUSION:
        for (voter, target), votes in counted:
            if voter.startswith(_THREAD):
                threads.append(((voter.removeprefix(_THREAD), day(target)), votes[0]))
            else:
                tallies[day(target), voter] = votes
        scores, noticed = score_days(tallies, shipped_weights().days), attention(tallies)
        articles, twinned = article_count(tallies), twinned_days(tallies)
        news = major_news(tallies)
    else:
        edges = {(day(source), day(target)): counts[0] for (source, target), counts in counted}
        days, articles, twinned, news = [source for source, _ in edges], math.inf, set(), {}
        scores, noticed = (rank_dates(name, days, edges) for name in (ranker, "in-degree"))
    lines = [line for its_topic, line in named if its_topic == topic]
    for request in requests:
        if request.covers(topic):
            is_final = not (with_spares and finds_events(request.summarizer))
            spares = ranker == FUSION and not is_final
            placed = place_corrections(request, topic, lines, by_mentions=ranker == FUSION)
            corrected = [date for date, _ in placed]
            chosen = choose_days(
                request,
                topic,
                scores,
                noticed,
                spares,
                articles,
                corrected,
                is_final,
                news,
                threads,
            )
            for each in chosen:
                yield replace(each, by_mentions=ranker == FUSION, has_twin=each.date in twinned)
