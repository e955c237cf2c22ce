"""status.json: how a build went."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

STATUS_FORMAT = 1
STATUS_FILE = "status.json"

TopicState = Literal["ok", "stale", "empty", "failed"]


class Code(StrEnum):
    """Scripts depend on these values. docs/nightly.md says what to do about each."""

    RUN_FAILED = "run-failed"
    INPUT_FAILED = "input-failed"
    TOO_MANY_REJECTED = "too-many-rejected"
    TRANSLATOR_FAILED = "translator-failed"
    DAMAGED_FILE = "damaged-file"
    INPUT_VANISHED = "input-vanished"
    STALE = "stale"
    EMPTY = "empty"
    NO_INPUT = "no-input"
    REJECTED_RECORDS = "rejected-records"
    UNKNOWN_FILES = "unknown-files"
    NO_TRANSLATOR = "no-translator"
    EDIT_UNMATCHED = "edit-unmatched"
    STORE_DAMAGED = "store-damaged"
    NOTICE = "notice"


DEGRADING = (Code.DAMAGED_FILE, Code.INPUT_VANISHED, Code.INPUT_FAILED, Code.TOO_MANY_REJECTED)
"""These degrade a build even if no topic's status shows it."""


@dataclass(frozen=True, slots=True)
class Notice:
    code: Code
    topic: str | None
    message: str


@dataclass(frozen=True, slots=True)
class TopicStatus:
    status: TopicState
    newest_article: dt.date | None = None
    new_articles: int = 0


@dataclass(frozen=True, kw_only=True)
class Status:
    format: int = STATUS_FORMAT
    status: Literal["ok", "degraded", "failed"]
    night: dt.date
    started: dt.datetime
    finished: dt.datetime
    warnings: tuple[Notice, ...]
    topics: Mapping[str, TopicStatus]
