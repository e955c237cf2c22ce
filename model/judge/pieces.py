"""What the judge reads: a sentence's word pieces, their shapes and their places."""

import functools
import re
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OPENS, CLOSES = "⟦", "⟧"
"""They stand around the day that a sentence names."""
WORD_START = "▁"
TRAITS = 8
"""How many numbers a piece gets beside its vector: four for its shape, four for its place."""

_LONGEST_PIECE, _LONGEST_TEXT = 16, 1200
_MARKS = re.escape(r"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~«»¿¡“”„‘’–—…，。：；！？（）「」、،؟।""")
_WORD = re.compile(rf"[^\s{_MARKS}{OPENS}{CLOSES}]+|\S")
_DIGIT = re.compile(r"\d")
# A tokenizer's quotes and brackets, and a typesetter's, are read as plain ones.
_SAME_MARK = re.compile("``|''|[“”„«»「」]|(-LRB-|（)|(-RRB-|）)")
_CAPITAL, _CAPITALS, _OPENS, _CLOSES = 1, 2, 4, 8
_SHAPES = 16
_STRENGTH = 64


class Reading(NamedTuple):
    """The pieces of several sentences in a row, with an empty piece before each and at the end."""

    ids: NDArray[np.int32]
    traits: NDArray[np.float32]
    starts: NDArray[np.int64]


class Pieces:
    """The longest piece that fits is taken. Piece 0 is the empty one."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._ids = {piece: number for number, piece in enumerate(vocabulary)}
        self._of_word = functools.lru_cache(maxsize=200_000)(self._split)

    def read(self, texts: Sequence[str]) -> Reading:
        empty = bytes(4)
        rows = [empty + b"".join(map(self._of_word, _words(text))) for text in texts]
        codes = np.frombuffer(b"".join([*rows, empty]), np.int32)
        lengths = np.array([len(row) // 4 for row in rows])
        starts = np.cumsum(lengths) - lengths
        place = np.arange(len(codes) - 1) - np.repeat(starts, lengths)
        left = np.repeat(lengths, lengths) - place
        traits = np.zeros((len(codes), TRAITS), np.float32)
        traits[:-1, :4] = _SHAPE_TRAITS[codes[:-1] % _SHAPES]
        traits[:-1, 4:7] = _PLACE_TRAITS[np.minimum(place, len(_PLACE_TRAITS) - 1)]
        traits[:-1, 7] = _PLACE_TRAITS[np.minimum(left, len(_PLACE_TRAITS) - 1), 1] * (place > 0)
        return Reading(codes // _SHAPES, traits, starts)

    def _split(self, word: str) -> bytes:
        if word in (OPENS, CLOSES):
            return array("i", [_OPENS if word == OPENS else _CLOSES]).tobytes()
        shape = _CAPITAL * word[0].isupper() + _CAPITALS * (len(word) > 1 and word.isupper())
        rest, codes = WORD_START * word[0].isalnum() + plain(word), array("i")
        while rest:
            ends = range(min(len(rest), _LONGEST_PIECE), 0, -1)
            end = next((n for n in ends if rest[:n] in self._ids), 1)
            if number := self._ids.get(rest[:end]):
                codes.append(number * _SHAPES + shape * (not codes))
            rest = rest[end:]
        return codes.tobytes()


def plain(word: str) -> str:
    return _DIGIT.sub("0", word.lower())


def with_day_marked(text: str, start: int, end: int) -> str:
    """Of the day's own words only the digits stay, so that it looks the same in every language."""
    digits = " ".join(re.findall(r"\d+", text[start:end]))
    return f"{text[:start]}{OPENS}{digits}{CLOSES}{text[end:]}"


def _words(text: str) -> list[str]:
    same = _SAME_MARK.sub(lambda mark: '"()'[mark.lastindex or 0], text[:_LONGEST_TEXT])
    return _WORD.findall(same)


_SHAPE_TRAITS = _STRENGTH * (np.arange(_SHAPES)[:, None] >> np.arange(4) & 1)
_PLACE_TRAITS = np.round(_STRENGTH * np.exp(-np.arange(-1, 99)[:, None] / [0.7, 4, 20]))
_PLACE_TRAITS[0] = 0
