"""An editor's hold on a dossier. It takes no lock to read or to edit, so a build may run."""

import contextlib
import functools
import threading
from collections.abc import Iterator

from chronoglot.pipelines.dossier.between_builds import dossier_of, publish_exact_edits
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.edit_log import EditLog
from chronoglot.pipelines.dossier.site import own_edits, shown
from chronoglot.pipelines.workbench.actions import ACTIONS, Action, Change, add
from chronoglot.pipelines.workbench.evidence import Evidence
from chronoglot.pipelines.workbench.publisher import Publisher
from chronoglot.pipelines.workbench.working_copy import OutdatedError, WorkingCopy, lines_of
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder, absolute

_ATTEMPTS_TO_READ = 3


class Workbench:
    def __init__(self, output: Folder, folder: Folder, store: str | None) -> None:
        self.output, self._folder, self.log = output, folder, EditLog(folder)
        self.evidence = Evidence(store)
        self.publisher = Publisher(functools.partial(publish_exact_edits, output, folder))
        self._lock, self._dossier = threading.RLock(), Dossier(folder, "", is_lasting=True)
        # The last workbench may have been killed before it had published.
        if self.log.has_steps:
            self.publisher.wake()

    @property
    def version(self) -> str:
        """It changes whenever a page may be out of date."""
        return f"{self._dossier.latest_generation()}.{self.log.length}"

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Of all timelines, with those that came from a file."""
        return EditLog(self._folder).current()

    def copies(self, folder: str | None = None) -> list[WorkingCopy]:
        """Of the timeline in that folder of the site, or of all."""
        for _ in range(_ATTEMPTS_TO_READ):
            # A commit deletes the files of the manifest before it.
            with contextlib.suppress(ChronoglotError):
                return self._copies(folder)
        return self._copies(folder)

    def copy(self, folder: str) -> WorkingCopy:
        if copies := self.copies(folder):
            return copies[0]
        raise OutdatedError("The site has no such timeline.")

    def look_at(self, copy: WorkingCopy) -> None:
        """What an editor finds on first opening a timeline is not new."""
        if copy.trail.seen is None:
            self._note_lines(copy)
        self.evidence.get_ready(copy)

    def act(self, folder: str, action: Action) -> str:
        """Saves what the editor asked for, and says what that was. Empty if it changed nothing."""
        if action.name == "add":
            [sentence] = self.evidence.written(self.copy(folder), action.date, [action.offer])
        with self._lock:
            copy = self.copy(folder)
            if action.name == "seen":
                self._note_lines(copy, action.text.split())
                return "The new lines count as seen"
            if action.name in ("undo", "redo"):
                label = self._retrace(copy, action)
            elif action.name == "add":
                label = self._save(copy, add(copy, action, sentence))
            elif action.name in ACTIONS:
                label = self._save(copy, ACTIONS[action.name](copy, action))
            else:
                raise InputError(f"There is no action {action.name!r}.")
        if label:
            self.publisher.wake()
        return label

    def _copies(self, folder: str | None) -> list[WorkingCopy]:
        with self._lock:
            if self._dossier.is_outdated:
                forgotten = self._dossier.manifest.forgotten
                self._dossier = Dossier(self._folder, "", is_lasting=True)
                if forgotten != self._dossier.manifest.forgotten:
                    self.log = EditLog(self._folder)
            dossier, edits = self._dossier, self.log.current()
            copies = [
                WorkingCopy(
                    dossier,
                    record,
                    dossier.timeline(record.as_built),
                    own_edits(record, edits, dossier),
                    self.log.trail(record.folder),
                )
                for record in shown(dossier)
                if folder in (None, record.folder)
            ]
            for each in copies:
                _ = each.edition  # Reads the last of the files that it needs.
            return copies

    def _save(self, copy: WorkingCopy, change: Change) -> str:
        before = {each.id for each in copy.edits.each}
        gone, new = ({each.id for each in some} for some in (change.removed, change.added))
        if (before - gone) | new == before:
            return ""
        self.log.take_step(copy.record.folder, change.label, change.added, change.removed)
        return change.label

    def _retrace(self, copy: WorkingCopy, action: Action) -> str:
        """Only the step that the page showed, so that a tab never undoes what it has not seen."""
        is_undo = action.name == "undo"
        steps = copy.trail.done if is_undo else copy.trail.undone
        if not steps or steps[-1].name != action.step:
            raise OutdatedError(f"Another tab has changed what there is to {action.name}.")
        (self.log.undo if is_undo else self.log.redo)(copy.record.folder, steps[-1])
        return f"{'Undone' if is_undo else 'Redone'}: {steps[-1].label}"

    def _note_lines(self, copy: WorkingCopy, keys: list[str] | None = None) -> None:
        built = [each.key for each in lines_of(copy.built)]
        self.log.look(copy.record.folder, built if keys is None else set(built) & set(keys))


@contextlib.contextmanager
def opened(
    output: str, dossier: str | None = None, store: str | None = None
) -> Iterator[Workbench]:
    workbench = Workbench(Folder(absolute(output)), dossier_of(output, dossier), store)
    try:
        yield workbench
    finally:
        workbench.evidence.close()
        workbench.publisher.close()
