"""The cache folder: conversions that are built once, and small notes about models."""

import hashlib
import json
import logging
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import platformdirs

from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef

# Part of every path, so that releases with different layouts can share a cache.
_LAYOUT = "models-1"

log = logging.getLogger("chronoglot")


def cache_folder() -> Path:
    chosen = os.environ.get("CHRONOGLOT_CACHE") or platformdirs.user_cache_dir("chronoglot")
    return Path(chosen).expanduser().absolute() / _LAYOUT


def build_once(
    ref: ModelRef, kind: str, build: Callable[[Path], None], load: Callable[[Path], object] = str
) -> Path:
    """The folder that `build` fills for this model, and that `load` has been seen to accept.

    It appears whole or not at all, and is built again if a file has since been cut or lost.
    """
    folder = _model_folder(ref, kind)
    if _is_whole(folder):
        return folder

    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The system frees this lock when its holder dies, so a kill leaves nobody waiting.
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                _build(ref, folder, build, load)
    except OSError as error:
        raise ChronoglotError(
            f"Cannot write {ref.name} to the model cache, at {folder}: {error}. "
            "Set CHRONOGLOT_CACHE to a folder that is writable and has room."
        ) from error
    return folder


def is_built(ref: ModelRef, kind: str) -> bool:
    return _model_folder(ref, kind).is_dir()


def _model_folder(ref: ModelRef, kind: str) -> Path:
    return cache_folder() / kind / _file_name(ref.name, ref.revision)


def _is_whole(folder: Path) -> bool:
    return folder.is_dir() and recall("sizes", _sizes_key(folder)) == _sizes(folder)


def _build(
    ref: ModelRef, folder: Path, build: Callable[[Path], None], load: Callable[[Path], object]
) -> None:
    if folder.exists():
        log.warning("%s is damaged or out of date, and is made again.", folder)
    draft = Path(f"{folder}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        build(draft)
        try:
            load(draft)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"Cannot load the model {ref.name} once converted: {error}") from error
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        shutil.rmtree(folder, ignore_errors=True)
        remember("sizes", _sizes_key(folder), _sizes(draft))
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _sizes(folder: Path) -> dict[str, int]:
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}


def _sizes_key(folder: Path) -> str:
    return f"{folder.parent.name} {folder.name}"


def recall(kind: str, key: str) -> Any:
    """What `remember` stored, or None."""
    try:
        return json.loads(_note(kind, key).read_bytes())
    except (OSError, ValueError):
        return None


def remember(kind: str, key: str, value: object) -> None:
    """Store a note that saves time later. A read-only cache only loses that saving."""
    note = _note(kind, key)
    draft = Path(f"{note}.{uuid.uuid4().hex}")
    try:
        note.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(value), encoding="utf-8")
        draft.replace(note)
    except OSError as error:
        log.debug("Cannot write %s: %s", note, error)


def fingerprint(files: Iterable[Path]) -> str:
    """A hash of the files' names and contents, recomputed only when one has been touched."""
    paths = sorted(files)
    key = "\n".join(map(str, paths))
    stamps = [[s.st_size, s.st_mtime_ns, s.st_ctime_ns] for s in map(Path.stat, paths)]
    known = recall("fingerprints", key)
    if known and known["stamps"] == stamps:
        return str(known["hash"])
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    result = digest.hexdigest()[:40]
    remember("fingerprints", key, {"stamps": stamps, "hash": result})
    return result


def _note(kind: str, key: str) -> Path:
    return cache_folder() / kind / f"{_file_name(key)}.json"


def _file_name(name: str, revision: str = "") -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name)[-60:].strip("-")
    return f"{readable}-{hashlib.sha256(os.fsencode(f'{name}@{revision}')).hexdigest()[:16]}"
