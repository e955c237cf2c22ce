"""Finding the files that paths, folders and globs stand for."""

import glob
import itertools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from chronoglot.schemas.cache_rows import DOSSIER_MARKER, STORE_MARKER
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, Item, absolute
from chronoglot.transforms.readers.formats import FORMAT_BY_ENDING

_KINDS = f"{', '.join(FORMAT_BY_ENDING)}, and text formats also as .gz"
_NOT_ARTICLES = re.compile(
    r"\.|~\$|(readme|licen[cs]e)(\.\w+)*$|(keywords|run)\.json$|(timelines|rejected)\.jsonl$"
    r"|reference\.txt$|_SUCCESS$|thumbs\.db$|desktop\.ini$",
    re.IGNORECASE,
)
_NOT_ARTICLE_FOLDERS = re.compile(r"\.|(references?|__MACOSX|_temporary)$")
_OUTPUT_NAMES = re.compile(
    r"skipped\.jsonl|timelines|sentences|graphs|index\.html|feed(-\w+)?\.xml|(stories|summaries)(\.\w+)?"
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
    given: str = ""


def find_files(paths: Iterable[str | os.PathLike[str]], days: Collection[str] = ()) -> list[Found]:
    """Each file once, in an order that does not depend on that of `paths`.

    `days` are further inputs, each of which may have no file, and is `given` in those that it has.
    """
    files: dict[str, Found] = {}
    every = [file for path in paths for file in _expand(os.fspath(path))]
    every += (replace(file, given=path) for path in days for file in _look_for(path))
    for file in sorted(
        every, key=lambda file: (file.path, not file.given, len(file.root), not file.named)
    ):
        files.setdefault(file.path if "://" in file.path else os.path.realpath(file.path), file)
    if not files and not days:
        raise InputError("No input was given.")
    return list(files.values())


def find_member(archive: str, name: str, size: int, beside: frozenset[str]) -> Found | None:
    """A file in an archive, unless a walk of the unpacked folder would pass over it."""
    *folders, last = name.split("/")
    paths = itertools.accumulate(folders, posixpath.join)
    if (
        _NOT_ARTICLES.match(last)
        or any(map(_NOT_ARTICLE_FOLDERS.match, folders))
        or any(_serves_a_page(path, beside) for path in paths)
    ):
        return None
    return Found(f"{archive}/{name}", _format_of(last), size, archive, named=False)


def names_in(folder: str) -> list[str]:
    """What lies in a folder; nothing if it may not be listed."""
    try:
        return [posixpath.basename(each.path) for each in Folder(absolute(folder)).items()]
    except InputError:
        return []


def _look_for(path: str) -> list[Found]:
    place = Folder(absolute(path))
    if path and (given := place.find()):
        return list(_given(given))
    matches = place.matches() if glob.has_magic(path) else []
    return [file for match in matches for file in _matched(match)]


def _expand(path: str) -> list[Found]:
    place = Folder(absolute(path))
    if not (files := _look_for(path)) and not (path and (place.find() or place.matches())):
        cause = "nothing matches" if glob.has_magic(path) else "no such file or folder"
        raise InputError(f"{path}: {cause}.")
    if not any(file.format for file in files):
        others = f", only {unknown_endings([file.path for file in files])}" * bool(files)
        raise InputError(f"{path}: no article files are there{others}. Chronoglot reads {_KINDS}.")
    return files


def unknown_endings(paths: Sequence[str]) -> str:
    """ "3 .odt (such as a.odt), 1 .png (b.png)"."""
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


def _serves_a_page(folder: str, beside: Collection[str]) -> bool:
    """A browser saves a page's pictures and frames in a folder that is named after it."""
    page = re.sub(r"[_-]\w+$", "", folder)
    return page != folder and (f"{page}.html" in beside or f"{page}.htm" in beside)


def _given(item: Item) -> Iterator[Found]:
    if item.is_folder:
        yield from _walk(item.path, item.path, ())
    elif form := _format_of(item.path):
        yield Found(item.path, form, item.size, posixpath.dirname(item.path), named=True)
    else:
        raise InputError(f"{item.path}: unknown file type. Chronoglot reads {_KINDS}.")


def _matched(item: Item) -> Iterator[Found]:
    root, name = posixpath.split(item.path)
    if item.is_folder:
        if not _NOT_ARTICLE_FOLDERS.match(name):
            yield from _given(item)
    elif not _NOT_ARTICLES.match(name):
        yield Found(item.path, _format_of(name), item.size, root, named=True)


def _walk(folder: str, root: str, above: tuple[str, ...]) -> Iterator[Found]:
    real = folder if "://" in folder else os.path.realpath(folder)
    if real in above:  # A link back up the tree.
        return
    listed = (each for each in Folder(folder).items() if each.path != folder)
    items = {posixpath.basename(each.path): each for each in listed}
    names = set(items)
    if {"timeline.json", "timelinejs.json"} <= names or names & {STORE_MARKER, DOSSIER_MARKER}:
        return
    for name, item in items.items():
        if "run.json" in names and _OUTPUT_NAMES.fullmatch(name):
            continue
        if item.is_folder:
            if not _NOT_ARTICLE_FOLDERS.match(name) and not _serves_a_page(name, names):
                yield from _walk(item.path, root, (*above, real))
        elif not _NOT_ARTICLES.match(name):
            yield Found(item.path, _format_of(name), item.size, root, named=False)
