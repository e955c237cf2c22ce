"""Which articles a query asks for, and how much each of their sentences bears on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.weights import Reach, Relevance
from chronoglot.model.stories.queries import asks_for_someone, names_the_same, query_words, share_of
from chronoglot.model.stories.sketches import features
from chronoglot.model.text.words import is_latin, runs
from chronoglot.schemas.articles import DEFAULT_TOPIC, Document, LeftOut
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.stories import Absence, Sketch


class Standing(NamedTuple):
    """An article's, in a topic that it joins."""

    least: float = 0.0
    """What it weighs if its own words and meaning say nothing of the query."""
    is_guest: bool = False
    """Whether it is from another story. Then only the sentences that name the query count."""
    must_name: bool = False
    """Whether the query is a name, which a sentence must then have."""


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
) -> tuple[list[Mapping[str, Standing]], list[Absence]]:
    """For each article, the topics that it joins and its standing in each."""
    # SciPy is slow to import, and a job with no query does without it.
    from chronoglot.model.stories.matching import match_queries
    from chronoglot.model.stories.sorting import Sorting

    chosen: list[dict[str, Standing]] = [{} for _ in sketches]
    sought = {}
    names = {query for query in asked.values() if query and asks_for_someone(query, sketches)}
    for topic, query in asked.items():
        if query and sum(query in each for each in named) < Relevance.ALREADY_SORTED * len(
            sketches
        ):
            sought[topic] = query
        else:
            for topics in chosen:
                topics[topic] = Standing(must_name=query in names)
    matches = (
        match_queries(Sorting(sketches, embed), list(sought.values()), embed) if sought else []
    )
    absent = []
    for (topic, query), match in zip(sought.items(), matches, strict=True):
        for place in match.members | match.guests:
            chosen[place][topic] = Standing(0.5, place not in match.members, query in names)
        absent += [Absence(topic, query, match.nearest)] * (not match.members)
    return list(chosen), absent


def keep_relevant(
    chosen: Sequence[tuple[Document, Mapping[str, Standing]]], embed: Embed, queries: Queries
) -> list[Document | LeftOut]:
    """Each document, weighed, for each of its topics; or else why it is left out."""
    unsure = [
        (lead_text(document), query)
        for document, topics in chosen
        for topic, own in topics.items()
        if (query := queries.own(topic)) and not own.is_guest and not _names_query(document, query)
    ]
    texts = list(dict.fromkeys(text for pair in unsure for text in pair))
    vectors = dict(zip(texts, (np.frombuffer(each, "<f4") for each in embed(texts)), strict=True))
    cosines = {(lead, query): float(vectors[lead] @ vectors[query]) for lead, query in unsure}
    results: list[Document | LeftOut] = []
    for document, topics in chosen:
        kept = []
        for topic, standing in topics.items():
            query = queries.own(topic)
            cosine = cosines.get((lead_text(document), query), 0.0)
            weighed = weigh_by_query(document, query, cosine, standing) if query else document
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
    lead = " ".join(each.text for each in document.sentences[: Reach.LEAD])
    return share_of(query, lead, document.language) == 1


def weigh_by_query(document: Document, query: str, cosine: float, standing: Standing) -> Document:
    """Weigh each sentence by the query. `cosine` is between the query and the lead."""
    texts, language = [each.text for each in document.sentences], document.language
    shares = [share_of(query, text, language) for text in texts]
    if standing.must_name:
        small = {word for text in texts for word in runs(text) if word.islower()}
        shares = [
            float(share > 0 and names_the_same(query, text, language, small))
            for share, text in zip(shares, texts, strict=True)
        ]
    meaning = float(np.interp(cosine, [Relevance.UNRELATED, Relevance.RELATED], [0, 1]))
    in_the_body = Relevance.OFF_SUBJECT * max(shares, default=0)
    whole = max(standing.least, meaning, *shares[: Reach.LEAD], in_the_body)
    # An article in another language may spell the query's words in its own way.
    rest, most = whole / 2 if any(shares) else whole, whole + 0.5
    if standing.must_name:
        rest = min(rest, Relevance.OFF_QUERY) if any(shares) or is_latin(texts[0]) else rest
    elif standing.is_guest:
        most = Relevance.OFF_QUERY
    rest *= not standing.is_guest
    on_query = _in_its_country(query, texts, language)
    weighed = (
        replace(
            sentence,
            weight=round(
                sentence.weight
                * min(max(rest, min(most, share)), 1 if is_on else Relevance.OFF_QUERY),
                2,
            ),
            names_subject=share == 1,
        )
        for sentence, share, is_on in zip(document.sentences, shares, on_query, strict=True)
    )
    return replace(document, sentences=tuple(weighed))


def _in_its_country(query: str, texts: Sequence[str], language: str) -> list[bool]:
    """An article on one uprising tells of the others too. Where a query names a country, a sentence
    is on it only if that sentence or one of the two before it has a name of the query."""
    words = query_words(query)
    names = {
        form for word in words if word.is_country or word.is_capitalized for form in word.forms
    }
    if not any(word.is_country for word in words):
        return [True] * len(texts)
    has = [not names.isdisjoint(features(text, language)) for text in texts]
    return [any(has[max(0, place - 2) : place + 1]) or not any(has) for place in range(len(has))]
