"""What a question in any language asks for, told by the vectors of its words."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from chronoglot.model.answers.index import Concept, Index, time_terms
from chronoglot.model.answers.passages import Passage, term_of, words_in
from chronoglot.model.embedding import Embedder
from chronoglot.model.faithfulness.calendar import find_calendar_words
from chronoglot.model.text.language import detect_language
from chronoglot.model.text.words import is_unspaced, stop_words

Kind = Literal["amount", "day", "other"]

_OPEN = ("how", "what", "which", "wie", "quel")
"""What follows may make another question of these."""
_WORDS: dict[str, Kind] = {
    **dict.fromkeys(
        ["cuántos", "cuánto", "quanti", "quanto", "combien", "сколько", "多少"], "amount"
    ),
    "when": "day",
    **dict.fromkeys([*_OPEN, "who", "whom", "where", "why"], "other"),
}
_PAIRS: dict[str, Kind] = {
    **dict.fromkeys(["how many", "how much", "how old", "how long", "wie viel"], "amount"),
    **dict.fromkeys(["what number", "what percentage", "what share", "death toll"], "amount"),
    **dict.fromkeys(["what day", "what date", "which day", "which date"], "day"),
}
_SAME_WORD = 0.85
_WORTH_OF_A_STOP_WORD, _HEADLINE_WORDS = 0.5, 3
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Word:
    span: tuple[int, int]
    concept: Concept
    weight: float
    is_name: bool = False

    def in_passage(self, passage: Passage, nearby: float) -> float:
        """The weight of its best term there. One in the surroundings counts by `nearby`."""
        own, near = (
            max((self.concept.get(term, 0) for term in terms), default=0)
            for terms in ((*passage.own, *time_terms(passage)), passage.near)
        )
        return max(own, nearby * near)


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    kind: Kind
    words: tuple[Word, ...]
    times: frozenset[str]
    """The years and months that it names, as terms."""


def read_question(text: str, index: Index, embedder: Embedder) -> Question:
    language, written = detect_language(text) or "en", words_in(text)
    kind, asks = _kind(written, embedder)
    readings = (each.readings[0] for each in find_calendar_words(text, language))
    months = {each.replace(" ", ":") for each in readings if each.startswith("month")}
    left = [word for place, word in enumerate(written) if place not in asks]
    names = _names(written, language)
    senses = _senses([word for word in left if word not in names], language)
    phrases = [*left, *itertools.chain(*senses.values())]
    known = dict(zip(phrases, embedder.embed(phrases), strict=True)) if phrases else {}
    words, times = list[Word](), set(months)
    for word in left:
        if not term_of(word, language):
            continue
        vectors, is_name = [known[each] for each in (word, *senses[word])], word in names
        concept = index.lexicon.matches(word, vectors, not word.islower())
        if time := _time(word, language, months):
            concept, is_name = concept | {time: 1.0}, False
            times.add(time)
        is_slight = word.lower() in stop_words(language) and not is_name
        weight = index.rarity(concept) * (_WORTH_OF_A_STOP_WORD if is_slight else 1)
        start = text.find(word, words[-1].span[1] if words else 0)
        words.append(Word((start, start + len(word)), concept, weight, is_name))
    return Question(text, language, kind, tuple(words), frozenset(times))


def _names(words: Sequence[str], language: str) -> set[str]:
    """Capitals tell nothing where every noun has one, or every word."""
    is_headline = len(words) > _HEADLINE_WORDS and not any(word[0].islower() for word in words)
    has_capital = {word for word in words[1:] if word[0].isupper()}
    return set() if is_headline or language == "de" else has_capital


def _senses(words: Sequence[str], language: str) -> dict[str, list[str]]:
    """Alone, "die" may be German, and "stepping" is a walk. The word beside it tells."""
    senses: dict[str, list[str]] = defaultdict(list)
    for pair in itertools.pairwise(words):
        for own, other in (pair, pair[::-1]):
            if other.lower() in stop_words(language) and own.lower() not in stop_words(language):
                senses[own].append(_joined(pair))
    return senses


def _joined(words: Sequence[str]) -> str:
    return ("" if all(map(is_unspaced, words)) else " ").join(words)


def _kind(words: Sequence[str], embedder: Embedder) -> tuple[Kind, set[int]]:
    """By its first asking words, since a later "when" may only join a clause. Also their places."""
    pairs = list(map(_joined, itertools.pairwise(words)))
    singles, meant = _meant(words, _WORDS, embedder), _meant(pairs, _PAIRS, embedder)
    first = next((place for place, each in enumerate(singles) if each), None)
    pair = next((place for place, each in enumerate(meant) if each), None)
    if pair is not None and (first is None or pair < first or singles[first] in _OPEN):
        asks = {pair, pair + 1} if first == pair else set() if first is None else {first}
        return _PAIRS[meant[pair]], asks
    return ("other", set()) if first is None else (_WORDS[singles[first]], {first})


def _meant(phrases: Sequence[str], known: Collection[str], embedder: Embedder) -> list[str]:
    """For each, the known one that means the same, or nothing."""
    listed, vectors = list(known), embedder.embed([*known, *map(str.lower, phrases)])
    cosines = vectors[len(listed) :] @ vectors[: len(listed)].T
    return [listed[int(each.argmax())] * bool(each.max() >= _SAME_WORD) for each in cosines]


def _time(word: str, language: str, months: set[str]) -> str:
    if _YEAR.fullmatch(word):
        return f"year:{word}"
    own = {each.readings[0].replace(" ", ":") for each in find_calendar_words(word, language)}
    return min(own & months, default="")
