"""Which of the articles that share an id or an address have been replaced by a later version."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

_SKETCH = 64
# Under another headline it takes more, since two pages of a site share their menus.
_SHARE_THAT_LASTS, _SHARE_IF_RETITLED, _FEWEST_SAMPLES = 0.5, 0.75, 3
# Only so many of the later articles with a sample are compared, so that the time stays linear.
_MOST_BEARERS = 50
_DENSE = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_ODD = np.uint32(0x9E3779B1)
_TRACKING = re.compile(
    r"[?&](?:utm_\w+|[fg]b?clid|ref|cmp|smid|ocid)=[^&]*|#[^!/].*", re.IGNORECASE
)

Held = TypeVar("Held")


class Version(NamedTuple):
    """Of two, the later is the greater."""

    second: int
    delivered: int
    file: str
    """With its numbers padded, so that part-9 comes before part-10."""
    sequence: int
    digest: str
    fingerprint: str
    title: str
    may_be_a_stub: bool
    sketch: bytes


def sketch_of(text: str) -> bytes:
    """The least hashes of its runs of 8 characters, or of 4 in Chinese, Japanese or Korean."""
    hashes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    for step in (1, 2) if len(_DENSE.findall(text, 0, 60)) * 3 > len(text[:60]) else (1, 2, 4):
        hashes = hashes[:-step] * _ODD + hashes[step:]
        hashes ^= hashes >> 15
    hashes = np.sort(hashes * _ODD)
    distinct = np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]))
    return bytes(distinct[:_SKETCH].astype("<u4").tobytes())


def shared_names(article_id: str, url: str) -> Iterator[str]:
    """What an article has in common with its other versions."""
    plain = re.sub(r"(?i)^https?://(?:www\.)?", "", _TRACKING.sub("", url)).rstrip("/")
    # A home page is no article's own address.
    return filter(None, {article_id, plain if "/" in plain or "?" in plain else ""})


def replaced(versions: Iterable[tuple[Version, Held]]) -> Iterator[tuple[Held, Held]]:
    """Each article of which a later one keeps much of the text, with that one."""
    ordered = sorted(versions, key=lambda each: each[0], reverse=True)
    bearers: dict[int, list[int]] = defaultdict(list)
    sketches = [np.frombuffer(version.sketch, "<u4").tolist() for version, _ in ordered]
    for place, (version, held) in enumerate(ordered):
        shared = Counter(
            later for each in sketches[place] for later in bearers[each][-_MOST_BEARERS:]
        )
        for later in sorted(shared):
            newer, newer_held = ordered[later]
            share = _share_that_lasts(sketches[place], sketches[later], shared[later])
            if _differ(version, newer) and share >= _share_needed(version.title, newer.title):
                yield held, newer_held
                break
        for each in sketches[place]:
            bearers[each].append(place)


def _differ(one: Version, other: Version) -> bool:
    """Of mere copies, the earliest is kept."""
    is_retitled = one.title != other.title and not (one.may_be_a_stub and other.may_be_a_stub)
    return one.fingerprint != other.fingerprint or is_retitled


def _share_that_lasts(older: list[int], newer: list[int], shared: int) -> float:
    """A full sketch says nothing of the hashes above its last."""
    samples = len(older) if len(newer) < _SKETCH else bisect.bisect_right(older, newer[-1])
    return shared / samples if samples >= _FEWEST_SAMPLES else 0


def _share_needed(one: str, other: str) -> float:
    runs = [{title[at : at + 3] for at in range(len(title) - 2)} for title in (one, other)]
    is_retitled = len(runs[0] & runs[1]) * 3 < min(map(len, runs))
    return _SHARE_IF_RETITLED if is_retitled else _SHARE_THAT_LASTS
