"""A timeline's files, rendered only as far as the output's are out of date."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

import msgspec

from chronoglot.model.runtime.revisions import revision
from chronoglot.schemas.files import Folder
from chronoglot.schemas.site import PAGE_FILE
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.files import EXPORT_FILES, render_exports, render_history
from chronoglot.transforms.exports.pages import restamped, timeline_page

_DIGESTS_FILE = "rendered.json"


class Renderer:
    """Remembers a digest of some files with what they were made from.

    It holds only for those very bytes, so a run that was killed or a file that was changed costs
    no more than rendering them again.
    """

    def __init__(self, dossier: Folder, published: Callable[[str], bytes | None]) -> None:
        self._dossier, self._published, self._digests = dossier, published, set[str]()
        try:
            self._known = msgspec.json.decode(dossier.read(_DIGESTS_FILE), type=set[str])
        except (FileNotFoundError, msgspec.MsgspecError):
            self._known = set()

    def files(self, edition: Edition, folder: str) -> Iterator[tuple[str, bytes]]:
        timeline, history = edition.timeline, edition.history
        exports = self._current(folder, EXPORT_FILES, timeline) or render_exports(edition)
        changes = None if edition.changes.first_run else edition.changes
        on_the_page = (timeline, changes, edition.languages, bool(history.built))
        last = self._current(folder, [PAGE_FILE], on_the_page) if history.built else None
        page = {PAGE_FILE: restamped(last[PAGE_FILE], edition) if last else timeline_page(edition)}
        self._digests |= {_digest(exports, timeline), _digest(page, on_the_page)}
        files = exports | page | render_history(edition)
        return ((f"{folder}/{name}", content) for name, content in files.items())

    def save(self) -> None:
        if self._digests != self._known:
            self._dossier.write(_DIGESTS_FILE, msgspec.json.encode(sorted(self._digests)))

    def _current(
        self, folder: str, names: Sequence[str], source: object
    ) -> dict[str, bytes] | None:
        files = {name: self._published(f"{folder}/{name}") or b"" for name in names}
        return files if _digest(files, source) in self._known else None


def _digest(files: dict[str, bytes], source: object) -> str:
    code = revision("chronoglot.transforms.exports.files")
    content = msgspec.msgpack.encode((code, source, files), enc_hook=float)
    return hashlib.blake2b(content, digest_size=16).hexdigest()
