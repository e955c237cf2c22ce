"""The people, places and events that a timeline's lines speak of."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from chronoglot.model.languages import language_data
from chronoglot.model.stories.keys import sound, spelling
from chronoglot.model.stories.phrase_uses import Use, phrase_uses
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_unspaced, runs, stop_words, terms
from chronoglot.schemas.timelines import Entry, TimelineSentence

_INSERTION = regex.compile(r"\[[^\]]*\]")
_WORTH_OF_A_RUNNER_UP, _WORTH_OF_A_WARNED_LINE, _WORTH_OF_A_KEY_DAY = 0.5, 0.5, 2.5
_WORTH_OF_A_WORD, _WORTH_OF_ONE_LINE, _SHARE_OF_A_FULL_NAME = 0.6, 0.3, 0.2
_LEAST_SHARE_OF_USES, _LONGEST_UNSPACED = 0.3, 5
_WORTH_OF_ANOTHER_NOUN = 0.06
_PLURALS = {"de": ("e", "en", "s")}
_UNSPACED = ("ja", "zh")
_NAME, _EVENT, _NOUN, _ROLE, _OPENER = "name", "event", "noun", "role", "opener"


@dataclass
class _Phrase:
    forms: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    lines: dict[int, list[float]] = field(default_factory=dict)
    """By the place of each entry that has it, how much its lines there count."""

    @property
    def written(self) -> str:
        return self.forms.most_common(1)[0][0]

    @property
    def kind(self) -> str:
        """A role, such as "president" before a name, is neither a name nor an event."""
        if self.kinds[_EVENT]:
            return _EVENT
        telling = self.kinds.total() - self.kinds[_OPENER]
        kind = max((_NAME, _NOUN), key=self.kinds.__getitem__)
        is_usual = self.kinds[kind] > _LEAST_SHARE_OF_USES * telling
        if kind == _NAME and any(each.islower() for each in self.forms):
            return ""
        return kind if is_usual and not self.kinds[_ROLE] else ""


class KeyTerms:
    def __init__(self, entries: Sequence[Entry], language: str) -> None:
        self._entries, self._language = entries, language
        found: dict[str, _Phrase] = defaultdict(_Phrase)
        for place, entry in enumerate(entries):
            for line, worth in lines_in(entry, language):
                for written, kind in _uses(line.text, line.original, language):
                    phrase = found[written.lower()]
                    phrase.forms[written] += kind != _OPENER
                    phrase.kinds[kind] += 1
                    phrase.lines.setdefault(place, []).append(worth)
        self._names, events, nouns = (
            [found[key] for key in sorted(found) if found[key].kind == kind]
            for kind in (_NAME, _EVENT, _NOUN)
        )
        self._nouns = events + nouns
        self._chances = [1.0] * len(events) + [_WORTH_OF_ANOTHER_NOUN] * len(nouns)

    def names(self, places: Collection[int], fewest_days: int = 1) -> list[str]:
        """Of the entries at these places, best first."""
        some = [e for e in self._names if sum(n in places for n in e.lines) >= fewest_days]
        ranked = self._ranked(some, [1.0] * len(some), places)
        return [self._in_full(each).written for each in ranked]

    def events(self, places: Collection[int]) -> list[str]:
        return [each.written for each in self._ranked(self._nouns, self._chances, places)]

    def distinct(
        self, candidates: Iterable[str], most: int, taken: Iterable[str] = ()
    ) -> list[str]:
        """The first that share no word with one before them, nor with those that are `taken`."""
        chosen, used = list[str](), {key for each in taken for key in _keys(each, self._language)}
        for phrase in candidates:
            if len(chosen) < most and used.isdisjoint(own := _keys(phrase, self._language)):
                chosen.append(phrase)
                used |= own
        return chosen

    def _ranked(
        self, some: Sequence[_Phrase], chances: Sequence[float], places: Collection[int]
    ) -> list[_Phrase]:
        merits = [self._merit(each, places) * x for each, x in zip(some, chances, strict=True)]
        order = sorted(range(len(some)), key=lambda n: -round(merits[n], 6))
        return [some[n] for n in order if merits[n]]

    def _merit(self, phrase: _Phrase, places: Collection[int]) -> float:
        """What the other entries speak of as much counts for little."""
        own = [place for place in phrase.lines if place in places]
        share = self._attention(phrase, own) / len(places)
        if others := len(self._entries) - len(places):
            elsewhere = self._attention(phrase, phrase.lines.keys() - own)
            share *= math.sqrt(math.log1p(share * others / (1 + elsewhere)))
        if sum(len(phrase.lines[place]) for place in own) == 1:
            share *= _WORTH_OF_ONE_LINE
        written = phrase.written
        words = len(written) / 2 if is_unspaced(written) else len(written.split())
        return share * (1 + _WORTH_OF_A_WORD * (min(words, 3) - 1))

    def _attention(self, phrase: _Phrase, places: Iterable[int]) -> float:
        return math.fsum(
            math.sqrt(sum(phrase.lines[n])) * (_WORTH_OF_A_KEY_DAY if self._entries[n].major else 1)
            for n in places
        )

    def _in_full(self, name: _Phrase) -> _Phrase:
        """A surname with the first name that it often has."""
        longer = (each for each in self._names if each.written.split()[1:] == [name.written])
        least = max(2, _SHARE_OF_A_FULL_NAME * len(name.lines))
        usual = (each for each in longer if len(each.lines) >= least)
        return max(usual, key=lambda each: len(each.lines), default=name)


def lines_in(entry: Entry, language: str) -> Iterator[tuple[TimelineSentence, float]]:
    """Those that are in the reader's language, each with how much it counts."""
    for lines, worth in ((entry.sentences, 1.0), (entry.more, _WORTH_OF_A_RUNNER_UP)):
        for line in lines:
            if line.language == language or line.text != line.original:
                yield line, worth * (_WORTH_OF_A_WARNED_LINE if line.warning else 1)


