"""One run's hold on an output folder, and which of the folder's files its result replaces."""

import contextlib
import functools
import json
import logging
import posixpath
import time
import uuid
from collections.abc import Iterator
from typing import Any

from chronoglot.pipelines.runtime.atomic_swap import NEW, Replacement, is_inside
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import UNFINISHED, Folder
from chronoglot.schemas.runs import RUN_FILE, RUN_FORMAT
from chronoglot.transforms.exports.escaping import json_bytes

_log = logging.getLogger("chronoglot")

_HIDDEN = ".chronoglot"
_RUNS = f"{_HIDDEN}/runs"
_CLAIM = "claim"
# How long another run may take over its journal in a bucket, before it counts as dead.
_GRACE_SECONDS = 10
_GRACE_SECONDS_PER_FILE = 0.05


class Publication:
    """Results go in `staged`, and scratch data in `work`.

    On a disk, a second run waits for the first one's lock. In a bucket, where a lock would outlive
    a killed run, the second run takes the first one's claim away, and the first then fails.
    """

    def __init__(self, output: Folder) -> None:
        self.output = output
        self._run = f"{_RUNS}/{uuid.uuid4().hex[:12]}"
        self._replacement = Replacement(output, self._run)
        self.staged = output / f"{self._run}/{NEW}"
        self.work = output / f"{self._run}/work"
        self.kept: set[str] = set()
        """Files of this result that the folder has already."""
        self.retired: set[str] = set()
        """Folders whose files go."""
        self.known: set[str] = set()
        """Files that are Chronoglot's, even if run.json has been lost."""

    @property
    def may_oust_a_run(self) -> bool:
        return not self.output.is_local and bool((self.output / _RUNS).files())

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        with self._lock():
            try:
                self._clear_other_runs()
                self._last_run()
                yield
            except Exception as error:
                # Its scratch data went with its claim, which is then the error to report.
                lost = False
                with contextlib.suppress(ChronoglotError):
                    lost = not self._is_claimed()
                if lost:
                    raise self._taken_over() from error
                raise
            finally:
                self._clean_up()

    def publish(self, report: dict[str, Any]) -> None:
        """Publish what is staged, and `report` as run.json with the list of the folder's files."""
        new = [name for name in self.staged.files() if not name.endswith(UNFINISHED)]
        command, earlier = self._last_run()
        earlier |= self.known
        # Other topics, languages and commands keep their results; leftovers beside ours go.
        rewritten = {posixpath.dirname(name) for name in (*new, *self.kept)} - {""} | self.retired
        rewritten |= {""} if command == report["command"] else set()
        others = earlier - {*new, *self.kept, RUN_FILE}
        stale = {n for n in others if posixpath.dirname(n) in rewritten}
        report = {**report, "files": sorted({*earlier, *new, *self.kept, RUN_FILE} - stale)}
        self.staged.write(RUN_FILE, json_bytes(report))

        touched = [*sorted(stale), *new, RUN_FILE]
        present = self.output.each(self.output.exists, touched)
        old = [name for name, is_there in zip(touched, present, strict=True) if is_there]
        kept = [self._keep_foreign(name) for name in old if name not in earlier]
        self._replacement.prepare(old, [*kept, *new, RUN_FILE])
        # Checked after the journal is written: a later run either sees that, or is seen here.
        if not self._is_claimed():
            self.output.remove(self._replacement.journal)
            raise self._taken_over()
        self._replacement.commit()

    def _last_run(self) -> tuple[str, set[str]]:
        """Its command, and all that Chronoglot has written here. Only that may be deleted."""
        try:
            last = json.loads(self.output.read(RUN_FILE))
            if last["format"] > RUN_FORMAT and "command" in last:
                raise InputError(
                    f"{self.output.path(RUN_FILE)}: format {last['format']} is newer than this "
                    f"version of Chronoglot reads (format {RUN_FORMAT}); upgrade Chronoglot"
                )
            return last["command"], set(filter(is_inside, last["files"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return "", set()

    def _keep_foreign(self, name: str) -> str:
        kept = f"{name}.kept-{posixpath.basename(self._run)}"
        self.output.copy(name, f"{self._run}/{NEW}/{kept}")
        _log.warning("%s is not from an earlier run, so it is kept as %s.", name, kept)
        return kept

    def _clear_other_runs(self) -> None:
        folders = {name.partition("/")[0] for name in (self.output / _RUNS).files()}
        others = sorted({f"{_RUNS}/{folder}" for folder in folders} - {self._run})
        for run in others:
            self.output.remove(f"{run}/{_CLAIM}")
        for run in others:
            replacement = Replacement(self.output, run)
            if not self.output.is_local:
                _wait_for(replacement)
            replacement.recover()
            (self.output / run).remove_all()

    def _is_claimed(self) -> bool:
        return self.output.is_local or self.output.exists(f"{self._run}/{_CLAIM}")

    def _taken_over(self) -> ChronoglotError:
        return ChronoglotError(f"{self.output.url}: a later run has taken this output over.")

    def _clean_up(self) -> None:
        """A fault here must neither hide the run's own error, nor fail a published run."""
        try:
            self._replacement.recover()
            (self.output / self._run).remove_all()
        except (ChronoglotError, OSError) as error:
            _log.warning("The next run will put %s in order. %s", self.output.url, error)

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        if not self.output.is_local:
            self.output.write(f"{self._run}/{_CLAIM}", b"claimed")
            yield
            return
        waiting = functools.partial(
            _log.info, "Waiting for another run to finish with %s", self.output.url
        )
        with self.output.locked(f"{_HIDDEN}/lock", waiting):
            yield


def _wait_for(replacement: Replacement) -> None:
    if names := replacement.pending():
        _log.info("Waiting to see whether another run is publishing to %s", replacement.output.url)
        deadline = time.monotonic() + _GRACE_SECONDS + _GRACE_SECONDS_PER_FILE * len(names[NEW])
        while time.monotonic() < deadline and replacement.output.exists(replacement.journal):
            time.sleep(0.5)
