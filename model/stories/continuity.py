"""Keeping a story's id from one run to the next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chronoglot.schemas.stories import Story

# Fewer than this share of the smaller story are strays that changed sides.
_A_REAL_PART = 0.4


def continued(
    stories: Sequence[Story],
    members: Sequence[Iterable[str]],
    before: Mapping[str, str],
    tonight: Sequence[Story] = (),
) -> list[Story]:
    """`members` are each story's article ids, and `before` has the story that each was in.

    An id goes to the story with the most of its articles. Other heirs have split from it, and an
    id with no heir of its own has merged. What an earlier run of `tonight` reported still stands.
    """
    shared = Counter(
        (new, before[each]) for new, ids in enumerate(members) for each in ids if before.get(each)
    )
    old_sizes: Counter[str] = Counter()
    new_sizes: Counter[int] = Counter()
    for (new, old), number in shared.items():
        old_sizes[old] += number
        new_sizes[new] += number
    ids: dict[int, str] = {}
    taken: set[str] = set()
    split: dict[int, list[str]] = defaultdict(list)
    merged: dict[int, list[str]] = defaultdict(list)
    for (new, old), number in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0])):
        if number < _A_REAL_PART * min(old_sizes[old], new_sizes[new]):
            continue
        if old in taken:
            split[new].append(old)
        elif new in ids:
            merged[new].append(old)
        else:
            ids[new] = old
        taken.add(old)
    taken |= set(before.values())
    for new, story in enumerate(stories):
        name = story.id
        while new not in ids and name in taken:
            name += "x"
        taken.add(ids.setdefault(new, name))
    for new, name in ids.items():
        for story in (each for each in tonight if each.id == name):
            split[new] += story.split_from
            merged[new] += story.merged
    return [
        replace(story, id=ids[new], split_from=tuple(split[new]), merged=tuple(merged[new]))
        for new, story in enumerate(stories)
    ]
