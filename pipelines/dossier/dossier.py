"""A dossier's files. All are immutable, and one manifest says which of them count."""

import contextlib
import functools
import json
import logging
import os
import re
import uuid
from collections.abc import Iterator

import msgspec

from chronoglot.schemas.cache_rows import DOSSIER_MARKER, shard_name
from chronoglot.schemas.dossier import DOSSIER_FORMAT, KeptTimeline, Manifest
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.timeline_json import TIMELINE_FORMAT, timeline_from_json
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.ingest.article_shards import ShardFile

_log = logging.getLogger("chronoglot")

INDEXES = "index"
"""What questions have made of its articles. No manifest names it, and it is only a cache."""

_MANIFESTS, _WORK = "manifests", "work"
_MANIFEST = re.compile(r"\d{10}\.json")
_KINDS = ("articles", "timelines", "events", "stories", "skipped")
# Only names of this shape are the dossier's own, and so may be deleted.
_OWN_NAME = re.compile(r"[0-9a-f]{32}\.\w+(\.[0-9a-f]{8}\.unfinished)?")


def place_of_dossier(given: str | os.PathLike[str] | None, output: str) -> Folder | None:
    """Where `given` says, or else beside the output, if a folder can be made there."""
    output = absolute(output)
    if not given and "://" in output:
        return None
    folder = Folder(absolute(given) if given else f"{output}.dossier")
    inner, outer = (
        each if "://" in each else os.path.realpath(each) for each in (folder.url, output)
    )
    if f"{inner}/".startswith(f"{outer}/") or f"{outer}/".startswith(f"{inner}/"):
        raise InputError(
            f"--dossier {folder.url}: a dossier is private and the output is public, "
            "so neither may lie inside the other."
        )
    return folder


def new_site_id(output: Folder) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, output.url).hex


def make_private(folder: Folder) -> None:
    if folder.is_local and not os.path.isdir(folder.url):
        with folder.trying("write to", ""):
            os.makedirs(folder.url, 0o700, exist_ok=True)
        # A site is often published from a repository, which must not take this along.
        folder.write(".gitignore", b"*\n")


