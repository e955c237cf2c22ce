"""Which of a pile's stories a query asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.stories.cross_lingual_merging import meanings
from chronoglot.model.stories.neighbours import membership
from chronoglot.model.stories.queries import Word, is_a_name, query_words
from chronoglot.model.stories.sorting import SMALL_PILE, Sorting
from chronoglot.model.stories.term_vectors import Pile

Floats = NDArray[np.float64]

# A story has a word if this share of its articles do.
_USUAL, _THROUGHOUT = 0.4, 0.6
# Cosines between a few words and a story's openings.
_UNRELATED, _RELATED, _UNMISTAKABLE = 0.25, 0.4, 0.6
_NEARLY_AS_GOOD = 0.8
_NEAREST, _MOST_ASKED = 3, 300


@dataclass(frozen=True)
class Match:
    members: frozenset[int] = frozenset()
    """The articles of the story that was asked for."""
    guests: frozenset[int] = frozenset()
    """Articles of other stories that dwell on its names."""
    nearest: tuple[str, ...] = ()
    """The names of the closest stories, if there are no articles."""


def match_queries(sorting: Sorting, queries: Sequence[str], embed: Embed) -> list[Match]:
    vectors = meanings(sorting.pile, sorting.groups, embed)
    return [_match(sorting, query, vectors, embed) for query in queries]


def _match(sorting: Sorting, query: str, vectors: Floats, embed: Embed) -> Match:
    pile, words = sorting.pile, query_words(query)
    asked = np.frombuffer(embed([query])[0], "<f4")
    cosines, groups = (vectors @ asked).round(3), np.zeros(len(pile.sketches), np.int64)
    for number, members in enumerate(sorting.groups):
        groups[members] = number
    uses = np.array([_uses(pile, word.forms) for word in words]).reshape(-1, len(groups))
    is_name = np.array([is_a_name(w, lambda forms: _uses(pile, forms).sum()) for w in words], bool)
    # A name counts where it is in the lead or comes twice, and not in passing.
    has = (uses > is_name[:, None]).astype(float)
    shares = (membership(groups) @ has.T).T / np.bincount(groups)
    merit = _merit(words, is_name, np.minimum(1, shares / _USUAL), cosines)
    best = merit[: sorting.stories].max(initial=0)
    members = ((merit > 0) & (merit >= _NEARLY_AS_GOOD * best))[groups]
    if is_name.any():
        # Where only a part of a story has the names, that part is what was asked for.
        is_named = shares[is_name].max(axis=0) >= _THROUGHOUT
        members &= is_named[groups] | uses[is_name].any(axis=0) | (cosines >= _UNMISTAKABLE)[groups]
    if not best:
        # It may be a strand of a story, so the likeliest articles are asked one by one.
        likely = np.lexsort((-cosines[groups], -has.sum(axis=0)))[:_MOST_ASKED]
        own = (meanings(pile, list(likely[:, None]), embed) @ asked).round(3)
        members[likely] |= _merit(words, is_name, has[:, likely], own) > 0
    if members.sum() < (sorting.fewest if len(groups) >= SMALL_PILE else 1):
        nearest = np.argsort(-cosines[: sorting.stories or None], kind="stable")[:_NEAREST]
        return Match(nearest=tuple(sorting.describe(int(each)).name for each in nearest))
    telling = has[is_name] if best and is_name.any() else has.all(axis=0, keepdims=True)
    guests = telling.any(axis=0) & ~members
    own_story, others = (frozenset(np.flatnonzero(each).tolist()) for each in (members, guests))
    return Match(own_story, others)


def _merit(
    words: Sequence[Word], is_name: NDArray[np.bool_], cover: Floats, cosines: Floats
) -> Floats:
    """0 for a group that the query is not about. `cover` has a row for each word."""
    meaning = np.clip((cosines - _UNRELATED) / (_UNMISTAKABLE - _UNRELATED), 0, 1)
    by_terms = cover[~is_name].mean(axis=0) if not is_name.all() else np.zeros(len(cosines))
    on_subject = (cosines >= _RELATED) | (by_terms > 0.5)
    if not is_name.any():
        return np.asarray(on_subject * np.maximum(meaning, by_terms))
    by_names = cover[is_name].mean(axis=0)
    named = (by_names >= 0.5) & (on_subject | is_name.all() | (cover[is_name].sum(axis=0) > 1.5))
    # Other names may be spelt in ways that we cannot match, but a country's is always known.
    is_country = np.array([word.is_country for word in words])
    meant = (cosines >= _UNMISTAKABLE) & (cover[is_country] >= 0.5).all(axis=0)
    return np.asarray(
        (named | meant) * (np.maximum(by_names, meant / 2) + np.maximum(meaning, by_terms))
    )


def _uses(pile: Pile, forms: frozenset[int]) -> Floats:
    columns = np.flatnonzero(np.isin(pile.features, list(forms)))
    return np.asarray(pile.counts[:, columns].toarray().max(axis=1, initial=0))
