"""Recognising a sentence that another article prints with small changes.

A copy differs in spacing, case, accents or punctuation, by a label or some words around it, or by
one typo. A sentence with another number or a further negation is no copy: it may be the correction.
"""

import itertools
import operator
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"(?V1)\d+(?:\.\d+)*|[{_IDEOGRAPHS}]|[[\p{{L}}\p{{M}}]--[{_IDEOGRAPHS}]]+")
_ACCENTS = regex.compile("[\u0300-\u036f]")
_THOUSANDS_MARK = regex.compile(r"(?<=\d)[.,'’ ](?=\d{3}(?!\d))")
_DECIMAL_COMMA = regex.compile(r"(?<=\d),(?=\d)")
_CONTRACTED_NOT = regex.compile(r"n['’]t\b")

# Where a dateline or a label may end: at a dash or a colon, or at a capital soon after a number.
_END_OF_LABEL = regex.compile(
    r"\s[-–—]+|[-–—]+\s|[–—|]|--|[:：](?!\d)|[)）\]】]|(?<=^.{0,20}\d.{0,20})\s(?=\p{Lu})"
)
_LONGEST_LABEL = 60
# Such as the date in "yesterday [19 October]". A count alone is never one.
_INSERTION = regex.compile(r"( ?\[(?!\d{1,3}\])[^\[\]]{1,60}\])")
_MOST_INSERTIONS = 6
_ATTRIBUTION = regex.compile(r"(?:,\s|\s[-–—(])[^,\d]{1,25}$")

# Sizes are in bytes of UTF-8, so that an ideograph counts for three letters.
_SMALLEST_TO_VARY, _SMALLEST_BEFORE_ATTRIBUTION, _A_FEW_WORDS = 15, 40, 60
_ANCHOR = 6
"""How many letters at either end lead to a line. A typo leaves one end whole."""

_Half = tuple[str, int, tuple[str, ...]]
"""Half of a line's letters, how many it has in all, and its numbers. A copy shares one."""


def before_insertions(line: str) -> set[str]:
    """The line, and all that it may have been before words were added in square brackets."""
    pieces = _INSERTION.split(line, _MOST_INSERTIONS)
    options = ((piece, "") if index % 2 else (piece,) for index, piece in enumerate(pieces))
    return set(map("".join, itertools.product(*options)))


