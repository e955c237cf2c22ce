"""The layout of a store: folders of Parquet shards, one per kind of work and recipe."""

import hashlib
import json
from dataclasses import dataclass

from chronoglot.schemas.articles import Document

STORE_FORMAT = 1
STORE_MARKER = "chronoglot-store.json"
KINDS = ("listings", "sentences", "excerpts", "offers", "embeddings", "translations")
USE_LOG = "used"
LATEST = "latest"
"""Holds the last timeline of each topic and language, to tell what has changed."""
KEY = "key"
SHARD_NAME = r"[0-9a-f]{32}\.parquet"


@dataclass(frozen=True, slots=True)
class StoredDocument:
    key: str
    document: Document


@dataclass(frozen=True, slots=True)
class StoredVector:
    key: str
    value: bytes
    """Little-endian float32."""


@dataclass(frozen=True, slots=True)
class StoredJson:
    key: str
    value: bytes
    """Only the code that the table's folder is named after ever reads it."""


@dataclass(frozen=True, slots=True)
class StoreUse:
    """A key that a run needed on `day`, given as its ordinal."""

    key: str
    day: int


def text_key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def shard_name(content: bytes) -> str:
    """A shard is named by its bytes: any damage shows, and writing it twice leaves one file."""
    return f"{hashlib.sha256(content).hexdigest()[:32]}.parquet"


def table_folder(store: str, kind: str, *recipe: object) -> str:
    """Where work of one kind lies that was made by `recipe`: models, revisions and settings."""
    return f"{store}/{kind}/{text_key(json.dumps(recipe, default=repr))[:16]}"
