"""From sketches to named stories."""

import datetime as dt
import functools
import hashlib
import math
import re
from collections import Counter
from collections.abc import Sequence

from anyascii import anyascii

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.stories.cross_lingual_merging import bridged, members_of
from chronoglot.model.stories.distinctness import is_another_story
from chronoglot.model.stories.grouping import group_by_words
from chronoglot.model.stories.naming import Namer, name_from
from chronoglot.model.stories.term_vectors import Pile
from chronoglot.schemas.stories import Sketch, Story

SMALL_PILE = 50
_SLUG = 32
# A story that was collected by a search has its strays, and a few of them may be alike.
_MORE_THAN_STRAYS, _FEWEST_TO_TELL = 0.09, 6
_NAMED = 3


class Sorting:
    """A pile in groups, the largest first. The first `stories` of them are stories."""

    def __init__(self, sketches: Sequence[Sketch], embed: Embed | None = None) -> None:
        self.pile = Pile(sketches)
        groups = group_by_words(self.pile)
        groups = bridged(self.pile, groups, embed) if embed else groups
        self.groups = sorted(members_of(self.pile, groups), key=len, reverse=True)
        self.fewest = 2 if len(sketches) < SMALL_PILE else 3
        self.stories = sum(len(each) >= self.fewest for each in self.groups)

    @functools.cached_property
    def _namer(self) -> Namer:
        return Namer(self.pile.sketches)

    def describe(self, group: int) -> Story:
        """Its name is in English if that covers it well, or else in its commonest language."""
        own = [self.pile.sketches[each] for each in sorted(self.groups[group])]
        articles = dict(Counter(each.language for each in own).most_common())
        terms = self._namer.key_terms(own)
        chosen = next(iter(terms.values()), [])
        days = [dt.date.fromordinal(each.day) for each in own if each.day]
        slug = "-".join(re.findall("[a-z0-9]+", anyascii(" ".join(chosen[:2])).lower()))
        mark = hashlib.blake2b(repr(own[0].order()).encode(), digest_size=3).hexdigest()
        return Story(
            id=f"{slug[:_SLUG].rstrip('-') or 'story'}-{mark}",
            name=name_from(chosen) or own[0].article_id,
            terms=tuple(chosen),
            first_day=min(days, default=None),
            last_day=max(days, default=None),
            articles=articles,
            names={code: name_from(found) for code, found in terms.items()},
        )


def clearly_several(sketches: Sequence[Sketch]) -> list[str]:
    """The names of the largest stories, if the pile is beyond doubt not one; or else nothing."""
    if len(sketches) < 2 * _FEWEST_TO_TELL:
        return []
    sorting = Sorting(sorted(sketches, key=Sketch.order))
    main = sorting.groups[0]
    # Where no story is large, small ones count.
    fewest = min(_FEWEST_TO_TELL, max(3, len(main) / 4))
    rivals = {
        number: len(group)
        for number, group in enumerate(sorting.groups[1:], 1)
        if len(group) >= fewest and is_another_story(sorting.pile, group, main)
    }
    others = sum(rivals.values())
    # A sample may have drawn more than its share of strays, by about a standard deviation.
    if others < _FEWEST_TO_TELL or others - math.sqrt(others) < _MORE_THAN_STRAYS * len(sketches):
        return []
    return [sorting.describe(each).name for each in (0, *rivals)[:_NAMED]]
