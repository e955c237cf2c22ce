"""What a collection is about when no query says: the words that its leads keep using."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from chronoglot.model.text.flaws import HEADLINE
from chronoglot.model.text.words import terms
from chronoglot.schemas.articles import Document, Sentence

SAMPLED_LEADS = 200
_LEAD_SENTENCES = 4
_WORDS = 10
_LEAST_LEADS, _LEAST_SHARE = 3, 0.1
_OFF_SUBJECT = 0.4
_LEAST_ON_SUBJECT = 0.2


def opening(document: Document) -> str:
    usable = [each.text for each in document.sentences if each.flaw in ("", HEADLINE)]
    return " ".join(usable[:_LEAD_SENTENCES])


def subject_words(openings: Iterable[str], language: str) -> tuple[str, ...]:
    """Empty if the leads are too few or too varied to tell."""
    bags = [set(terms(text, language, stemmed=False)) for text in openings]
    leads = Counter(word for bag in bags for word in bag if len(word) > 1 and word.isalpha())
    bar = max(_LEAST_LEADS, _LEAST_SHARE * len(bags))
    common = sorted((word for word in leads if leads[word] >= bar), key=lambda w: (-leads[w], w))
    return tuple(common[:_WORDS])


def weigh_by_subject(document: Document, subject: tuple[str, ...]) -> Document:
    """A sentence with none of the words counts for less, and is unfit among others like it."""
    if not subject:
        return document
    names_subject = _pattern(subject).search
    named = [bool(names_subject(each.text.lower())) for each in document.sentences]
    usable = [has for has, each in zip(named, document.sentences, strict=True) if not each.flaw]
    # Such as a review of the year, in which the story has a line or two.
    elsewhere = sum(usable) < _LEAST_ON_SUBJECT * len(usable) and not any(named[:_LEAD_SENTENCES])
    flaw = "another story" if elsewhere else ""
    sentences = (
        s
        if has
        else Sentence(s.text, s.flaw or flaw, s.mentions, s.original, s.weight * _OFF_SUBJECT)
        for has, s in zip(named, document.sentences, strict=True)
    )
    return replace(document, sentences=tuple(sentences))


@functools.lru_cache(maxsize=4096)
def _pattern(subject: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, subject))})")
