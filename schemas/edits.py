"""An editor's decisions about timelines."""

import datetime as dt
import functools
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from chronoglot.schemas.line_copies import CopyFinder, before_insertions
from chronoglot.schemas.timelines import TimelineSentence

EditKind = Literal["pin", "drop", "correct", "check", "key", "title", "phase"]
WORKBENCH = "workbench"


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """A table of an edits file. What it does not name, it does not restrict."""

    kind: EditKind
    number: int = 0
    """Among the file's tables of its kind, from 1. One that was made in the workbench has none."""
    date: dt.date | None = None
    original: str = ""
    article_id: str = ""
    text: str = ""
    url: str = ""
    topic: str = ""
    target: str = ""
    exact: bool = False
    """Whether it changes only what it names, in the finished timeline. Others steer the build."""
    line: TimelineSentence | None = None
    """What an exact pin holds, as the editor saw it, for when a build does not choose it."""
    articles: int = 0
    """How many the timeline had then. With another number, the line's marks may be untrue."""
    replaces: tuple[str, ...] = ()
    """The originals whose place that line takes. Its own stands for any telling of its event."""
    first: bool = False
    """Whether a pinned line opens its day."""
    major: bool = True
    """Whether a "key" makes its day a key event, or an ordinary one."""
    end: dt.date | None = None
    """A "phase" begins on its `date`, and lasts at least until this."""

    @property
    def id(self) -> str:
        """Of what it says, so it is the same wherever it stands in its file."""
        line = (self.original.split(), self.article_id, self.text, self.url)
        manner = [self.replaces, self.first, self.major] if self.exact else []
        manner += [str(self.end)] if self.end else []
        content = json.dumps([self.kind, str(self.date), *line, self.topic, self.target, *manner])
        return hashlib.blake2b(content.encode(), digest_size=6).hexdigest()

    @property
    def label(self) -> str:
        return WORKBENCH if self.exact and not self.number else f"{self.kind} {self.number}"

    @property
    def names_a_line(self) -> bool:
        return bool(self.original or self.article_id)

    def is_for(self, topic: str, target: str) -> bool:
        return self.topic in ("", topic) and self.target in ("", target)

    def quotes(self, original: str) -> bool:
        """Whether it gives this very line, and not one that this is a copy of."""
        return original.split() in map(str.split, before_insertions(self.original))


@dataclass(frozen=True)
class Edits:
    """Those of one timeline."""

    each: tuple[Edit, ...]

    @functools.cached_property
    def steering(self) -> "Edits":
        return Edits(tuple(edit for edit in self.each if not edit.exact))

    @functools.cached_property
    def exact(self) -> "Edits":
        return Edits(tuple(edit for edit in self.each if edit.exact))

    def of_kind(self, kind: EditKind) -> list[Edit]:
        return [edit for edit in self.each if edit.kind == kind]

    @property
    def pinned_days(self) -> set[dt.date]:
        return set(self._pins)

    @functools.cached_property
    def dropped_days(self) -> set[dt.date]:
        return {e.date for e in self.of_kind("drop") if e.date and not e.names_a_line}

    def pins_on(self, day: dt.date) -> list[Edit]:
        return self._pins.get(day, [])

    def naming(
        self, kind: EditKind, original: str, article_id: str, day: dt.date | None = None
    ) -> list[Edit]:
        """Those that give this line or one that it copies, or only its article, in their order.

        With a `day`, those for another day are left out.
        """
        naming = self._lines[kind].naming(original, article_id)
        return [edit for edit in naming if day is None or edit.date in (None, day)]

    def name(self, kind: EditKind, original: str, article_id: str, day: dt.date) -> bool:
        return bool(self.naming(kind, original, article_id, day))

    def withholds(self, original: str, article_id: str, day: dt.date) -> bool:
        """Whether this is a dropped line or a copy of one, or its article or day is dropped."""
        return day in self.dropped_days or self.name("drop", original, article_id, day)

    def labels_of(self, applied: Iterable[Edit]) -> set[str]:
        """An edit that is written twice is applied twice."""
        ids = {edit.id for edit in applied}
        return {edit.label for edit in self.each if edit.id in ids}

    @functools.cached_property
    def _pins(self) -> dict[dt.date, list[Edit]]:
        pins = defaultdict(list)
        for pin in self.of_kind("pin"):
            if pin.date:
                pins[pin.date].append(pin)
        return dict(pins)

    @functools.cached_property
    def _lines(self) -> dict[EditKind, "_LineIndex"]:
        return _indexes(tuple(edit for edit in self.each if edit.names_a_line))


class _LineIndex:
    def __init__(self, edits: list[Edit]) -> None:
        self._edits = edits
        self._by_original: dict[str, list[int]] = defaultdict(list)
        self._by_article: dict[str, list[int]] = defaultdict(list)
        for place, edit in enumerate(edits):
            if edit.original:
                self._by_original[edit.original].append(place)
            else:
                self._by_article[edit.article_id].append(place)
        self._copies = _finder(tuple(self._by_original))

    def naming(self, original: str, article_id: str) -> list[Edit]:
        places = list(self._by_article.get(article_id, ()))
        for line in _copied_by(self._copies, original):
            places += self._by_original[line]
        return [self._edits[place] for place in sorted(places)]


# An editor adds one edit at a time, and each page asks about the same lines again.
_finder = functools.lru_cache(maxsize=32)(CopyFinder)
_copied_by = functools.lru_cache(maxsize=20_000)(CopyFinder.copied_by)


# Every day of a timeline arrives at a worker with the same edits.
@functools.lru_cache(maxsize=16)
def _indexes(edits: tuple[Edit, ...]) -> dict[EditKind, _LineIndex]:
    return {
        kind: _LineIndex([edit for edit in edits if edit.kind == kind])
        for kind in get_args(EditKind)
    }
