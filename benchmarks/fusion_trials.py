"""Fusion on one reference timeline, in one process, with any coefficients."""

import datetime as dt
import functools
import gc
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fusion_fitting import Examples
from judge_examples import line_label

from chronoglot.model.dates.tagging import find_mentions, with_mentions
from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER
from chronoglot.model.embedding.vectors import Embed, embed_sentences
from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.events import excerpts, repeats, subject, threads, votes
from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.clustering import cluster_events
from chronoglot.model.events.day_selection import Contender, rate_days
from chronoglot.model.events.event_search import find_events
from chronoglot.model.events.query_relevance import Queries, Standing, keep_relevant
from chronoglot.model.events.shortlist import (
    best_of_each_language,
    narrow,
)
from chronoglot.model.events.top_days import choose_days
from chronoglot.model.events.weights import Budget, Relevance, Weights, shipped_weights, weigh
from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.model.metrics.tokenizers import classic_tokens
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import Header, fingerprint, first_copy
from chronoglot.model.translation.checked_translator import CheckedTranslator, Segment
from chronoglot.pipelines.evaluation.datasets import Task, load_dataset
from chronoglot.pipelines.runtime.models import choose_models
from chronoglot.schemas.articles import Article, Document
from chronoglot.schemas.candidates import Candidate, DayDraft, DayPool, DaySummary
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.scores import Scores
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.cache.translations import cached_translator
from chronoglot.transforms.readers.planning import read_articles

LANGUAGES = ("en", "es", "fr", "it")
# Some references were copied from a page that is among the articles. Finding it teaches nothing.
_VERBATIM = 0.7


