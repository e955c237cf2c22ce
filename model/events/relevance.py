"""How much of an article bears on a query, which may be in another language."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.events.excerpts import LEAD
from chronoglot.model.text.words import terms, word_starts
from chronoglot.schemas.articles import DEFAULT_TOPIC, Document

_QUERY_LANGUAGES = ("en", "es", "fr", "it", "de", "pt")
# Cosines between a few words and a lead, from unrelated to clearly on the subject.
_UNRELATED, _RELATED = 0.28, 0.42
_IN_THE_BODY = 0.4
_WITHOUT_THE_WORDS = 0.5
_CLEARLY = 0.6


def lead_text(document: Document) -> str:
    usable = (sentence.text for sentence in document.sentences if not sentence.flaw)
    return " ".join([document.title, next(usable, "")]).strip()


def names_query(document: Document, query: str) -> bool:
    """Whether the lead has the query's own words, in which case its meaning need not be asked."""
    lead = " ".join([document.title, *(each.text for each in document.sentences[:LEAD])])
    return _share(word_starts(lead), query) == 1


def weigh_by_query(document: Document, query: str, cosine: float) -> Document:
    """Weigh each sentence by the query. `cosine` is between the query and the lead."""
    shares = [_share(word_starts(sentence.text), query) for sentence in document.sentences]
    meaning = min(1.0, max(0.0, (cosine - _UNRELATED) / (_RELATED - _UNRELATED)))
    in_lead = max([_share(word_starts(document.title), query), *shares[:LEAD]])
    whole = max(meaning, in_lead, _IN_THE_BODY * max(shares, default=0))
    # An article in another language may spell the query's words in its own way.
    rest = whole * _WITHOUT_THE_WORDS if any(shares) else whole
    weighed = (
        replace(
            sentence,
            weight=round(sentence.weight * max(rest, min(whole + 0.5, share)), 2),
            names_subject=share == 1,
        )
        for sentence, share in zip(document.sentences, shares, strict=True)
    )
    return replace(document, sentences=tuple(weighed))


def belongs(weighed: Document, invited: bool) -> bool:
    """An article that was filed under the topic needs less relevance than one from a wide feed."""
    weight = max((sentence.weight for sentence in weighed.sentences[:LEAD]), default=0)
    return any(each.weight for each in weighed.sentences) if invited else weight >= _CLEARLY


def _share(keys: set[str], query: str) -> float:
    """Half of the query's words make a full match, since people are named by one of their names."""
    wanted = _query_keys(query)
    return min(1.0, len(keys & wanted) / min(2, len(wanted) / 2)) if wanted else 0.0


@functools.lru_cache(maxsize=4096)
def _query_keys(query: str) -> frozenset[str]:
    kept = [
        word for word in query.split() if (word.istitle() and len(word) > 3) or _is_content(word)
    ]
    return frozenset(word_starts(" ".join(kept) or query))


def _is_content(word: str) -> bool:
    return len(word) > 4 or all(terms(word, language) for language in _QUERY_LANGUAGES)


def keep_relevant(
    documents: Sequence[Document], embed: Embed, queries: Mapping[str | None, str]
) -> list[Document]:
    named = {topic: query for topic, query in queries.items() if topic and query}
    pairs = []
    for document in documents:
        own = {document.topic: queries.get(document.topic, queries.get(None, ""))}
        is_shared = document.topic == DEFAULT_TOPIC or document.topic not in queries
        stories = named | own if is_shared else own
        pairs += [(document, topic, query) for topic, query in stories.items()]
    unsure = [(lead_text(d), query) for d, _, query in pairs if query and not names_query(d, query)]
    texts = list(dict.fromkeys(text for pair in unsure for text in pair))
    vectors = {
        text: np.frombuffer(each, "<f4") for text, each in zip(texts, embed(texts), strict=True)
    }
    cosines = {(lead, query): float(vectors[lead] @ vectors[query]) for lead, query in unsure}
    kept = []
    for document, topic, query in pairs:
        if not query:
            kept.append(document)
            continue
        weighed = weigh_by_query(document, query, cosines.get((lead_text(document), query), 0.0))
        if belongs(weighed, invited=topic == document.topic):
            kept.append(replace(weighed, topic=topic))
    return kept
