"""Which of a plan's topics are built together, and whether anything has changed for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.dates import tagger_revision
from chronoglot.model.events.query_relevance import Queries
from chronoglot.model.runtime.revisions import revision
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.jobs.left_out import rows_of
from chronoglot.schemas.articles import DEFAULT_TOPIC
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import ArticleShard, Outcome, Plan
from chronoglot.schemas.runs import Tally, json_line
from chronoglot.schemas.stories import Absence
from chronoglot.transforms.ingest.article_shards import sum_of


@dataclass(frozen=True)
class Unit:
    """One topic, or all those whose articles a query or the search for stories may mix."""

    topics: frozenset[str]
    """Of its articles."""
    digest: str
    """Of those articles, its settings and the code."""


def settings_digest(plan: Plan, topics: Iterable[str] | None = None) -> str:
    """Of all but the articles, the edits and the models, for some topics or for all."""
    own = [r for r in plan.requests if topics is None or any(map(r.covers, topics))]
    code = revision("chronoglot.pipelines.jobs.plan_build"), tagger_revision(plan.tagger)
    return text_key(
        repr((own, plan.method, plan.ranker, plan.leads, plan.stories, plan.may_split, code))
    )


class Units:
    def __init__(self, plan: Plan, shards: Mapping[str, ArticleShard]) -> None:
        shares = defaultdict(list)
        for topic, share in (each for name in plan.shards for each in shards[name].topics.items()):
            shares[topic].append(share)
        topics, queries = sorted(shares.keys() & set(plan.topics)), Queries.of(plan.requests)
        pool = set(topics) if plan.stories else set()
        for topic in topics:
            if fed := queries.asked_of(topic).keys() - {topic}:
                pool |= {topic, *fed}
        self._pool, self._of = frozenset(pool), dict[str, Unit]()
        for group in filter(None, [self._pool, *(frozenset([t]) for t in topics if t not in pool)]):
            held = sorted(group.intersection(topics))
            is_mixed = group is self._pool or (plan.may_split and DEFAULT_TOPIC in group)
            settings = settings_digest(plan, None if is_mixed else group)
            digest = text_key(repr(([(t, sum_of(shares[t])) for t in held], settings, plan.models)))
            self._of |= dict.fromkeys(group, Unit(frozenset(held), digest))

    @property
    def each(self) -> list[Unit]:
        return list(dict.fromkeys(self._of.values()))

    def of(self, topic: str) -> Unit:
        """A topic that no article came with is a story that was found."""
        return self._of.get(topic) or self._of.get(DEFAULT_TOPIC) or self._of[min(self._pool)]


def keep_outcomes(
    dossier: Dossier, units: Units, tallies: Sequence[Tally], absences: Sequence[Absence]
) -> dict[str, Outcome]:
    """By unit: its counts, and its own part of the lists of what was left out."""
    rows, own = defaultdict(list), defaultdict(list)
    for row in rows_of(tallies, "duplicate", "filtered"):
        rows[units.of(row["topic"]).digest].append(json_line(row))
    lists = {key: dossier.put("skipped", b"".join(lines), "jsonl") for key, lines in rows.items()}
    for each in tallies:
        key = units.of(each.topic).digest
        own[key].append(replace(each, listed_in=each.listed_in and lists[key]))
    absent = defaultdict(list)
    for absence in absences:
        absent[units.of(absence.topic).digest].append(absence)
    return {key: Outcome(tuple(own[key]), tuple(absent[key])) for key in own.keys() | absent.keys()}
