"""A dossier's edits: a log of its own, which is added to without a build's lock."""

import re
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder

EDITS_FORMAT = 1
FILE = "file"
_ENTRY = re.compile(r"\d{10}-[0-9a-f]{24}\.json")


@dataclass(frozen=True)
class _Entry:
    """It replaces the earlier edits from the same source."""

    format: int
    source: str
    edits: tuple[Edit, ...]


class EditLog:
    def __init__(self, dossier: Folder) -> None:
        self._folder = dossier / "edits"

    @property
    def is_empty(self) -> bool:
        return not self._names()

    def current(self, source: str | None = None) -> tuple[Edit, ...]:
        latest = {entry.source: entry.edits for entry in map(self._entry, self._names())}
        return tuple(each for own in latest if source in (None, own) for each in latest[own])

    def replace(self, source: str, edits: Sequence[Edit]) -> None:
        if self.is_empty or self.current(source) != tuple(edits):
            # Numbered, so that a clock which is set back cannot undo an edit.
            number = 1 + max((int(name[:10]) for name in self._names()), default=0)
            name = f"{number:010}-{time.time_ns():016x}{uuid.uuid4().hex[:8]}.json"
            entry = _Entry(EDITS_FORMAT, source, tuple(edits))
            self._folder.write(name, msgspec.json.encode(entry))
            self._folder.flush(name)

    def _names(self) -> list[str]:
        return list(filter(_ENTRY.fullmatch, self._folder.files()))

    def _entry(self, name: str) -> _Entry:
        path = self._folder.path(name)
        try:
            entry = msgspec.json.decode(self._folder.read(name), type=_Entry)
        except msgspec.MsgspecError as error:
            raise InputError(f"The dossier is damaged: {path}: {error}") from error
        if entry.format > EDITS_FORMAT:
            raise InputError(f"{path} is from a later Chronoglot. Upgrade Chronoglot.")
        return entry
