"""Sentences that come out more than once: a site's furniture, and copies of an agency's item."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.events.weights import Reach, Repeats
from chronoglot.model.judge.network import verdicts
from chronoglot.model.text.refusals import HEADLINE
from chronoglot.schemas.articles import Document, Sentence

BOILERPLATE = "boilerplate"


class Repeat(NamedTuple):
    copies: int
    days: int
    """On how many it came out."""
    span: int
    """From the first of them to the last."""


def sentence_key(topic: str, sentence: Sentence) -> int:
    text = f"{topic}\0{sentence.text.replace(' ', '')}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


def sightings(document: Document) -> list[tuple[int, int]]:
    day = document.published.toordinal() if document.published else 0
    keys = {sentence_key(document.topic, sentence) for sentence in document.sentences}
    return [(key, day) for key in keys]


def recurring(seen: NDArray[np.int64]) -> dict[int, Repeat]:
    """From rows of (sentence key, day), each sentence that came out more than once."""
    keys, days = seen[np.lexsort(seen.T[::-1])].T
    distinct, starts, copies = np.unique(keys, return_index=True, return_counts=True)
    ends, changes = starts + copies - 1, np.cumsum(np.diff(days, prepend=0) != 0)
    rows = np.c_[distinct, copies, 1 + changes[ends] - changes[starts], days[ends] - days[starts]]
    return {key: Repeat(*row) for key, *row in rows[copies > 1].tolist()}


def discount_repeats(document: Document, repeats: Mapping[int, Repeat]) -> Document:
    """All copies of an item share one vote, and so do all those of a piece of furniture."""
    keys = [sentence_key(document.topic, each) for each in document.sentences] if repeats else []
    if not (found := {place: key for place, key in enumerate(keys) if key in repeats}):
        return document
    passing = {n: key for n, key in found.items() if repeats[key].span <= Reach.FOLLOWING_DAYS}
    sentences = list(document.sentences)
    if copied := _copied(document, passing, found):
        origin = min(copied, key=lambda key: (-repeats[key].copies, key))
        document = replace(document, origin=f"{origin:x}", copies=repeats[origin].copies)
    for place, key in found.items():
        if repeats[key].days >= Repeats.FURNITURE_DAYS and key not in copied:
            sentences[place] = _as_furniture(sentences[place], repeats[key].copies)
    return replace(document, sentences=tuple(sentences))


def _copied(document: Document, passing: Mapping[int, int], found: Mapping[int, int]) -> set[int]:
    """The keys of the news that it shares with others, if that is most of its news."""
    news = {
        place: verdicts(each.judgement).event
        for place, each in enumerate(document.sentences)
        if each.judgement and not each.flaw and (place in passing or place not in found)
    }
    shared = {place: worth for place, worth in news.items() if place in passing}
    if sum(shared.values()) < max(Repeats.COPIED_SHARE * sum(news.values()), 0.1):
        return set()
    # A banner is repeated more often than any item, and must not stand for it.
    least = max(shared.values()) / 4
    return {passing[place] for place, worth in shared.items() if worth >= least}


def _as_furniture(sentence: Sentence, copies: int) -> Sentence:
    # An agency's stock sentence on an earlier event is still a good account of it.
    dated = any(mention.kind == "explicit" for mention in sentence.mentions)
    flaw = sentence.flaw if dated or sentence.flaw not in ("", HEADLINE) else BOILERPLATE
    return replace(sentence, flaw=flaw, copies=copies)


def without_repeats(documents: Sequence[Document]) -> list[Document]:
    """`discount_repeats`, for a few documents that are at hand."""
    seen = [pair for document in documents for pair in sightings(document)]
    repeats = recurring(np.array(seen, np.int64).reshape(-1, 2))
    return [discount_repeats(document, repeats) for document in documents]
