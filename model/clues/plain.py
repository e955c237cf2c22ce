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
_JOINER = regex.compile(r"[ \-·]?")
# Nouns and names, verbs, abbreviations, set phrases, attributes and Latin words.
_CONTENT_TAGS = ("n", "v", "j", "l", "b", "eng")
_DIGIT_GROUPING = {".", ","}


class _Word(NamedTuple):
    start: int
    text: str
    is_slight: bool
    weak: bool


class _Token(NamedTuple):
    word: str
    start: int
    end: int
    capitalized: bool
    follows: bool
    """Whether it comes right after the previous content word."""
    weak: bool
    """A character that says nothing alone, but may be part of a word."""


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
    end = None
    for start, text, is_slight, weak in (_chinese if language == "zh" else _words)(
        sentence, language
    ):
        if is_slight:
            end = None
            continue
        gap = None if end is None else sentence[end:start]
        follows = gap is not None and bool(
            _JOINER.fullmatch(gap) or (text.isdigit() and _continues_number(sentence, start))
        )
        end = start + len(text)
        yield _Token(text.lower(), start, end, text[0].isupper(), follows, weak)


def _words(sentence: str, language: str) -> Iterator[_Word]:
    skipped = stop_words(language)
    for match in _WORD.finditer(sentence):
        word = match[0].lower()
        weak = word in skipped and is_unspaced(word)
        is_slight = word in skipped or (len(word) == 1 and word.isascii())
        yield _Word(match.start(), match[0], is_slight and not (weak or word.isdigit()), weak)


def _chinese(sentence: str, language: str) -> Iterator[_Word]:
    """By jieba's dictionary and parts of speech. A lone character may end a name that it lacks."""
    import rjieba

    start, skipped = 0, stop_words(language)
    for word, tag in rjieba.tag(sentence):
        is_content = tag.startswith(_CONTENT_TAGS) and word not in skipped and word.isalnum()
        if word != "·":
            yield _Word(start, word, not is_content, len(word) == 1)
        start += len(word)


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
            or sentence[left.end : right.start] == "·"
            or (together > 1 and 2 * together > rarer)
        )

    runs: list[list[_Token]] = []
    for token in tokens:
        if runs and len(runs[-1]) < _LONGEST_PHRASE and belong_together(runs[-1][-1], token):
            runs[-1].append(token)
        else:
            runs.append([token])
    # One Japanese character is seldom a word, so those left alone go in twos or not at all.
    waiting = None
    for run in runs:
        if all(token.weak for token in run):
            waiting = None
        elif len(run) > 1 or len(run[0].word) > 1 or not is_unspaced(run[0].word):
            waiting = None
            yield run
        elif waiting and run[0].follows:
            yield [waiting, run[0]]
            waiting = None
        else:
            waiting = run[0]