class Dossier:
    """`manifest` is changed in place, and counts once it is committed."""

    def __init__(self, folder: Folder, new_id: str, is_lasting: bool) -> None:
        self.folder, self.is_lasting = folder, is_lasting
        self._generation = self.latest_generation()
        self.manifest = self._read() if self._generation else Manifest(id=new_id)
        self._committed = self._live_files()
        self._timelines: dict[str, Timeline] = {}

    @classmethod
    @contextlib.contextmanager
    def held(cls, folder: Folder, new_id: str, run: str) -> Iterator[tuple["Dossier", Folder]]:
        """Also gives a private folder for the run's scratch data."""
        waiting = functools.partial(
            _log.info, "Waiting for another run to finish with %s", folder.url
        )
        with folder.locked("lock", waiting) if folder.is_local else contextlib.nullcontext():
            dossier = cls(folder, new_id, is_lasting=True)
            if not folder.exists(DOSSIER_MARKER):
                folder.write(DOSSIER_MARKER, json.dumps({"format": DOSSIER_FORMAT}).encode())
            # What a killed run left. In a bucket, a run that is still going fails without it.
            for each in (folder / _WORK).items():
                if re.fullmatch(r"[0-9a-f]{12}", each.path.rpartition("/")[2]):
                    Folder(each.path).remove_all()
            work = folder / _WORK / run
            try:
                yield dossier, work
            finally:
                with contextlib.suppress(ChronoglotError):
                    work.remove_all()

    @staticmethod
    def may_oust_a_run(folder: Folder) -> bool:
        return not folder.is_local and bool((folder / _WORK).files())

    @property
    def is_outdated(self) -> bool:
        return self.latest_generation() != self._generation

    def put(self, kind: str, content: bytes, ending: str = "parquet") -> str:
        name = f"{kind}/{shard_name(content).removesuffix('parquet')}{ending}"
        if name not in self._committed:
            self.folder.write(name, content)
        return name

    def read(self, name: str) -> bytes:
        try:
            return self.folder.read(name)
        except FileNotFoundError:
            raise ChronoglotError(
                f"The dossier is damaged: it lacks {self.folder.path(name)}"
            ) from None

    def shard(self, name: str) -> ShardFile:
        return ShardFile(self.folder.url, name)

    def put_timeline(self, timeline: Timeline) -> str:
        record = {"format": TIMELINE_FORMAT, **msgspec.to_builtins(timeline, enc_hook=float)}
        name = self.put("timelines", msgspec.json.encode(record), "json")
        self._timelines[name] = timeline
        return name

    def timeline(self, name: str) -> Timeline:
        if name not in self._timelines:
            self._timelines[name] = timeline_from_json(self.read(name), self.folder.path(name))
        return self._timelines[name]

    @property
    def records(self) -> dict[tuple[str, str], KeptTimeline]:
        return {each.key: each for each in self.manifest.timelines}

    def update(self, *records: KeptTimeline) -> None:
        merged = self.records | {each.key: each for each in records}
        self.manifest.timelines = [merged[key] for key in sorted(merged)]

    def commit(self) -> None:
        """One new file makes all changes count. What they leave unused is then deleted."""
        self._drop_unused()
        live = self._live_files()
        present = [f"{kind}/{name}" for kind in _KINDS for name in (self.folder / kind).files()]
        if missing := sorted(live.difference(present)):
            raise ChronoglotError(
                f"The dossier is damaged: it lacks {self.folder.path(missing[0])}"
            )
        for name in live - self._committed:
            self.folder.flush(name)
        name = self._name(self._generation + 1)
        content = msgspec.json.encode(self.manifest)
        if not self.folder.create(name, content) or self.latest_generation() > self._generation + 1:
            raise ChronoglotError(f"{self.folder.url}: another run has changed this dossier.")
        self.folder.flush(name)
        self._generation, self._committed = self._generation + 1, live
        unused = [each for each in present if _OWN_NAME.fullmatch(each.partition("/")[2])]
        older = [self._name(each) for each in self._generations() if each < self._generation]
        self.folder.each(self.folder.remove, [*older, *set(unused) - live])

    def _drop_unused(self) -> None:
        manifest = self.manifest
        plans, outcomes = ({getattr(t, n) for t in manifest.timelines} for n in ("plan", "outcome"))
        manifest.plans = {key: each for key, each in manifest.plans.items() if key in plans}
        manifest.outcomes = {k: each for k, each in manifest.outcomes.items() if k in outcomes}
        holders = (*manifest.plans.values(), *manifest.deliveries.values())
        shards = {name for each in holders for name in each.shards}  # type: ignore[attr-defined]
        manifest.shards = {name: each for name, each in manifest.shards.items() if name in shards}

    def _live_files(self) -> set[str]:
        manifest = self.manifest
        names = set(manifest.shards)
        for each in manifest.timelines:
            names |= {each.timeline, each.built, each.before, each.events}
        for stories in filter(None, (manifest.stories, manifest.registry)):
            names |= {stories.listed, stories.members}
        names |= {each.listed_in for own in manifest.outcomes.values() for each in own.tallies}
        return names - {""}

    def _generations(self) -> list[int]:
        names = filter(_MANIFEST.fullmatch, (self.folder / _MANIFESTS).files())
        return [int(name.removesuffix(".json")) for name in names]

    def latest_generation(self) -> int:
        return max(self._generations(), default=0)

    def _name(self, generation: int) -> str:
        return f"{_MANIFESTS}/{generation:010}.json"

    def _read(self) -> Manifest:
        path = self.folder.path(name := self._name(self._generation))
        try:
            record = msgspec.json.decode(self.read(name))
            if record["format"] > DOSSIER_FORMAT:
                raise InputError(f"{path} is from a later Chronoglot. Upgrade Chronoglot.")
            return msgspec.json.decode(self.read(name), type=Manifest)
        except (msgspec.MsgspecError, KeyError, TypeError) as error:
            raise InputError(
                f"The dossier is damaged: {path}: {error}. Restore it from a backup, "
                "or move it away to start a new one."
            ) from error