def _words(text: str) -> list[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _DECIMAL_COMMA.sub(".", _THOUSANDS_MARK.sub("", plain))
    plain = _CONTRACTED_NOT.sub(" not", unicodedata.normalize("NFC", plain))
    return list(_WORD.findall(plain))


# An edit names no language, so these are the commonest of many languages together.
_NEGATIONS = frozenset(
    _words(
        """not no never nobody none nothing neither nor cannot false falsely untrue wrongly deny
        denies denied nicht nie niemals kein keine keinen falsch dementiert dementierte nunca jamás
        ni falso negó desmintió ne pas jamais aucun faux démenti non smentito não negou nem niet
        geen nooit ikke inte ei nu değil tidak bukan không не нет ні δεν لا لم لن ليس نه نیست לא
        नहीं 不 没 沒 未 无 無 否 안 못"""
    )
)
# Numbers in words that one letter turns into another, or that multiply the number before them.
_NUMBER_WORD = regex.compile(
    r"(?:m|b|tr)il[lh]?[io]\w*|hundreds?|thousands?|mil|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|se[st]{1,2}[ae]nta|两"
)


@dataclass(frozen=True, slots=True)
class _Wording:
    """A line, or the part of it that is left without a label or an attribution."""

    line: str
    letters: str
    numbers: tuple[str, ...]
    negations: int
    is_whole: bool


class CopyFinder:
    """An index of lines. A search compares only those that share half of their letters with it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._by_letters: dict[str, list[_Wording]] = defaultdict(list)
        self._by_half: dict[_Half, list[_Wording]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for line in dict.fromkeys(lines):
            for quoted in sorted(before_insertions(line)):
                for wording in _wordings(line, quoted):
                    self._add(wording)

    def _add(self, wording: _Wording) -> None:
        letters = wording.letters
        self._by_letters[letters].append(wording)
        if len(letters) >= _ANCHOR and _size(letters) >= _SMALLEST_TO_VARY:
            for anchor in (letters[:_ANCHOR], letters[-_ANCHOR:]):
                self._lengths[anchor].add(len(letters))
            for half in _halves(letters, len(letters), wording.numbers):
                self._by_half[half].append(wording)

    def copied_by(self, text: str) -> set[str]:
        """The lines that `text` is, or is a copy of."""
        if not self._by_letters:
            return set()
        words = _words(text)
        letters = "".join(words)
        found = {each.line for each in self._by_letters.get(letters, ())}
        for first, last, length in self._spans(words):
            within = words[first:last]
            for half in _halves("".join(within), length, _numbers(within)):
                for wording in self._by_half.get(half, ()):
                    if _is_copy(wording, text, words, first, last):
                        found.add(wording.line)
        return found

    def _spans(self, words: list[str]) -> set[tuple[int, int, int]]:
        """The runs of words that start or end as a line does, with the length of that line."""
        letters = "".join(words)
        offsets = itertools.accumulate(map(len, words), initial=0)
        word_at = {offset: index for index, offset in enumerate(offsets)}
        spans = set()
        for offset, index in word_at.items():
            for length in self._lengths.get(letters[offset : offset + _ANCHOR], ()):
                ends = word_at.keys() & range(offset + length - 1, offset + length + 2)
                spans |= {(index, word_at[end], length) for end in ends}
            for length in self._lengths.get(letters[max(0, offset - _ANCHOR) : offset], ()):
                starts = word_at.keys() & range(offset - length - 1, offset - length + 2)
                spans |= {(word_at[start], index, length) for start in starts}
        return spans


def _wordings(line: str, quoted: str) -> Iterator[_Wording]:
    whole, negations = _words(quoted), _negations(_words(line))
    parts = _without_label(quoted)
    for part in (quoted, *parts):
        shorter = _ATTRIBUTION.sub("", part)
        if shorter != part and _size(shorter) >= _SMALLEST_BEFORE_ATTRIBUTION:
            parts.append(shorter)
    for words in (whole, *map(_words, parts)):
        # What a negation was cut from says the opposite.
        if words and _negations(words) == negations:
            yield _Wording(line, "".join(words), _numbers(words), _negations(words), words is whole)


def _without_label(text: str) -> list[str]:
    ends = (found.end() for found in _END_OF_LABEL.finditer(text, endpos=_LONGEST_LABEL))
    return [text[end:] for end in ends if _size(text[end:]) >= max(_SMALLEST_TO_VARY, end // 2)]


def _is_copy(wording: _Wording, text: str, words: list[str], first: int, last: int) -> bool:
    before, within, after = words[:first], words[first:last], words[last:]
    if not _differs_by_a_typo_at_most(wording.letters, "".join(within)):
        return False
    if _negations(words) > wording.negations or _negations(within) < wording.negations:
        return False
    is_after_label = not before or any(
        _words(rest) == words[first:]
        for rest in _without_label(text)
        if not text.removesuffix(rest).rstrip()[-1].isalnum()
    )
    # Other words in place of those that were cut off may tell something else.
    if not wording.is_whole:
        return is_after_label and not after
    lengthens_a_number = (not is_after_label and _are_numbers(before[-1], within[0])) or (
        bool(after) and _are_numbers(within[-1], after[0])
    )
    room = max(_A_FEW_WORDS, _size(wording.letters))
    return not lengthens_a_number and _size("".join(before + after)) <= room


def _differs_by_a_typo_at_most(one: str, other: str) -> bool:
    """A letter is added, left out or replaced, or two are swapped."""
    same = sum(itertools.takewhile(bool, map(operator.eq, one, other)))
    one, other = one[same:], other[same:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swap or one[1:] in (other, other[1:]) or one == other[1:]


def _halves(letters: str, length: int, numbers: tuple[str, ...]) -> list[_Half]:
    """They leave out the middle, so that a swap there spoils only one."""
    half = (length - 1) // 2
    return [(letters[:half], length, numbers), (letters[-half:], length, numbers)]


def _numbers(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_are_numbers, words))


def _are_numbers(*words: str) -> bool:
    return all(word[0].isnumeric() or _NUMBER_WORD.fullmatch(word) for word in words)


def _negations(words: Iterable[str]) -> int:
    return sum(word in _NEGATIONS for word in words)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
