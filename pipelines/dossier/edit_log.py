"""A dossier's edits: a log of its own, which is added to without a build's lock."""

import re
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from chronoglot.schemas.edits import WORKBENCH, Edit
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder

EDITS_FORMAT = 1
_FILE, _UNDO, _REDO, _LOOK = "file", "undo", "redo", "look"
_ENTRY = re.compile(r"\d{10}-[0-9a-f]{24}\.json")


@dataclass(frozen=True)
class _Entry:
    """A file's edits replace the last file's. A step in the workbench adds and removes some."""

    format: int
    source: str
    edits: tuple[Edit, ...] = ()
    timeline: str = ""
    """Its folder. Each timeline has its own steps to undo."""
    label: str = ""
    names: tuple[str, ...] = ()
    """The edits that a step removes, the step to undo or redo, or the lines that were seen."""


@dataclass(frozen=True)
class Step:
    name: str
    label: str


@dataclass
class Trail:
    """What has happened to one timeline in the workbench."""

    done: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)
    seen: set[str] | None = None
    """None until it is first opened."""


class EditLog:
    def __init__(self, dossier: Folder) -> None:
        self._folder = dossier / "edits"
        self._known: dict[str, _Entry] = {}

    @property
    def is_empty(self) -> bool:
        return not any(each.source in (_FILE, WORKBENCH) for each in self._entries().values())

    @property
    def has_steps(self) -> bool:
        return any(each.source == WORKBENCH for each in self._entries().values())

    @property
    def length(self) -> int:
        return len(self._names())

    def current(self) -> tuple[Edit, ...]:
        """The last file's, as the steps that are not undone have left them."""
        entries = self._entries()
        done = {step.name for trail in _trails(entries).values() for step in trail.done}
        steps = [entry for name, entry in entries.items() if name in done]
        touched, added = set[str](), dict[str, Edit]()
        for step in steps:
            own = {edit.id: edit for edit in step.edits}
            touched.update(step.names, own)
            added = _revised(added, step.names, own)
        kept = (each for each in _filed(entries) or () if each.id not in touched)
        return *kept, *added.values()

    def replace(self, edits: Sequence[Edit]) -> None:
        """Those of a file."""
        if _filed(self._entries()) != tuple(edits):
            self._add(_Entry(EDITS_FORMAT, _FILE, tuple(edits)))

    def trail(self, timeline: str) -> Trail:
        return _trails(self._entries())[timeline]

    def take_step(
        self, timeline: str, label: str, added: Iterable[Edit], removed: Iterable[Edit]
    ) -> None:
        own, names = tuple(replace(e, number=0) for e in added), tuple(e.id for e in removed)
        self._add(_Entry(EDITS_FORMAT, WORKBENCH, own, timeline, label, names))

    def undo(self, timeline: str, step: Step) -> None:
        self._add(_Entry(EDITS_FORMAT, _UNDO, timeline=timeline, names=(step.name,)))

    def redo(self, timeline: str, step: Step) -> None:
        self._add(_Entry(EDITS_FORMAT, _REDO, timeline=timeline, names=(step.name,)))

    def look(self, timeline: str, lines: Iterable[str]) -> None:
        self._add(_Entry(EDITS_FORMAT, _LOOK, timeline=timeline, names=tuple(sorted(lines))))

    def rewrite(self, revised: Callable[[Edit], Edit | None]) -> None:
        """For erasing, which no undo may take back."""
        for name, entry in self._entries().items():
            if (edits := tuple(filter(None, map(revised, entry.edits)))) != entry.edits:
                self._write(name, replace(entry, edits=edits))

    def _add(self, entry: _Entry) -> None:
        # Numbered, so that a clock which is set back cannot undo an edit.
        number = 1 + max((int(name[:10]) for name in self._names()), default=0)
        self._write(f"{number:010}-{time.time_ns():016x}{uuid.uuid4().hex[:8]}.json", entry)

    def _write(self, name: str, entry: _Entry) -> None:
        self._folder.write(name, msgspec.json.encode(entry, enc_hook=float))
        self._folder.flush(name)
        self._known[name] = entry

    def _names(self) -> list[str]:
        return list(filter(_ENTRY.fullmatch, self._folder.files()))

    def _entries(self) -> dict[str, _Entry]:
        self._known = {name: self._known.get(name) or self._read(name) for name in self._names()}
        return dict(self._known)

    def _read(self, name: str) -> _Entry:
        path = self._folder.path(name)
        try:
            entry = msgspec.json.decode(self._folder.read(name), type=_Entry)
        except msgspec.MsgspecError as error:
            raise InputError(f"The dossier is damaged: {path}: {error}") from error
        if entry.format > EDITS_FORMAT:
            raise InputError(f"{path} is from a later Chronoglot. Upgrade Chronoglot.")
        return entry


def _filed(entries: dict[str, _Entry]) -> tuple[Edit, ...] | None:
    return next((e.edits for e in reversed(entries.values()) if e.source == _FILE), None)


def _revised(
    edits: dict[str, Edit], removed: Sequence[str], new: dict[str, Edit]
) -> dict[str, Edit]:
    """A single edit that replaces another keeps its place, as a reworded line must."""
    if len(removed) == len(new) == 1 and removed[0] in edits:
        [heir] = new.items()
        return dict(heir if pair[0] == removed[0] else pair for pair in edits.items())
    for name in removed:
        edits.pop(name, None)
    edits.update(new)
    return edits


def _trails(entries: dict[str, _Entry]) -> dict[str, Trail]:
    trails = defaultdict[str, Trail](Trail)
    for name, entry in entries.items():
        trail = trails[entry.timeline]
        if entry.source == WORKBENCH:
            trail.done.append(Step(name, entry.label))
            trail.undone.clear()
        elif entry.source == _LOOK:
            trail.seen = (trail.seen or set()).union(entry.names)
        elif entry.source in (_UNDO, _REDO):
            stacks = trail.done, trail.undone
            source, target = stacks if entry.source == _UNDO else reversed(stacks)
            for step in [each for each in source if each.name in entry.names]:
                source.remove(step)
                target.append(step)
    return trails
