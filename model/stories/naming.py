"""Naming a story with the phrases that its articles open with, and then keep coming back to."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from chronoglot.model.stories.keys import sound, spelling
from chronoglot.model.stories.phrase_uses import Use, phrase_uses
from chronoglot.model.stories.sketches import SOUND, USES_IN_THE_LEAD, features
from chronoglot.model.text.words import is_unspaced, terms
from chronoglot.schemas.stories import Sketch

_SAMPLE, _BACKGROUND, _SHORTLIST = 80, 1000, 60
_WELL_COVERED = 0.05
_IN_A_NAME, _TERMS = 3, 8
_WORTH_OF_A_WORD, _WORTH_OF_A_NAME, _WORTH_OF_A_PIECE = 0.8, 1.6, 0.1
_MOST_ECHOES, _SHORT_BODY = 2, 30
# Of the merit of the best phrase.
_A_KEY_TERM = 0.02
# What fewer of the articles open with may be the subject of a few strays.
_WIDESPREAD = 0.15


@dataclass
class _Candidate:
    """A phrase, with its uses and the articles that open with it."""

    uses: list[Use] = field(default_factory=list)
    articles: set[int] = field(default_factory=set)

    @property
    def written(self) -> str:
        return Counter(use.phrase for use in self.uses).most_common(1)[0][0]

    @functools.cached_property
    def contexts(self) -> int:
        """A banner, or a piece of a longer phrase, always stands among the same words."""
        before = Counter(use.before for use in self.uses if use.before)
        after = Counter(use.after for use in self.uses if use.after)
        free = len(self.uses) + 1 - max([1, *before.values(), *after.values()])
        return min(free, len({use.clause for use in self.uses}))

    def support(self) -> float:
        """How many articles use it freely and whole."""
        whole = sum(1 if use.is_whole else _WORTH_OF_A_PIECE for use in self.uses)
        return len(self.articles) * min(self.contexts, whole) / len(self.uses)

    def is_attested(self) -> bool:
        return len(self.articles) > 1 and self.contexts > 1


class Namer:
    """Knows which phrases are common in a pile. With no pile, all are equally rare."""

    def __init__(self, pile: Sequence[Sketch] = ()) -> None:
        self._common: dict[str, Counter[str]] = defaultdict(Counter)
        self._seen: Counter[str] = Counter()
        for each in pile[:: 1 + len(pile) // _BACKGROUND]:
            uses = phrase_uses(each.opening, each.language)
            self._common[each.language].update({use.phrase.lower() for use in uses})
            self._seen[each.language] += 1

    def key_terms(self, sketches: Sequence[Sketch]) -> dict[str, list[str]]:
        """Best first, in each language that covers the story well.

        English comes first if it is among them, and then the commonest.
        """
        articles = Counter(each.language for each in sketches)
        most = max(articles.values(), default=0)
        least = max(min(2, most), _WELL_COVERED * most)
        covering = [code for code, number in articles.most_common() if number >= least]
        found = {
            code: self._key_terms_in(code, [each for each in sketches if each.language == code])
            for code in sorted(covering, key=lambda code: code != "en")
        }
        return {code: chosen for code, chosen in found.items() if chosen}

    def _key_terms_in(self, language: str, sketches: Sequence[Sketch]) -> list[str]:
        merits = self._merits(language, sketches[:: 1 + len(sketches) // _SAMPLE])
        least = _A_KEY_TERM * max(merits.values(), default=0)
        chosen: list[str] = []
        used: set[str] = set()
        for phrase in sorted(merits, key=merits.__getitem__, reverse=True):
            if merits[phrase] > least and not (own := _stems(phrase, language)) & used:
                chosen.append(phrase)
                used |= own
        return chosen[:_TERMS]

    def _merits(self, language: str, sample: Sequence[Sketch]) -> dict[str, float]:
        candidates: dict[str, _Candidate] = defaultdict(_Candidate)
        for number, sketch in enumerate(sample):
            for use in phrase_uses(sketch.opening, language):
                candidate = candidates[use.phrase.lower()]
                candidate.uses.append(use)
                candidate.articles.add(number)
        bodies = list(map(_Body, sample))
        merits: dict[str, float] = {}
        for each in _shortlist(list(candidates.values())):
            phrase = each.written
            echo = _echo(phrase, language, [bodies[number] for number in each.articles])
            worth = 1 + _WORTH_OF_A_WORD * (_length(each.uses[0]) - 1)
            worth *= _WORTH_OF_A_NAME if phrase[0].isupper() else 1
            worth *= min(1, len(each.articles) / len(sample) / _WIDESPREAD)
            merits[phrase] = each.support() * echo * worth * self._rarity(phrase, language)
        return merits

    def _rarity(self, phrase: str, language: str) -> float:
        return math.log(2 + self._seen[language] / (1 + self._common[language][phrase.lower()]))


def name_from(key_terms: Sequence[str]) -> str:
    name = ("、" if any(map(is_unspaced, key_terms)) else ", ").join(key_terms[:_IN_A_NAME])
    return name[:1].upper() + name[1:]


def terms_of(name: str) -> list[str]:
    return name.replace("、", ", ").split(", ")


def _shortlist(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Of a few articles that share no phrase, or only a banner, their names are all we trust."""
    attested = [each for each in candidates if each.is_attested()]
    names = (each for each in candidates if any(use.is_name for use in each.uses))
    return sorted(attested or names, key=_Candidate.support, reverse=True)[:_SHORTLIST]


class _Body:
    """What follows an article's opening."""

    def __init__(self, sketch: Sketch) -> None:
        hashes = np.frombuffer(sketch.features, np.uint32).tolist()
        counts = Counter(dict(zip(hashes, sketch.counts, strict=True)))
        for sentence in sketch.opening.splitlines():
            counts.subtract(features(sentence, sketch.language) * USES_IN_THE_LEAD)
        self._counts = +counts
        # The shorter it is, the less it says by leaving a word out.
        self._doubt = _SHORT_BODY / (_SHORT_BODY + self._counts.total())

    def echo(self, word: int) -> float:
        return self._doubt + min(1, self._counts[word] / _MOST_ECHOES)


def _echo(phrase: str, language: str, bodies: Sequence[_Body]) -> float:
    """How much the articles go on to use its words. None returns to its byline or its banner."""
    words = [each for each in features(phrase, language) if each & 3 != SOUND]
    echoes = [body.echo(word) for body in bodies for word in words]
    return sum(echoes) / max(1, len(echoes))


def _length(use: Use) -> float:
    """In words, of which a Chinese one has about two characters."""
    return len(use.phrase) / 2 if is_unspaced(use.phrase) else use.words


def _stems(phrase: str, language: str) -> set[str]:
    words = terms(phrase, language, stemmed=False)
    starts = {word if is_unspaced(word) else spelling(word)[:4] for word in words}
    return starts | {sound(word) for word in words if not is_unspaced(word)} - {""}
