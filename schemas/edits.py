"""An editor's decisions about timelines."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

EditKind = Literal["pin", "drop", "correct"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """A table of an edits file. What it does not name, it does not restrict."""

    kind: EditKind
    number: int = 0
    """Among the file's tables of its kind, from 1."""
    date: dt.date | None = None
    original: str = ""
    article_id: str = ""
    text: str = ""
    url: str = ""
    topic: str = ""
    target: str = ""

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def names_a_line(self) -> bool:
        return bool(self.original or self.article_id)

    def is_for(self, topic: str, target: str) -> bool:
        return self.topic in ("", topic) and self.target in ("", target)

    def fits(self, original: str, article_id: str, day: dt.date | None = None) -> bool:
        """Whether it names this line. Spacing does not count."""
        return (
            self.names_a_line
            and self.article_id in ("", article_id)
            and (not self.original or self.original.split() == original.split())
            and (day is None or self.date in (None, day))
        )


@dataclass(frozen=True, slots=True)
class Edits:
    """Those of one timeline."""

    each: tuple[Edit, ...]

    def of_kind(self, kind: EditKind) -> list[Edit]:
        return [edit for edit in self.each if edit.kind == kind]

    @property
    def pinned_days(self) -> set[dt.date]:
        return {edit.date for edit in self.of_kind("pin") if edit.date}

    @property
    def dropped_days(self) -> set[dt.date]:
        return {e.date for e in self.of_kind("drop") if e.date and not e.names_a_line}

    def name(self, kind: EditKind, original: str, article_id: str, day: dt.date) -> bool:
        return any(edit.fits(original, article_id, day) for edit in self.of_kind(kind))
