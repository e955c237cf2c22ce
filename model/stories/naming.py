"""Naming a story with the phrases that its openings keep using, and those of others do not."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex
from icu4py.breakers import WordBreaker

from chronoglot.model.stories.keys import calendar_words, sound, spelling
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_unspaced, stop_words, terms
from chronoglot.schemas.stories import Sketch

_SAMPLE, _BACKGROUND = 80, 2000
_LONGEST, _IN_A_NAME, _TERMS = 3, 3, 8
_WORTH_OF_A_WORD, _WORTH_OF_A_NAME = 0.45, 1.3
# Of the uses that the commonest phrase has.
_A_KEY_TERM = 0.15
_BREAK = regex.compile(r"[^\p{L}\p{M}\p{N} -]| - |-[LR]RB-|--")
_LETTER = regex.compile(r"\p{L}")


class Namer:
    """Knows which phrases are common in a pile."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        self._common: dict[str, Counter[str]] = defaultdict(Counter)
        self._seen: Counter[str] = Counter()
        for each in sketches[:: 1 + len(sketches) // _BACKGROUND]:
            self._common[each.language].update({p.lower() for p, _ in _phrases(each)})
            self._seen[each.language] += 1

    def key_terms(self, sketches: Sequence[Sketch]) -> list[str]:
        """Best first. The sketches are of one story and one language."""
        language, sample = sketches[0].language, sketches[:: 1 + len(sketches) // _SAMPLE]
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        lengths: dict[str, int] = {}
        for each in sample:
            for key, (phrase, length) in {p.lower(): (p, n) for p, n in _phrases(each)}.items():
                forms[key][phrase] += 1
                lengths[key] = length
        written = {key: form.most_common(1)[0][0] for key, form in forms.items()}

        def merit(key: str) -> tuple[bool, float]:
            uses = forms[key].total()
            rarity = math.log(2 + self._seen[language] / (1 + self._common[language][key]))
            worth = 1 + _WORTH_OF_A_WORD * (lengths[key] - 1)
            return uses > 1, uses * rarity * worth * _WORTH_OF_A_NAME ** written[key][0].isupper()

        chosen: list[str] = []
        used: set[str] = set()
        usual = _A_KEY_TERM * max((each.total() for each in forms.values()), default=0)
        for key in sorted(forms, key=merit, reverse=True):
            if forms[key].total() >= usual and not (own := _stems(key, language)) & used:
                chosen.append(written[key])
                used |= own
            if len(chosen) == _TERMS:
                break
        return chosen


def name_from(key_terms: Sequence[str]) -> str:
    name = ("、" if key_terms and is_unspaced(key_terms[0]) else ", ").join(key_terms[:_IN_A_NAME])
    return name[:1].upper() + name[1:]


def _stems(phrase: str, language: str) -> set[str]:
    words = terms(phrase, language, stemmed=False)
    starts = {word if is_unspaced(word) else spelling(word)[:4] for word in words}
    return starts | {sound(word) for word in words if not is_unspaced(word)} - {""}


def _phrases(sketch: Sketch) -> Iterator[tuple[str, int]]:
    """Runs of a few words that start and end with a telling one, and their lengths."""
    skipped = (
        stop_words(sketch.language)
        | phrases(sketch.language).titles
        | calendar_words(sketch.language)
    )
    for clause in _BREAK.split(sketch.opening):
        # As part of a word, a hyphen keeps al-Assad and Port-au-Prince whole.
        breaks = WordBreaker(clause.replace("-", "_"), "und").segments()
        spans = [span for span in breaks if _LETTER.search(clause, *span)]
        telling = [b - a > 1 and clause[a:b].lower() not in skipped for a, b in spans]
        for first, (start, _) in enumerate(spans):
            for last in range(first, min(first + _LONGEST, len(spans))):
                if telling[first] and telling[last]:
                    yield clause[start : spans[last][1]], sum(telling[first : last + 1])
