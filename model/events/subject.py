"""What a collection is about when no query says: the words that its leads keep using."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import regex

from chronoglot.model.text.flaws import HEADLINE
from chronoglot.model.text.words import terms
from chronoglot.schemas.articles import Document, Sentence

SAMPLED_LEADS = 200
_LEAD_SENTENCES = 4
_WORDS, _NAMES = 10, 4
_SHARE_OF_A_NAME = 0.4
_LEAST_LEADS, _LEAST_SHARE = 3, 0.1
_OFF_SUBJECT = 0.4
_LEAST_ON_SUBJECT = 0.2


def opening(document: Document) -> str:
    usable = [each.text for each in document.sentences if each.flaw in ("", HEADLINE)]
    return " ".join(usable[:_LEAD_SENTENCES])


class Subject(NamedTuple):
    words: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Those of the commonest words that are people or places."""


def find_subject(openings: Iterable[str], language: str) -> Subject:
    """Empty if the leads are too few or too varied to tell."""
    texts = list(openings)
    bags = [set(terms(text, language, stemmed=False)) for text in texts]
    leads = Counter(word for bag in bags for word in bag if len(word) > 1 and word.isalpha())
    bar = max(_LEAST_LEADS, _LEAST_SHARE * len(bags))
    common = sorted((word for word in leads if leads[word] >= bar), key=lambda w: (-leads[w], w))
    written = Counter(word for text in texts for word in regex.findall(r"\p{L}+", text))
    # In a script with no capitals, every word passes.
    names = [w for w in common[:_WORDS] if w == w.title() or _is_name(w, written)]
    names = [name for name in names if leads[name] >= _SHARE_OF_A_NAME * leads[names[0]]]
    return Subject(tuple(common[:_WORDS]), tuple(names[:_NAMES]))


def _is_name(word: str, written: Counter[str]) -> bool:
    """A short one, such as Ali, is too often someone else's."""
    return len(word) > 3 and 4 * written[word] <= written[word.title()]


def opening_sentences(document: Document) -> list[Sentence]:
    return [each for each in document.sentences if each.flaw in ("", HEADLINE)][:2]


def weigh_by_subject(document: Document, subject: Subject) -> Document:
    """A sentence with none of the words counts for less, and is unfit among others like it."""
    if not subject.words:
        return document
    has_word, has_name = (_pattern(words).search for words in subject)
    named = [bool(has_word(each.text.lower())) for each in document.sentences]
    usable = [has for has, each in zip(named, document.sentences, strict=True) if not each.flaw]
    # Such as a review of the year, in which the story has a line or two.
    elsewhere = sum(usable) < _LEAST_ON_SUBJECT * len(usable) and not any(named[:_LEAD_SENTENCES])
    flaw = "another story" if elsewhere else ""
    sentences = (
        Sentence(s.text, s.flaw, s.mentions, s.original, s.weight, bool(has_name(s.text.lower())))
        if has
        else Sentence(s.text, s.flaw or flaw, s.mentions, s.original, s.weight * _OFF_SUBJECT)
        for has, s in zip(named, document.sentences, strict=True)
    )
    return replace(document, sentences=tuple(sentences))


@functools.lru_cache(maxsize=4096)
def _pattern(subject: tuple[str, ...]) -> re.Pattern[str]:
    # The search is many times quicker when a word comes before the look at what precedes it.
    words = (f"{word}(?<![a-z]{word})" for word in map(re.escape, subject))
    return re.compile("|".join(words) or "(?!)")
