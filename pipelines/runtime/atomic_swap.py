"""Replacing many files in a folder as one step.

The files to be replaced are kept in `old`, beside the run's `new`, and a journal lists both. On a
local disk, each public name then becomes a link through `shown`, itself a link to `old`. Pointing
`shown` at `new` changes every file at once, and the links are then replaced by the files that they
show. A bucket has no links: its objects change one by one, and until the journal is gone, the way
to recover is to put `old` back.
"""

import contextlib
import errno
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder

JOURNAL_FORMAT = 1
OLD, NEW = "old", "new"


@dataclass(frozen=True)
class Replacement:
    """`run` is a hidden folder in `output`, with the new files below its `new`."""

    output: Folder
    run: str

    @property
    def journal(self) -> str:
        return f"{self.run}/journal.json"

    def prepare(self, old: Sequence[str], new: Sequence[str]) -> None:
        """All that needs room on the disk. The last of `new` will be the last to appear."""
        self.output.each(self._keep_old, old)
        journal = {"format": JOURNAL_FORMAT, OLD: list(old), NEW: list(new)}
        self.output.write(f"{self.run}/{NEW}.json", json.dumps(journal).encode())
        for name in (*(f"{NEW}/{name}" for name in new), f"{NEW}.json"):
            self.output.flush(f"{self.run}/{name}")
        self._put(f"{self.run}/{NEW}.json", self.journal)
        # After the journal, so that undoing it also removes these folders.
        for name in new if self.output.is_local else ():
            with self.output.trying("write", name):
                os.makedirs(os.path.dirname(self.output.path(name)), exist_ok=True)

    def commit(self) -> None:
        names = self.pending()
        if not names:
            raise ChronoglotError(f"{self.output.path(self.journal)} has been removed.")
        everything = sorted({*names[OLD], *names[NEW]})
        if self._start_linking(everything):
            for name in everything:
                with self.output.trying("write", name):
                    self._link(self._path(f"shown/{name}"), self.output.path(name))
            with self.output.trying("write", ""):
                self._link(self._path(NEW), self._path("shown"))
        self._settle(NEW, names)

    def recover(self) -> None:
        """Finish what was cut short if it had taken effect, and undo it otherwise."""
        if names := self.pending():
            shown = self._path("shown")
            self._settle(os.readlink(shown) if os.path.islink(shown) else OLD, names)

    def pending(self) -> dict[str, list[str]]:
        """The old and the new names, if a replacement is under way."""
        place = self.output.path(self.journal)
        try:
            journal = json.loads(self.output.read(self.journal))
            if journal["format"] > JOURNAL_FORMAT:
                raise InputError(f"{place}: written by a newer Chronoglot; upgrade Chronoglot")
            return {side: list(filter(is_inside, journal[side])) for side in (OLD, NEW)}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise ChronoglotError(f"{place}: damaged: {error}") from error

    def _settle(self, side: str, names: dict[str, list[str]]) -> None:
        def put(name: str) -> None:
            source = f"{self.run}/{side}/{name}"
            # On a disk, a file that is no longer there was put in place before the cut.
            if not self.output.is_local or self.output.exists(source):
                self._put(source, name)

        self.output.each(put, names[side][:-1])
        self.output.each(self.output.remove, sorted({*names[OLD], *names[NEW]} - {*names[side]}))
        self.output.each(put, names[side][-1:])
        self.output.prune({*names[OLD], *names[NEW]} - {*names[side]})
        self.output.remove(self.journal)

    def _keep_old(self, name: str) -> None:
        source, kept = self.output.path(name), self._path(f"{OLD}/{name}")
        if self.output.is_local and not os.path.islink(source):
            # A hard link takes no room, but not every file system has them.
            with contextlib.suppress(OSError):
                os.makedirs(os.path.dirname(kept), exist_ok=True)
                os.link(source, kept)
                return
            if os.path.isdir(source):
                raise InputError(f"Cannot write {source}: a folder of that name is in the way")
        self.output.copy(name, f"{self.run}/{OLD}/{name}")

    def _put(self, source: str, name: str) -> None:
        if not self.output.is_local:
            self.output.copy(source, name)
            return
        with self.output.trying("write", name):
            try:
                os.replace(self.output.path(source), self.output.path(name))
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                shutil.move(self.output.path(source), self.output.path(name))

    def _start_linking(self, names: Sequence[str]) -> bool:
        if not self.output.is_local or os.name != "posix":
            return False
        folders = {self._path(""), *(os.path.dirname(self.output.path(name)) for name in names)}
        if len({os.stat(folder).st_dev for folder in folders}) > 1:
            return False
        try:
            os.symlink(OLD, self._path("shown"))
        except OSError:
            return False
        return True

    def _link(self, target: str, path: str) -> None:
        """The link is relative, so that it survives a move of the whole output."""
        run, start = self._path(""), os.path.realpath(os.path.dirname(path))
        real_target = os.path.join(os.path.realpath(run), os.path.relpath(target, run))
        os.symlink(os.path.relpath(real_target, start), self._path("link"))
        os.replace(self._path("link"), path)

    def _path(self, name: str) -> str:
        return (self.output / self.run).path(name)


def is_inside(name: str) -> bool:
    """Whether a name that was read from a file stays below the folder."""
    return all(part not in ("", ".", "..") for part in name.replace("\\", "/").split("/"))
