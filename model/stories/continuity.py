"""Keeping a story's id and names from one build to the next, and across gaps."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from chronoglot.model.stories.sequels import sequels
from chronoglot.schemas.stories import Story

# Fewer than this share of the articles that the smaller story has in both builds changed sides.
_A_REAL_PART = 0.4
# Fewer than this share of all its articles tell nothing, unless the stories read alike too.
_MORE_THAN_STRAYS = 0.2
_ENOUGH_TO_RENAME = 0.2


@dataclass(frozen=True)
class Registry:
    """Every story that any build has had."""

    stories: Mapping[str, Story] = field(default_factory=dict)
    """By id, as each was when it was last seen."""
    homes: Mapping[str, str] = field(default_factory=dict)
    """For each article's id, the id of the last story that it was in."""

    def after(self, stories: Sequence[Story], members: Sequence[Collection[str]]) -> "Registry":
        """With what `continued` gave. It forgets nothing that this build lacks."""
        pairs = zip(stories, members, strict=True)
        homes = {article: story.id for story, articles in pairs for article in articles}
        return Registry({**self.stories, **{s.id: s for s in stories}}, {**self.homes, **homes})


@dataclass
class _Lineage:
    id: str = ""
    split_from: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    moved: int = 0
    """How many articles it has lost in splits and gained in merges."""


def continued(
    stories: Sequence[Story],
    members: Sequence[Collection[str]],
    registry: Registry,
    tonight: Iterable[Story] = (),
) -> list[Story]:
    """The stories with their lasting ids and names. `members` are the article ids of each.

    An id goes to the story with the most of its articles. Other heirs have split from it, and an
    id with no heir of its own has merged. An id that is left goes to its story's sequel, if there
    is one. What an earlier build of `tonight` reported still stands.
    """
    # Ties are settled by place, so the places must not be the caller's.
    order = sorted(range(len(stories)), key=lambda n: (-len(members[n]), sorted(members[n])))
    stories, members = [stories[n] for n in order], [members[n] for n in order]
    alike = sequels(stories, registry.stories.values())
    lineages = _lineages(len(stories), _heirs(members, registry.homes, set(alike)))
    taken = {name for each in lineages for name in (each.id, *each.merged)}
    for new, old in alike:
        if not lineages[new].id and old not in taken:
            lineages[new].id = old
            taken.add(old)
    taken |= {*registry.stories, *registry.homes.values()}
    reported = {each.id: each for each in tonight}
    results = {}
    for place, story, lineage in zip(order, stories, lineages, strict=True):
        lineage.id = lineage.id or _unused(story.id, taken)
        taken.add(lineage.id)
        earlier = reported.get(lineage.id, story)
        results[place] = replace(
            _named(story, registry.stories.get(lineage.id), lineage.moved),
            id=lineage.id,
            split_from=tuple(dict.fromkeys([*lineage.split_from, *earlier.split_from])),
            merged=tuple(dict.fromkeys([*lineage.merged, *earlier.merged])),
        )
    return [results[place] for place in range(len(results))]


def _heirs(
    members: Sequence[Collection[str]], homes: Mapping[str, str], alike: Collection[tuple[int, str]]
) -> Iterator[tuple[int, str, int]]:
    """A story, an id that it has a real part of, and the size of that part. The largest first."""
    shared = Counter(
        (new, homes[each]) for new, ids in enumerate(members) for each in ids if homes.get(each)
    )
    ever = Counter(homes.values())
    returned: Counter[str] = Counter()
    known: Counter[int] = Counter()
    for (new, old), number in shared.items():
        returned[old] += number
        known[new] += number
    for (new, old), number in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0])):
        is_telling = number > 1 and number >= _MORE_THAN_STRAYS * min(ever[old], len(members[new]))
        is_a_part = number >= _A_REAL_PART * min(returned[old], known[new])
        if is_a_part and (is_telling or (new, old) in alike):
            yield new, old, number


def _lineages(stories: int, heirs: Iterable[tuple[int, str, int]]) -> list[_Lineage]:
    lineages = [_Lineage() for _ in range(stories)]
    holders: dict[str, _Lineage] = {}
    for new, old, number in heirs:
        lineage = lineages[new]
        if old in holders:
            lineage.split_from.append(old)
            holders[old].moved += number
        elif lineage.id:
            lineage.merged.append(old)
            lineage.moved += number
        else:
            lineage.id = old
        holders.setdefault(old, lineage)
    return lineages


def _named(story: Story, last: Story | None, moved: int) -> Story:
    """A story that has only grown keeps its names, and gains those of new languages."""
    if last is None or moved >= _ENOUGH_TO_RENAME * max(1, story.size):
        return story
    return replace(story, name=last.name, names={**story.names, **last.names})


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "x"
    return name
