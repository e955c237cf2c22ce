"""TextRank keywords (Mihalcea and Tarau, 2004) from plain tokens, for any language."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from chronoglot.model.text.words import _WORD, is_unspaced, stop_words

_WINDOW = 3
_DAMPING = 0.85
_ITERATIONS = 30
_LONGEST_PHRASE = 4
_JOINER = regex.compile(r"[ \-]?")
_PARTICLES = set("的了在是和")
_DIGIT_GROUPING = {".", ","}


class _Token(NamedTuple):
    word: str
    start: int
    end: int
    capitalized: bool
    follows: bool
    """Whether it comes right after the previous content word."""
    weak: bool
    """A Chinese character that is a stop word alone, but may be part of a word."""


def plain_clues(sentences: Sequence[str], language: str, count: int) -> list[str]:
    """The `count` best keywords, names and recurring phrases, as the text spells them."""
    tokenized = [list(_content_words(sentence, language)) for sentence in sentences]
    ranks = rank_words([[token.word for token in tokens] for tokens in tokenized])
    neighbours = Counter(
        (left.word, right.word)
        for tokens in tokenized
        for left, right in itertools.pairwise(tokens)
        if right.follows
    )
    occurrences = Counter(token.word for tokens in tokenized for token in tokens)
    found: dict[tuple[str, ...], str] = {}
    uses: Counter[tuple[str, ...]] = Counter()
    for sentence, tokens in zip(sentences, tokenized, strict=True):
        for phrase in _phrases(sentence, tokens, neighbours, occurrences):
            key = tuple(token.word for token in phrase)
            found.setdefault(key, sentence[phrase[0].start : phrase[-1].end])
            uses[key] += 1

    def score(key: tuple[str, ...]) -> float:
        # A word's rank is shared among the phrases that it occurs in, by how often it does.
        shares = sum(ranks[word] * uses[key] / occurrences[word] for word in key)
        return round(float(shares / len(key) ** 0.5), 9)

    return [found[key] for key in sorted(found, key=score, reverse=True)[:count]]


def rank_words(sentences: Sequence[Sequence[str]]) -> dict[str, float]:
    """PageRank on the graph that links words within a window of each other."""
    index: dict[str, int] = {}
    links: list[tuple[int, int]] = []
    for words in sentences:
        ids = [index.setdefault(word, len(index)) for word in words]
        for distance in range(1, _WINDOW):
            links += zip(ids, ids[distance:], strict=False)
    left, right = np.array(links, dtype=np.int64).reshape(-1, 2).T
    starts, ends = np.concatenate([left, right]), np.concatenate([right, left])
    shares = _DAMPING / np.bincount(starts, minlength=len(index))[starts]
    ranks: NDArray[np.floating] = np.ones(len(index))
    for _ in range(_ITERATIONS):
        ranks = 1 - _DAMPING + np.bincount(ends, ranks[starts] * shares, minlength=len(index))
    return dict(zip(index, ranks.tolist(), strict=True))


def _content_words(sentence: str, language: str) -> Iterator[_Token]:
    skipped = stop_words(language)
    end = None
    for match in _WORD.finditer(sentence):
        text = match.group()
        word = text.lower()
        is_number = word.isdigit()
        weak = word in skipped and word not in _PARTICLES and is_unspaced(word)
        if not (is_number or weak) and (word in skipped or (len(word) == 1 and word.isascii())):
            end = None
            continue
        gap = None if end is None else sentence[end : match.start()]
        follows = gap is not None and bool(
            _JOINER.fullmatch(gap) or (is_number and _continues_number(sentence, match.start()))
        )
        end = match.end()
        yield _Token(word, match.start(), end, text[0].isupper(), follows, weak)


def _continues_number(sentence: str, start: int) -> bool:
    return start > 1 and sentence[start - 1] in _DIGIT_GROUPING and sentence[start - 2].isdigit()


def _phrases(
    sentence: str,
    tokens: list[_Token],
    neighbours: Counter[tuple[str, str]],
    occurrences: Counter[str],
) -> Iterator[list[_Token]]:
    """Joins neighbours that form a name, a number, or a pair that mostly occurs together."""

    def belong_together(left: _Token, right: _Token) -> bool:
        together = neighbours[left.word, right.word]
        rarer = min(occurrences[left.word], occurrences[right.word])
        return right.follows and (
            (left.capitalized and right.capitalized)
            or _continues_number(sentence, right.start)
            or (together > 1 and 2 * together > rarer)
        )

    runs: list[list[_Token]] = []
    for token in tokens:
        if runs and len(runs[-1]) < _LONGEST_PHRASE and belong_together(runs[-1][-1], token):
            runs[-1].append(token)
        else:
            runs.append([token])
    # One Chinese character is seldom a word, so those left alone go in twos or not at all.
    waiting = None
    for run in runs:
        if all(token.weak for token in run):
            waiting = None
        elif len(run) > 1 or not is_unspaced(run[0].word):
            waiting = None
            yield run
        elif waiting and run[0].follows:
            yield [waiting, run[0]]
            waiting = None
        else:
            waiting = run[0]
