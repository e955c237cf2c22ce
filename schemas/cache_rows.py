"""The layout of a store: folders of Parquet shards, one for each stage and recipe."""

import datetime as dt
import hashlib
from dataclasses import dataclass

STORE_FORMAT = 1
STORE_MARKER = "chronoglot-store.json"
DOSSIER_MARKER = "chronoglot-dossier.json"
CACHE = "cache"
USE_LOG = "used"
INDEX = "index"
"""Has the same folders as `CACHE`, with the keys of each table in sorted runs."""
KEY = "key"
SHARD_NAME = r"[0-9a-f]{32}\.parquet"
RUN_NAME = rf"\d+-{SHARD_NAME}"


@dataclass(frozen=True, slots=True)
class CacheRow:
    key: str
    value: bytes
    """MessagePack. Only the code that the table is named after ever reads it."""


@dataclass(frozen=True, slots=True)
class StoreUse:
    """A key that a run needed on `day`, given as its ordinal."""

    key: str
    day: int


def text_key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def dated_key(text: str, day: dt.date | None) -> str:
    """The keys of one day sort together, so a night's news is in one small part of an index."""
    return f"{day.toordinal() if day else 0:06x}{text_key(text)}"


def shard_name(content: bytes) -> str:
    """A shard is named by its bytes: any damage shows, and writing it twice leaves one file."""
    return f"{hashlib.sha256(content).hexdigest()[:32]}.parquet"
