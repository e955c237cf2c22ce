"""The one way to files, local or in a bucket, on the launcher and on workers.

Inside Chronoglot the separator of a path is "/", on Windows too.
"""

import concurrent.futures
import contextlib
import datetime as dt
import mimetypes
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, BinaryIO, NamedTuple, TypeVar

from chronoglot.schemas.errors import ChronoglotError, InputError

Result = TypeVar("Result")

UNFINISHED = ".unfinished"
_REQUESTS_AT_ONCE = 16
_WRONG_PLACE = (NotADirectoryError, FileExistsError, PermissionError)


def absolute(path: str | os.PathLike[str]) -> str:
    """A worker would resolve a relative path against its own folder."""
    scheme, is_url, rest = os.fspath(path).removeprefix("file://").partition("://")
    if is_url:
        return f"{scheme}://{rest.rstrip('/')}"
    return os.path.abspath(os.path.expanduser(scheme)).replace(os.sep, "/")


def open_file(path: str, compression: str | None = None) -> BinaryIO:
    """For reading. Faults are left as they are, for the reader to say what they mean."""
    file: BinaryIO = Folder(path).system.open(path, "rb", compression=compression)
    return file


class Item(NamedTuple):
    """A file or a folder."""

    path: str
    size: int
    is_folder: bool


@dataclass(frozen=True)
class Folder:
    """An absolute folder or a bucket's prefix. Its methods take names relative to it.

    They raise `FileNotFoundError` for a missing file, and `ChronoglotError` for any other fault.
    """

    url: str

    @cached_property
    def system(self) -> Any:
        import fsspec

        if self.is_local:
            return fsspec.filesystem("file", auto_mkdir=True)
        scheme, _, place = self.url.partition("://")
        if not place:
            raise InputError(f"{self.url}: names no bucket")
        try:
            # Others write behind this client's back, so it may not remember listings.
            return fsspec.filesystem(scheme, use_listings_cache=False, **_for_an_emulator(scheme))
        except (ImportError, ValueError) as error:
            raise InputError(f"{self.url}: this kind of address cannot be used. {error}") from error

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.path(name))

    def path(self, name: str) -> str:
        return f"{self.url}/{name}" if name else self.url

    def find(self, name: str = "") -> Item | None:
        # fsspec's own `exists` can answer False when the bucket merely fails.
        with contextlib.suppress(FileNotFoundError), self.trying("read", name):
            return self._item(self.system.info(self.path(name)))
        return None

    def exists(self, name: str) -> bool:
        return self.find(name) is not None

    def items(self) -> list[Item]:
        """What lies directly in it. Nothing, if it is not there."""
        with contextlib.suppress(FileNotFoundError), self.trying("list", ""):
            return sorted(map(self._item, self.system.ls(self.url, detail=True)))
        return []

    def matches(self) -> list[Item]:
        """What its `url` matches as a glob."""
        with self.trying("list", ""):
            return sorted(map(self._item, self.system.glob(self.url, detail=True).values()))

    def files(self) -> list[str]:
        """The names of all files below it."""
        root = self.system._strip_protocol(self.url)
        if self.is_local:
            # Unlike fsspec's walk, this one bears files that vanish meanwhile.
            walked = (f"{top}/{name}" for top, _, names in os.walk(root) for name in names)
            paths = [path.replace(os.sep, "/") for path in walked]
        else:
            with self.trying("list", ""):
                paths = self.system.find(root)
        return sorted(path.removeprefix(root).lstrip("/") for path in paths if path != root)

    def modified(self, name: str) -> dt.datetime:
        with self.trying("read", name):
            moment: dt.datetime = self.system.modified(self.path(name))
        return moment

    def read(self, name: str) -> bytes:
        with self.trying("read", name):
            return bytes(self.system.cat_file(self.path(name)))

    def write(self, name: str, content: bytes) -> None:
        """The file appears whole or not at all, also when a bundle is retried."""
        try:
            with self.trying("write", name):
                if self.is_local:
                    _write_local(self.path(name), content)
                else:
                    self.system.pipe_file(self.path(name), content, content_type=_media_type(name))
        except FileNotFoundError as error:
            missing = "folder" if self.is_local else "bucket"
            raise InputError(f"Cannot write to {self.url}: there is no such {missing}") from error

    def create(self, name: str, content: bytes) -> bool:
        """As `write`, unless the file is there. Of two writers in a bucket, only one succeeds."""
        if self.exists(name):
            return False
        if self.is_local:
            self.write(name, content)
            return True
        with self.trying("write", name):
            try:
                self.system.pipe_file(self.path(name), content, mode="create")
            except FileExistsError:
                return False
        return True

    def flush(self, name: str) -> None:
        if self.is_local:
            with self.trying("write", name), open(self.path(name), "rb+") as file:
                os.fsync(file.fileno())

    @contextlib.contextmanager
    def locked(self, name: str, waiting: Callable[[], None]) -> Iterator[None]:
        """On a disk, by one process at a time. The system frees the lock if its holder dies."""
        import filelock

        lock = filelock.FileLock(self.path(name))
        with self.trying("write to", ""):
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                waiting()
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def lines(self, name: str) -> Iterator[bytes]:
        path = self.path(name)
        with self.trying("read", name), self.system.open(path, block_size=1 << 18) as file:
            yield from file

    def write_lines(self, name: str, lines: Iterable[bytes]) -> None:
        """Unlike `write`, it holds little in memory, and may leave a part of the file."""
        with self.trying("write", name), self.system.open(self.path(name), "wb") as file:
            for line in lines:
                file.write(line)

    def copy(self, name: str, new_name: str) -> None:
        with self.trying("write", new_name):
            self.system.cp_file(self.path(name), self.path(new_name))

    def move(self, name: str, new_name: str) -> None:
        if self.is_local:
            with self.trying("write", new_name):
                os.replace(self.path(name), self.path(new_name))
        else:
            self.copy(name, new_name)
            self.remove(name)

    def remove(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError), self.trying("remove", name):
            self.system.rm_file(self.path(name))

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
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise kind(f"Cannot {verb} {self.path(name)}: {' '.join(cause.split())}") from error

    def _item(self, facts: dict[str, Any]) -> Item:
        name = facts["name"].rstrip("/")
        if self.is_local:
            return Item(name, facts["size"], os.path.isdir(name))
        scheme = self.url.partition("://")[0]
        return Item(f"{scheme}://{name}", facts["size"], facts["type"] == "directory")


def _for_an_emulator(scheme: str) -> dict[str, str]:
    """With STORAGE_EMULATOR_HOST set, the client must not look for credentials."""
    if scheme not in ("gs", "gcs") or not os.environ.get("STORAGE_EMULATOR_HOST"):
        return {}
    os.environ.setdefault("NO_GCE_CHECK", "true")
    # With this feature on, gcsfs asks about each bucket over gRPC, which emulators do not speak.
    os.environ.setdefault("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", "false")
    return {"token": "anon"}


def _write_local(path: str, content: bytes) -> None:
    unfinished = f"{path}.{uuid.uuid4().hex[:8]}{UNFINISHED}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(unfinished, "wb") as file:
            file.write(content)
        os.replace(unfinished, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(unfinished)


def _media_type(path: str) -> str:
    """A bucket serves a page as a page only if it is stored with its type."""
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
