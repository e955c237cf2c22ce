"""What a collection is about when no query says: the words that its leads keep using."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import regex

from chronoglot.model.events.weights import Relevance
from chronoglot.model.stories.keys import countries
from chronoglot.model.text.refusals import ANOTHER_STORY, HEADLINE
from chronoglot.model.text.words import terms
from chronoglot.schemas.articles import Document, Sentence

# As a tokenizer writes them.
_BRACKET = re.compile("-[LR]RB-")
_STEM = 4


def _opening_sentences(document: Document, count: int) -> list[Sentence]:
    return [each for each in document.sentences if each.flaw in ("", HEADLINE)][:count]


def opening(document: Document) -> str:
    return " ".join(each.text for each in _opening_sentences(document, 4))


class Subject(NamedTuple):
    words: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Those that say which story it is: its people and places, and words commoner than these."""


def find_subject(openings: Iterable[str], language: str) -> Subject:
    """Empty if the leads are too few or too varied to tell."""
    texts = [_BRACKET.sub(" ", each) for each in openings]
    bags = [set(terms(text, language, stemmed=False)) for text in texts]
    leads = Counter(word for bag in bags for word in bag if len(word) > 1 and word.isalpha())
    bar = max(3, Relevance.LEAST_SHARE * len(bags))
    common = sorted((word for word in leads if leads[word] >= bar), key=lambda w: (-leads[w], w))
    common = common[: Relevance.WORDS]
    written = Counter(word for text in texts for word in regex.findall(r"\p{L}+", text))
    # In a script with no capitals, every word passes.
    names = [word for word in common if word == word.title() or _is_name(word, written)]
    names = [name for name in names if leads[name] >= Relevance.SHARE_OF_A_NAME * leads[names[0]]]
    # A second country is the story's neighbour, unless it is named about as often, as in a war.
    places = [name for name in names if any(countries([name], language))]
    others = [each for each in places if leads[each] < Relevance.SECOND_COUNTRY * leads[places[0]]]
    common, names = ([word for word in some if word not in others] for some in (common, names))
    names = names[: Relevance.NAMES]
    stems = tuple(each[:_STEM] for each in places if each in names)
    adjectives = [word for word in common if word.startswith(stems)]
    # "Flu" tells its story better than any name does. "President" does not.
    named = sum(not bag.isdisjoint(names) for bag in bags)
    plain = [word for word in common[: Relevance.NAMES] if leads[word] > named]
    return Subject(tuple(common), tuple(dict.fromkeys([*plain, *names, *adjectives])))


def _is_name(word: str, written: Counter[str]) -> bool:
    """A short one, such as Ali, is too often someone else's."""
    return len(word) > 3 and 4 * written[word] <= written[word.title()]


def is_on_subject(document: Document) -> bool:
    """Whether it opens with the subject's name, or keeps using it."""
    uses = sum(each.names_subject for each in document.sentences)
    opens = any(each.names_subject for each in _opening_sentences(document, 2))
    return opens or uses > Relevance.THROUGHOUT * len(document.sentences)


def weigh_by_subject(document: Document, subject: Subject) -> Document:
    """A sentence with none of the words counts for less, and is unfit among others like it.

    With no subject, every sentence is on it.
    """
    has_word = _pattern(subject.words).search
    has_name = _pattern(subject.names).search
    small = [each.text.lower() for each in document.sentences]
    named = list(map(bool, map(has_word, small)))
    usable = [has for has, each in zip(named, document.sentences, strict=True) if not each.flaw]
    # Such as a review of the year, in which the story has a line or two.
    elsewhere = sum(usable) < Relevance.ANOTHER_STORY * len(usable) and not any(named[:4])
    sentences = (
        Sentence(
            each.text,
            each.flaw or ANOTHER_STORY * (elsewhere and not has),
            each.mentions,
            each.original,
            each.weight * (1 if has else Relevance.OFF_SUBJECT),
            has and bool(has_name(text)),
            each.judgement,
            each.copies,
        )
        for has, text, each in zip(named, small, document.sentences, strict=True)
    )
    return replace(document, sentences=tuple(sentences))


@functools.lru_cache(maxsize=4096)
def _pattern(subject: tuple[str, ...]) -> re.Pattern[str]:
    # The search is many times quicker when a word comes before the look at what precedes it.
    words = (f"{word}(?<![a-z]{word})" for word in map(re.escape, subject))
    return re.compile("|".join(words))