@functools.lru_cache(maxsize=8192)
def _uses(text: str, original: str, language: str) -> tuple[tuple[str, str], ...]:
    # A translator gives capitals to nationalities, and now and then to a verb.
    named = {key for word in runs(original) if not word[0].islower() for key in _keys(word, "")}
    uses = phrase_uses(_INSERTION.sub(",", text), language)
    return tuple(dict.fromkeys((use.phrase, _kind(use, language, named)) for use in uses))


def _kind(use: Use, language: str, named: Collection[str]) -> str:
    """With no grammar at hand, a noun is what stands between slight words."""
    before, _, after = use.clause.partition(use.phrase)
    if is_unspaced(use.phrase):
        parts = [each.phrase for each in phrase_uses(use.phrase, language) if each.words == 1]
        is_whole = "".join(parts) == use.phrase and len(use.phrase) <= _LONGEST_UNSPACED
        return (_EVENT if parts[-1:] and parts[-1] in _events(language) else _NOUN) * is_whole
    last, following = "".join(runs(before)[-1:]), "".join(runs(after)[:1])
    words, slight = use.phrase.split(), stop_words(language) | phrases(language).titles
    is_capital = [word[:1].isupper() and word.lower() not in slight for word in (last, following)]
    if len(words) == 1 and _is_event(use.phrase, language) and not any(is_capital):
        # A German noun has a capital. Elsewhere, that makes it part of a name.
        return _EVENT * (words[0].islower() or not last or language == "de")
    if words[0][0].isupper() and words[-1][0].isupper():
        if language in _UNSPACED:
            return ""
        if not last and (len(words) == 1 or len(words) > use.words):
            return _OPENER * (not is_capital[1])
        is_own = all(any(key in named for key in _keys(words[n], "")) for n in (0, -1))
        is_whole = not is_capital[1] and (len(words) == 1 or not is_capital[0])
        return _NAME * (is_own and is_whole and len(words) <= use.words + 1)
    if is_capital[1] and last.lower() in phrases(language).articles:
        return _ROLE
    is_closed = not following or following.lower() in slight
    is_plain = len(words) == use.words <= 2 and use.phrase == use.phrase.lower()
    kind = _EVENT if any(_is_event(word, language) for word in words) else _NOUN
    return kind * (is_plain and is_closed and _opens_a_noun(last.lower(), language))


def _is_event(word: str, language: str) -> bool:
    """A listed noun, or its plural."""
    small, listed = word.lower(), _events(language)
    return small in listed or any(
        small.removesuffix(ending) in listed for ending in _PLURALS.get(language, ("s", "es"))
    )


@functools.cache
def _events(language: str) -> frozenset[str]:
    listed = language_data(language).get("brief", {}).get("events", "")
    return frozenset(map(str.strip, listed.split(",")))


def _opens_a_noun(word: str, language: str) -> bool:
    """An article, or the "s" of "Jackson's". In a language with none, any slight word."""
    if articles := phrases(language).articles:
        return word in articles or word == "s"
    return not word or word in stop_words(language)


def _keys(phrase: str, language: str) -> set[str]:
    """Translators spell one name in several ways."""
    words = terms(phrase, language, stemmed=False) or [phrase]
    if any(map(is_unspaced, words)):
        return set(words)
    return {key for word in words for key in (spelling(word)[:4], sound(word)) if key}
