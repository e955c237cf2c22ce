"""How to read the input."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language

DateOrder = Literal["day-first", "month-first"]

FIELDS = ("id", "date", "language", "title", "text", "url", "topic", "outlet")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the files themselves do not say."""

    language: str = ""
    """The language of records that give none."""
    topic: str = ""
    """The topic of every article, whatever its record or folder says."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Unusual column names by field, such as {"text": "Story"}. A dot reaches into an object."""
    encoding: str = ""
    """By default, it is detected for each file."""
    date_order: DateOrder | None = None
    """How to read 01/02/2024. By default each file's other dates must settle it."""
    require_date: bool = False
    """Whether to reject records with no date, and refuse files with no date column."""
    uses_dates: bool = True
    """Whether to reject a page whose own date cannot be told from the others on it."""
    keep_columns: Sequence[str] = ()
    """The user's own columns that each article gets as its `extra`."""

    def __post_init__(self) -> None:
        names = self.keep_columns
        names = names.split(",") if isinstance(names, str) else names
        object.__setattr__(self, "keep_columns", tuple(filter(None, map(str.strip, names))))
        if self.language:
            code = normalize_language(self.language)
            if code is None:
                raise InputError(f"--language {self.language}: unknown. Use a code such as es.")
            object.__setattr__(self, "language", code)
        if unknown := sorted(set(self.columns) - set(FIELDS)):
            raise InputError(f"--columns: no field {unknown[0]!r}. Use {', '.join(FIELDS)}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise InputError(f"--date-order {self.date_order}: use day-first or month-first.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"--encoding {self.encoding}: unknown. Use a name such as cp1252 or utf-16."
            ) from None
