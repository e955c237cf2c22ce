"""The sentences that may be answers, each with its day and the words that it is found by."""

import datetime as dt
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from icu4py.breakers import WordBreaker

from chronoglot.model.events.excerpts import as_judged, excerpts_of
from chronoglot.model.events.repeats import without_repeats
from chronoglot.model.events.sentence_days import news_day_of, places
from chronoglot.model.judge.network import judge_words, verdicts
from chronoglot.model.text.refusals import HEADLINE
from chronoglot.model.text.words import is_unspaced, runs, stemmer, stop_words
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.candidates import Candidate

_SENTENCES_BEFORE, _OPENING = 3, 2
_LIKELY_OF_ONE, _LIKELY_OF_SEVERAL = 0.15, 0.5
_LONGEST_STOP_WORD, _LONGEST_WORD = 3, 40


@dataclass(frozen=True, slots=True)
class Passage:
    sentence: Candidate
    day: dt.date
    is_dated: bool
    """Whether its article gives it that day. If not, it is the day of the article's news."""
    dates: list[tuple[int, int]]
    """Where its text names days."""
    before: str
    """The sentence that it follows."""
    own: list[str]
    """Its terms."""
    near: list[str]
    """Those of its neighbours, and of its article's opening."""


def passages_of(documents: Sequence[Document]) -> Iterator[Passage]:
    """Of a sentence that came out several times, the earliest. `documents` are tagged."""
    ordered = sorted(documents, key=lambda each: (each.published, each.id, each.digest))
    originals = without_repeats(excerpts_of(ordered))
    seen: set[str] = set()
    for document, original in zip(without_repeats(ordered), originals, strict=True):
        for each in _passages(replace(document, origin=original.origin)):
            if each.sentence.text not in seen:
                seen.add(each.sentence.text)
                yield each


def _passages(document: Document) -> Iterator[Passage]:
    if not (published := document.published):
        return
    sentences, news_day = document.sentences, news_day_of(document, published)
    listed = {each.number: each.days for each in places(document, published) if each.listed}
    usable = [n for n, each in enumerate(sentences) if each.flaw in ("", HEADLINE)]
    terms = [terms_in(sentences[n].text, document.language) for n in usable]
    opening = {term for own in terms[:_OPENING] for term in own}
    judgements = judge_words([as_judged(sentences[n]) for n in usable])
    for place, number in enumerate(usable):
        if (sentence := sentences[number]).text.endswith(("?", "？", "؟")):
            continue
        judgement = judgements[place]
        days = [*_own_day(sentence, published, judgement), *listed.get(number, ())]
        near = opening.union(*terms[max(0, place - _SENTENCES_BEFORE) : place + 2])
        yield Passage(
            replace(Candidate.of(document, number, place), judgement=judgement),
            days[0] if days else news_day,
            bool(days),
            [(each.start, each.end) for each in sentence.mentions],
            sentences[usable[place - 1]].text if place else "",
            terms[place],
            sorted(near),
        )


def _own_day(sentence: Sentence, published: dt.date, judgement: bytes) -> list[dt.date]:
    """The first that it names, unless the judge doubts that this is when its event happened."""
    least = _LIKELY_OF_SEVERAL if len(sentence.days) > 1 else _LIKELY_OF_ONE
    first = (each.day for each in sentence.mentions[:1] if each.kind != "range")
    return [day for day in first if day <= published and verdicts(judgement).timely >= least]


def terms_in(text: str, language: str) -> list[str]:
    return list(filter(None, (term_of(word, language) for word in words_in(text))))


def words_in(text: str) -> list[str]:
    """As they are written. A dictionary parts Chinese and Japanese."""
    return [
        w for run in runs(text) for w in (WordBreaker(run, "und") if is_unspaced(run) else [run])
    ]


@functools.lru_cache(maxsize=200_000)
def term_of(word: str, language: str) -> str:
    """Empty for a short stop word. The lists' longer ones include "state", "fire" and "home"."""
    small = word.lower()
    is_slight = small in stop_words(language) and len(word) <= _LONGEST_STOP_WORD
    if (is_slight and not (word.isupper() and len(word) > 1)) or len(word) > _LONGEST_WORD:
        return ""
    return f"{language}:{stemmer(language)(small)}"
