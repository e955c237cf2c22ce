"""Files outside a pipeline, local or in a bucket, through fsspec."""

import concurrent.futures
import contextlib
import datetime as dt
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import TypeVar

import fsspec
from fsspec import AbstractFileSystem

from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.places import absolute, with_slashes
from chronoglot.transforms.files import media_type, reason, write_local

Result = TypeVar("Result")

_REQUESTS_AT_ONCE = 16
_WRONG_PLACE = (NotADirectoryError, FileExistsError, PermissionError)


@dataclass(frozen=True)
class Folder:
    """An absolute folder or a bucket's prefix. Its methods take names relative to it.

    They raise `FileNotFoundError` for a missing file, and `ChronoglotError` for any other fault.
    """

    url: str

    @cached_property
    def fs(self) -> AbstractFileSystem:
        if self.is_local:
            return fsspec.filesystem("file", auto_mkdir=True)
        scheme, _, place = self.url.partition("://")
        if not place:
            raise InputError(f"{self.url}: names no bucket")
        try:
            # Workers write behind this client's back, so it may not remember listings.
            return fsspec.filesystem(scheme, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(
                f"{self.url}: {error}. For gs:// paths, install Chronoglot with its gcp extra."
            ) from error

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.path(name))

    def path(self, name: str) -> str:
        return f"{self.url}/{name}" if name else self.url

    def exists(self, name: str) -> bool:
        # fsspec's own `exists` can answer False when the bucket merely fails.
        try:
            with self.trying("read", name):
                self.fs.info(self.path(name))
        except FileNotFoundError:
            return False
        return True

    def modified(self, name: str) -> dt.datetime:
        with self.trying("read", name):
            moment: dt.datetime = self.fs.modified(self.path(name))
        return moment

    def read(self, name: str) -> bytes:
        with self.trying("read", name):
            return bytes(self.fs.cat_file(self.path(name)))

    def write(self, name: str, content: bytes) -> None:
        """The file appears whole or not at all."""
        try:
            with self.trying("write", name):
                if self.is_local:
                    write_local(self.path(name), content)
                else:
                    self.fs.pipe_file(self.path(name), content, content_type=media_type(name))
        except FileNotFoundError as error:
            missing = "folder" if self.is_local else "bucket"
            raise InputError(f"Cannot write to {self.url}: there is no such {missing}") from error

    def lines(self, name: str) -> Iterator[bytes]:
        with self.trying("read", name), self.fs.open(self.path(name), block_size=1 << 18) as file:
            yield from file

    def write_lines(self, name: str, lines: Iterable[bytes]) -> None:
        """Unlike `write`, it holds little in memory, and may leave a part of the file."""
        with self.trying("write", name), self.fs.open(self.path(name), "wb") as file:
            for line in lines:
                file.write(line)

    def copy(self, name: str, new_name: str) -> None:
        with self.trying("write", new_name):
            self.fs.cp_file(self.path(name), self.path(new_name))

    def remove(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError), self.trying("remove", name):
            self.fs.rm_file(self.path(name))

    def prune(self, names: Iterable[str]) -> None:
        """Remove the folders of these files, where that leaves nothing out."""
        folders = {str(each) for name in names for each in PurePosixPath(name).parents[:-1]}
        for folder in sorted(folders, reverse=True) if self.is_local else ():
            with contextlib.suppress(OSError):
                os.rmdir(self.path(folder))

    def remove_all(self) -> None:
        if self.is_local:
            shutil.rmtree(self.url, ignore_errors=True)
        self.each(self.remove, self.files())

    def files(self) -> list[str]:
        """The names of all files below it."""
        root = self.fs._strip_protocol(self.url)
        if self.is_local:
            # Unlike fsspec's walk, this one bears files that vanish meanwhile.
            paths = [with_slashes(f"{top}/{n}") for top, _, names in os.walk(root) for n in names]
        else:
            with self.trying("list", ""):
                paths = self.fs.find(root)
        return sorted(path.removeprefix(root).lstrip("/") for path in paths if path != root)

    def each(self, action: Callable[[str], Result], names: Iterable[str]) -> list[Result]:
        """In a bucket, all names are tried, several at once, before an error is raised."""
        if self.is_local:
            return list(map(action, names))
        with concurrent.futures.ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            futures = [pool.submit(action, name) for name in names]
            # An interrupt here still lets the pool finish, so that no request outlives the call.
            concurrent.futures.wait(futures)
        return [future.result() for future in futures]

    @contextlib.contextmanager
    def trying(self, verb: str, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, ChronoglotError):
            raise
        # Each file system has errors of its own, with no common base.
        except Exception as error:
            kind = InputError if isinstance(error, _WRONG_PLACE) else ChronoglotError
            raise kind(f"Cannot {verb} {self.path(name)}: {reason(error)}") from error


def matches_anything(pattern: str) -> bool:
    """Whether a path or a glob names any file or folder."""
    folder = Folder(absolute(pattern))
    with folder.trying("list", ""):
        return folder.exists("") or bool(folder.fs.glob(folder.url))