class Topic:
    """What does not depend on the coefficients: the votes, and every day's candidates."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.tallies: dict[tuple[dt.date, str], list[int]] = {}
        self.thread_votes = Counter[tuple[str, dt.date]]()
        for document in documents:
            self.thread_votes.update(dict(threads.cast_thread_votes(document)))
            for day, cast in votes.cast_votes(document).items():
                earlier = self.tallies.get(key := (day, document.language), [0] * len(cast))
                self.tallies[key] = [a + b for a, b in zip(earlier, cast, strict=True)]
        self._offered: dict[dt.date, list[Candidate]] = {}

    def offered(self, days: set[dt.date]) -> dict[dt.date, list[Candidate]]:
        if new := days - self._offered.keys():
            self._offered |= {day: [] for day in new}
            for document in self._documents:
                for day, candidate in find_candidates(document, new.__contains__, {}):
                    self._offered[day].append(candidate)
        return self._offered


@dataclass(frozen=True)
class Trial:
    group: str
    task: Task
    topic: Topic
    models: Models
    embed: Embed
    translator: CheckedTranslator

    def pools(self, weights: Weights, request: TimelineRequest | None = None) -> list[DayPool]:
        request, tallies = request or self.task.request, self.topic.tallies
        scores = votes.score_days(tallies, weights.days)
        days = choose_days(
            request,
            self.task.topic,
            scores,
            votes.attention(tallies),
            True,
            votes.article_count(tallies),
            news=votes.major_news(tallies),
            thread_votes=self.topic.thread_votes.items(),
        )
        offered, pools = self.topic.offered({day.date for day in days}), []
        twinned = votes.twinned_days(tallies)
        for day in days:
            day = replace(day, has_twin=day.date in twinned)
            rated = [
                replace(c, merit=weigh(c.features, weights.sentences)) for c in offered[day.date]
            ]
            best = tuple(best_of_each_language(rated, Budget.CANDIDATES))
            pool = DayPool(topic=day.topic, date=day.date, candidates=best, chosen_by=(day,))
            pools += narrow(pool, _any_language, weights.sentences)
        return pools

    def drafts(self, weights: Weights, request: TimelineRequest | None = None) -> list[DayDraft]:
        found = find_events([self.pools(weights, request)], self.embed, self.models, weights)
        return [each for each in found if not each.day.spare]

    def own_lines(self, weights: Weights) -> dict[dt.date, list[str]]:
        """What the method chooses, untranslated, when it is told no length and no window."""
        drafts = self.drafts(weights, TimelineRequest(target="en"))
        return {d.day.date: [each.text for each in d.candidates[: d.lines]] for d in drafts}

    def summaries(self, weights: Weights) -> list[DaySummary]:
        return write_reranked(self.drafts(weights), LoadedModels(self.translator))

    def score(self, weights: Weights) -> Scores:
        predicted = {d.day.date: [s.text for s in d.sentences] for d in self.summaries(weights)}
        asked = {"variants": ["align+m:1"], "measures": ["rouge1", "rouge2"]}
        return score_timeline(
            predicted, [self.task.reference], self.task.target, "classic", **asked
        )

    def contenders(self, weights: Weights) -> list[Contender]:
        """Twice as many days as the reference has."""
        pools = [each for each in self.pools(weights) if each.candidates][
            : 2 * self.task.request.dates
        ]
        embedded = embed_sentences(pools, self.embed)
        clustered = [cluster_events(pool, DEFAULT_EMBEDDER, weights.sentences) for pool in embedded]
        return rate_days(clustered, _any_language, weights)

    def examples(self) -> Examples:
        """Sentences are those that the shipped coefficients shortlist; only they are embedded."""
        task, weights = self.task, shipped_weights()
        features = votes.day_features(self.topic.tallies)
        days = [d for d in sorted(features) if task.request.start <= d <= task.request.end]
        contenders = self.contenders(weights)
        right = [each for each in contenders if each.day.date in task.reference]
        shown = self.translator.translate_unchecked(
            Segment(c.text, c.language, task.target) for each in right for c in each.candidates
        )
        sentences = [
            [
                (
                    c.features,
                    min(_VERBATIM, _overlap(text, " ".join(task.reference[each.day.date]))),
                )
                for c in each.candidates
                if (text := shown[Segment(c.text, c.language, task.target)])
            ]
            for each in right
        ]
        return Examples(
            task.topic,
            task.request.dates,
            [(features[day], float(day in task.reference)) for day in days],
            [rows for rows in sentences if len(rows) > 2],
            [
                (features[each.day.date], each.features, float(each.day.date in task.reference))
                for each in contenders
            ],
            [
                [
                    (c.features, label)
                    for c in each.candidates
                    if (label := line_label(task.topic, each.day.date, c.text)) is not None
                ]
                for each in contenders
            ],
        )


def _any_language(_: str, target: str = "") -> bool:
    return True


def _overlap(text: str, reference: str) -> float:
    """ROUGE-1 F1 plus ROUGE-2 F1."""
    total = 0.0
    for ours, theirs in zip(_ngrams(text), _ngrams(reference), strict=True):
        total += 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())
    return total


@functools.cache
def _ngrams(text: str) -> tuple[Counter[object], Counter[object]]:
    tokens = classic_tokens(text)
    return Counter(tokens), Counter(itertools.pairwise(tokens))


def load_trials(data: Path, store: str) -> list[Trial]:
    gc.disable()
    models = choose_models(LANGUAGES, LANGUAGES, translator="apertium", store=store)
    embed = _remembering(load_embed(models))
    translator = cached_translator(models.translation, models.device, models.store)
    tasks = [
        (task.target, task) for task in load_dataset(data / "ml-crisis") if task.target != "en"
    ]
    tasks += [("Timeline17", task) for task in load_dataset(data / "t17")]
    tasks += [("Entities", task) for task in load_dataset(data / "entities", entities=True)]
    one_each = {task.topic: task for _, task in tasks}
    topics = {name: Topic(_excerpts(task, embed)) for name, task in one_each.items()}
    return [
        Trial(group, task, topics[task.topic], models, embed, translator) for group, task in tasks
    ]


def _remembering(embed: Embed) -> Callable[[Sequence[str]], list[bytes]]:
    known: dict[str, bytes] = {}

    def remembered(texts: Sequence[str]) -> list[bytes]:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, embed(new), strict=True))
        return [known[text] for text in texts]

    return remembered


def _documents(task: Task) -> list[Document]:
    copies: dict[str, list[Article]] = defaultdict(list)
    for article in read_articles(task.inputs, ReadOptions(topic=task.topic, language="en")):
        if isinstance(article, Article):
            copies[fingerprint(article)].append(article)
    kept = (
        each for same in copies.values() for each in first_copy((Header.of(a), a) for a in same)
    )
    documents = (clean_article(each) for each in kept if isinstance(each, Article))
    return [with_mentions(each, find_mentions(each, "builtin")) for each in documents]


def _excerpts(task: Task, embed: Embed) -> list[Document]:
    discounted = repeats.without_repeats(excerpts.excerpts_of(_documents(task)))
    if task.request.query:
        own = [(each, {each.topic: Standing(must_name=True)}) for each in discounted]
        relevant = keep_relevant(own, embed, Queries({None: task.request.query}))
        return [each for each in relevant if isinstance(each, Document)]
    weighed = []
    for language in sorted({each.language for each in discounted}):
        own = sorted(
            (each for each in discounted if each.language == language), key=lambda d: d.digest
        )
        words = subject.find_subject(map(subject.opening, own[: Relevance.SAMPLED_LEADS]), language)
        weighed += [subject.weigh_by_subject(each, words) for each in own]
    return weighed
