"""Names in a line that its sources do not spell, or have less often."""

import itertools
from collections import Counter
from collections.abc import Sequence

import regex
from anyascii import anyascii

from chronoglot.model.faithfulness.calendar import find_calendar_words
from chronoglot.model.stories.keys import sound
from chronoglot.schemas.summaries import Passage

_CAPITALIZED = regex.compile(r"(?<!\w)\p{Lu}\p{Ll}+")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\p{Pi}\"„])[\W\d]*\Z")
_LETTERS = regex.compile(r"\p{L}+")
_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"[a-z]+")
_LONGEST_CHINESE_NAME = 4


def new_names(line: Passage, sources: Sequence[Passage]) -> list[tuple[int, int]]:
    """Their places. Some are sound, as London is for Londres, so the model has the last word."""
    if line.language == "de":  # Every noun has a capital.
        return []
    known = set().union(*(_spellings(each.text) for each in sources))
    days = {each.span[0] for each in find_calendar_words(*line)}
    return [
        found.span()
        for found in _CAPITALIZED.finditer(line.text)
        if anyascii(found[0]).lower() not in known and found.start() not in days
        if not _SENTENCE_START.search(line.text[: found.start()])
    ]


def supplied_names(line: Passage, source: Passage) -> list[str]:
    """Those that a translation has more often than its source: it has said who "he" is."""
    if line.language == "de" or _HAN.search(source.text):
        return []
    words = list(_CAPITALIZED.finditer(line.text))
    said = Counter(sound(each[0]) for each in words)
    held = Counter(map(sound, _LETTERS.findall(source.text)))
    named = set(map(sound, _CAPITALIZED.findall(source.text))) - {""}
    surplus = {each for each in named if said[each] > held[each]}
    return list(dict.fromkeys(each[0] for each in words if sound(each[0]) in surplus))


def _spellings(text: str) -> set[str]:
    """Its words in Latin letters. In Chinese, any few characters in a row may be a name."""
    spellings = set(_WORD.findall(anyascii(text).lower()))
    syllables = [anyascii(each).lower() for each in _HAN.findall(text)]
    for start, length in itertools.product(range(len(syllables)), range(_LONGEST_CHINESE_NAME)):
        spellings.add("".join(syllables[start : start + length + 1]))
    return spellings
