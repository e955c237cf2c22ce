"""Finding the files that paths, folders and globs stand for."""

import glob
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from chronoglot.schemas.cache_rows import STORE_MARKER
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.places import absolute, locate
from chronoglot.transforms.readers.formats import FORMAT_BY_ENDING

_KINDS = f"{', '.join(FORMAT_BY_ENDING)}, and text formats also as .gz"
_NOT_ARTICLES = re.compile(
    r"\.|~\$|(readme|licen[cs]e)(\.\w+)*$|(keywords|run)\.json$|(timelines|rejected)\.jsonl$"
    r"|reference\.txt$|_SUCCESS$|thumbs\.db$|desktop\.ini$",
    re.IGNORECASE,
)
_NOT_ARTICLE_FOLDERS = re.compile(r"\.|(references?|__MACOSX|_temporary)$")
_OUTPUT_NAMES = re.compile(
    r"skipped\.jsonl|timelines|sentences|graphs|index\.html|feed\.xml|(stories|summaries)(\.\w+)?"
)
_ENDINGS_NAMED = 8
_SHARD_NUMBER = re.compile(r"-\d{5}-of-\d{5}")


@dataclass(frozen=True, slots=True)
class Found:
    """A file, and the path that led to it."""

    path: str
    format: str
    """Empty if its ending is unknown."""
    size: int
    root: str
    """The folder that was given, or the file's own if the file was."""
    named: bool


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Found]:
    """Each file once, in an order that does not depend on that of `paths`."""
    files: dict[str, Found] = {}
    every = (file for path in paths for file in _expand(os.fspath(path)))
    for file in sorted(every, key=lambda file: (file.path, len(file.root), not file.named)):
        files.setdefault(file.path if "://" in file.path else os.path.realpath(file.path), file)
    if not files:
        raise InputError("No input was given.")
    return list(files.values())


def names_in(folder: str) -> list[str]:
    """What lies in a folder; nothing if it may not be listed."""
    system, name = _locate(folder)
    try:
        return [posixpath.basename(path.rstrip("/")) for path in system.ls(name, detail=False)]
    except OSError:
        return []


def _locate(path: str) -> tuple[Any, str]:
    import fsspec

    if "://" not in path:
        return fsspec.filesystem("file"), absolute(path)
    try:
        system, name = locate(path)
    except (ImportError, ValueError) as error:
        raise InputError(f"{path}: this kind of address cannot be read. {error}") from error
    return system, name


def _expand(path: str) -> list[Found]:
    system, name = _locate(path)
    scheme = path.partition("://")[0] + "://" if "://" in path else ""
    walker = _Walker(system, "" if scheme == "file://" else scheme)
    try:
        if path and system.exists(name):
            files = list(walker.given(name))
        elif glob.has_magic(name) and (matches := system.glob(name)):
            files = [file for match in matches for file in walker.matched(match)]
        else:
            cause = "nothing matches" if glob.has_magic(path) else "no such file or folder"
            raise InputError(f"{path}: {cause}.")
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}.") from error
    if not any(file.format for file in files):
        others = f", only {unknown_endings([file.path for file in files])}" * bool(files)
        raise InputError(f"{path}: no article files are there{others}. Chronoglot reads {_KINDS}.")
    return files


def unknown_endings(paths: Sequence[str]) -> str:
    """ "3 .pdf (such as a.pdf), 1 .png (b.png)"."""
    by_ending = defaultdict(list)
    for path in sorted(paths):
        by_ending[posixpath.splitext(path)[1].lower() or "with no ending"].append(path)
    commonest = sorted(by_ending.items(), key=lambda each: -len(each[1]))[:_ENDINGS_NAMED]
    return ", ".join(
        f"{len(some):,} {ending} ({'such as ' * (len(some) > 1)}{posixpath.basename(some[0])})"
        for ending, some in commonest
    )


def _format_of(path: str) -> str:
    name = _SHARD_NUMBER.sub("", path.lower()).removesuffix(".gz")
    return FORMAT_BY_ENDING.get(posixpath.splitext(name)[1], "")


def _serves_a_page(folder: str, beside: set[str]) -> bool:
    """A browser saves a page's pictures and frames in a folder that is named after it."""
    page = re.sub(r"[_-]\w+$", "", folder)
    return page != folder and not beside.isdisjoint((f"{page}.html", f"{page}.htm"))


@dataclass(frozen=True)
class _Walker:
    system: Any
    scheme: str

    def given(self, path: str) -> Iterator[Found]:
        if self.system.isdir(path):
            yield from self._walk(path, path, ())
        elif form := _format_of(path):
            root = self.scheme + posixpath.dirname(path)
            yield Found(self.scheme + path, form, self.system.size(path), root, named=True)
        else:
            raise InputError(f"{self.scheme}{path}: unknown file type. Chronoglot reads {_KINDS}.")

    def matched(self, path: str) -> Iterator[Found]:
        name = posixpath.basename(path)
        if self.system.isdir(path):
            if not _NOT_ARTICLE_FOLDERS.match(name):
                yield from self.given(path)
        elif not _NOT_ARTICLES.match(name):
            root = self.scheme + posixpath.dirname(path)
            yield Found(self.scheme + path, _format_of(path), self.system.size(path), root, True)

    def _walk(self, folder: str, root: str, above: tuple[str, ...]) -> Iterator[Found]:
        real = folder if self.scheme else os.path.realpath(folder)
        if real in above:  # A link back up the tree.
            return
        listed = self.system.ls(folder, detail=True)
        entries = {entry["name"].rstrip("/"): entry for entry in listed}
        names = set(map(posixpath.basename, entries))
        if {"timeline.json", "timelinejs.json"} <= names or STORE_MARKER in names:
            return
        outputs = set(filter(_OUTPUT_NAMES.fullmatch, names if "run.json" in names else ()))
        for path, entry in entries.items():
            name = posixpath.basename(path)
            if path == folder.rstrip("/") or name in outputs:
                continue
            if entry["type"] == "directory" or (entry.get("islink") and os.path.isdir(path)):
                if not _NOT_ARTICLE_FOLDERS.match(name) and not _serves_a_page(name, names):
                    yield from self._walk(path, root, (*above, real))
            elif not _NOT_ARTICLES.match(name):
                form = _format_of(name)
                yield Found(self.scheme + path, form, entry["size"], self.scheme + root, False)
