"""Which articles a query asks for, and how much each of their sentences bears on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.excerpts import LEAD
from chronoglot.model.stories.queries import share_of
from chronoglot.schemas.articles import DEFAULT_TOPIC, Document, LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.stories import Absence, Sketch

# Cosines between a few words and a lead, from unrelated to clearly on the subject.
_UNRELATED, _RELATED = 0.28, 0.42
_IN_THE_BODY = 0.4
_WITHOUT_THE_WORDS = 0.5
_IN_THE_STORY = 0.5
# Of an article from another story, only the sentences that name the query count, and for little.
_GUEST, _WORTH_OF_A_GUEST = -1.0, 0.25
# Where this share of the articles name the query, someone has already sorted them.
_ALREADY_SORTED = 0.7


@dataclass(frozen=True)
class Queries:
    by_topic: Mapping[str | None, str]
    """With None for every other topic."""

    @classmethod
    def of(cls, requests: Sequence[TimelineRequest]) -> "Queries":
        queries = {request.topic: request.query for request in requests}
        if any(queries[request.topic] != request.query for request in requests):
            raise InputError("The requests for one topic must all have the same query.")
        return cls(queries)

    def own(self, topic: str) -> str:
        return self.by_topic.get(topic, self.by_topic.get(None, ""))

    def asked_of(self, topic: str) -> dict[str, str]:
        """The query of each topic that this one's articles may join."""
        is_shared = topic == DEFAULT_TOPIC or topic not in self.by_topic
        named = {name: query for name, query in self.by_topic.items() if name and query}
        is_wanted = topic in self.by_topic or None in self.by_topic
        return (named if is_shared else {}) | ({topic: self.own(topic)} if is_wanted else {})

    def named_in(self, document: Document) -> frozenset[str]:
        return frozenset(
            query
            for query in filter(None, self.asked_of(document.topic).values())
            if any(share_of(query, s.text, document.language) == 1 for s in document.sentences)
        )


def choose_articles(
    sketches: Sequence[Sketch],
    named: Sequence[frozenset[str]],
    asked: Mapping[str, str],
    embed: Embed,
) -> tuple[list[Mapping[str, float]], list[Absence]]:
    """For each article, the topics that it joins and the least that it weighs in each."""
    # SciPy is slow to import, and a job with no query does without it.
    from chronoglot.model.stories.matching import match_queries
    from chronoglot.model.stories.sorting import Sorting

    chosen: list[dict[str, float]] = [{} for _ in sketches]
    sought = {}
    for topic, query in asked.items():
        if query and sum(query in each for each in named) < _ALREADY_SORTED * len(sketches):
            sought[topic] = query
        else:
            for topics in chosen:
                topics[topic] = 0.0
    matches = (
        match_queries(Sorting(sketches, embed), list(sought.values()), embed) if sought else []
    )
    absent = []
    for (topic, query), match in zip(sought.items(), matches, strict=True):
        for place in match.members | match.guests:
            chosen[place][topic] = _IN_THE_STORY if place in match.members else _GUEST
        absent += [Absence(topic, query, match.nearest)] * (not match.members)
    return list(chosen), absent


def keep_relevant(
    chosen: Sequence[tuple[Document, Mapping[str, float]]], embed: Embed, queries: Queries
) -> list[Document | LeftOut]:
    """Each document, weighed, for each of its topics; or else why it is left out."""
    unsure = [
        (lead_text(document), query)
        for document, topics in chosen
        for topic, least in topics.items()
        if (query := queries.own(topic)) and least != _GUEST and not _names_query(document, query)
    ]
    texts = list(dict.fromkeys(text for pair in unsure for text in pair))
    vectors = dict(zip(texts, (np.frombuffer(each, "<f4") for each in embed(texts)), strict=True))
    cosines = {(lead, query): float(vectors[lead] @ vectors[query]) for lead, query in unsure}
    results: list[Document | LeftOut] = []
    for document, topics in chosen:
        kept = []
        for topic, least in topics.items():
            query = queries.own(topic)
            cosine = cosines.get((lead_text(document), query), 0.0)
            weighed = weigh_by_query(document, query, cosine, least) if query else document
            kept += [replace(weighed, topic=topic)] * any(s.weight for s in weighed.sentences)
        reason = f"the article {document.id} is not about the query"
        place = (document.file, document.position)
        results += kept or [LeftOut(*place, reason, "filtered", document.topic)]
    return results


def lead_text(document: Document) -> str:
    usable = (sentence.text for sentence in document.sentences if not sentence.flaw)
    return " ".join([document.title, next(usable, "")]).strip()


def _names_query(document: Document, query: str) -> bool:
    """Whether the lead has the query's own words, in which case its meaning need not be asked."""
    lead = " ".join(each.text for each in document.sentences[:LEAD])
    return share_of(query, lead, document.language) == 1


def weigh_by_query(document: Document, query: str, cosine: float, least: float) -> Document:
    """Weigh each sentence by the query. `cosine` is between the query and the lead."""
    shares = [share_of(query, each.text, document.language) for each in document.sentences]
    meaning = min(1.0, max(0.0, (cosine - _UNRELATED) / (_RELATED - _UNRELATED)))
    whole = max(least, meaning, *shares[:LEAD], _IN_THE_BODY * max(shares, default=0))
    # An article in another language may spell the query's words in its own way.
    rest, most = whole * _WITHOUT_THE_WORDS if any(shares) else whole, whole + 0.5
    if least == _GUEST:
        rest, most = 0, _WORTH_OF_A_GUEST
    weighed = (
        replace(
            sentence,
            weight=round(sentence.weight * max(rest, min(most, share)), 2),
            names_subject=share == 1,
        )
        for sentence, share in zip(document.sentences, shares, strict=True)
    )
    return replace(document, sentences=tuple(weighed))
