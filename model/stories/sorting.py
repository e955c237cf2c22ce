"""From sketches to named stories."""

import datetime as dt
import functools
import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from anyascii import anyascii

from chronoglot.model.embedding.vectors import Embed
from chronoglot.model.stories.cross_lingual_merging import bridged, members_of
from chronoglot.model.stories.grouping import group_by_words
from chronoglot.model.stories.naming import Namer, name_from
from chronoglot.model.stories.term_vectors import Pile
from chronoglot.schemas.stories import Sketch, Story

SMALL_PILE = 50
_WELL_COVERED = 0.05
_SLUG = 32
_A_STORY_OF_ITS_OWN, _FEWEST_TO_TELL = 0.2, 4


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
        least = max(min(2, *articles.values()), _WELL_COVERED * max(articles.values()))
        terms = {
            code: self._namer.key_terms([each for each in own if each.language == code])
            for code, number in articles.items()
            if number >= least
        }
        chosen = terms.get("en") or next(iter(terms.values()))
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
            names={code: name_from(found) for code, found in terms.items() if found},
        )


def clearly_several(sketches: Sequence[Sketch]) -> list[str]:
    """The names of the largest stories, if the pile is not one story; or else nothing."""
    sorting = Sorting(sketches)
    sizes = [
        len(each) for each in sorting.groups[: sorting.stories] if len(each) >= _FEWEST_TO_TELL
    ]
    stories = [sorting.describe(group) for group in range(min(3, len(sizes)))]
    # With no language in common, two groups may well be one story.
    rivals = [each for each in stories[1:] if each.articles.keys() & stories[0].articles.keys()]
    if rivals and sum(sizes[1:]) >= _A_STORY_OF_ITS_OWN * len(sketches):
        return [each.name for each in (stories[0], *rivals)]
    return []
