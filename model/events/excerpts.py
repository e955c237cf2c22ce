"""The part of an article that can bear on a timeline: its lead, and what it dates."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.text.flaws import BOILERPLATE, HEADLINE
from chronoglot.schemas.articles import EXCERPTED, Document, Sentence

LEAD = 5
# Some of the first sentences may turn out to be banners.
_KEPT_LEAD = LEAD + 2
UNDER_A_DATE = 2
# Room for "On " or "El ".
_OPENING_CHARACTERS = 3

REPEATED_ON_DAYS = 3
"""News is told on a day or two. A sentence published on this many days is part of the site."""


def excerpt(document: Document) -> Document:
    if EXCERPTED in document.steps:
        return document
    kept: list[Sentence] = []
    lead, below = _KEPT_LEAD, 0
    for sentence in document.sentences:
        if sentence.mentions or (not sentence.flaw and (lead > 0 or below > 0)):
            kept.append(sentence)
        lead -= not sentence.flaw
        below = UNDER_A_DATE if heads_an_item(sentence) else below - 1
    return replace(document, sentences=tuple(kept), steps=document.after(EXCERPTED))


def keep_lead(document: Document, length: int) -> Document:
    usable = itertools.accumulate(not sentence.flaw for sentence in document.sentences)
    sentences = (
        each
        if each.flaw or each.mentions or count <= length
        else Sentence(each.text, "past the lead")
        for each, count in zip(document.sentences, usable, strict=True)
    )
    return replace(document, sentences=tuple(sentences))


def heads_an_item(sentence: Sentence) -> bool:
    """Whether it opens with a full date and names no other, as the items of a chronology do."""
    if len(sentence.mentions) != 1:
        return False
    mention = sentence.mentions[0]
    return mention.kind == "explicit" and mention.start <= _OPENING_CHARACTERS


def sentence_key(topic: str, sentence: Sentence) -> int:
    digest = hashlib.blake2b(f"{topic}\0{sentence.text}".encode(), digest_size=7).digest()
    return int.from_bytes(digest)


def recurring(sightings: NDArray[np.int64]) -> dict[int, int]:
    """From rows of (sentence key, day), each sentence that recurs and how often it came out."""
    keys, copies = np.unique(sightings[:, 0], return_counts=True)
    _, days = np.unique(np.unique(sightings, axis=0)[:, 0], return_counts=True)
    recurs = days >= REPEATED_ON_DAYS
    return dict(zip(keys[recurs].tolist(), copies[recurs].tolist(), strict=True))


def discount_repeats(document: Document, copies: Mapping[int, int]) -> Document:
    """`copies` counts the sentences that recur. All copies of one share a single vote."""

    def discounted(sentence: Sentence) -> Sentence:
        if not (number := copies.get(sentence_key(document.topic, sentence))):
            return sentence
        # An agency's stock sentence on an earlier event is still a good account of it.
        dated = any(mention.kind == "explicit" for mention in sentence.mentions)
        flaw = sentence.flaw if dated or sentence.flaw not in ("", HEADLINE) else BOILERPLATE
        return replace(sentence, flaw=flaw, weight=sentence.weight / number)

    if not copies:
        return document
    return replace(document, sentences=tuple(map(discounted, document.sentences)))


def without_repeats(documents: Sequence[Document]) -> list[Document]:
    """`discount_repeats`, for a few documents that are at hand."""
    seen = [pair for document in documents for pair in sightings(document)]
    copies = recurring(np.array(seen, np.int64).reshape(-1, 2))
    return [discount_repeats(document, copies) for document in documents]


def sightings(document: Document) -> list[tuple[int, int]]:
    day = document.published.toordinal() if document.published else 0
    keys = {sentence_key(document.topic, sentence) for sentence in document.sentences}
    return [(key, day) for key in keys]
