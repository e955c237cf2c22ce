"""A timeline job's first pipeline: tonight's input joins the dossier's articles."""

import datetime as dt
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import apache_beam as beam
import msgspec

from chronoglot.pipelines.dossier.deliveries import Comparison, filtered
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.window import Window, is_dated
from chronoglot.pipelines.jobs.intake import Intake, articles_of, input_size, is_large
from chronoglot.pipelines.jobs.left_out import causes, excess_of_rejects, rows_of
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.dossier import Delivery
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import absolute
from chronoglot.schemas.runs import Tally
from chronoglot.schemas.status import Code
from chronoglot.transforms.base import with_all
from chronoglot.transforms.ingest.corpus import ListLeftOut
from chronoglot.transforms.ingest.keeping import KeepArticles, KeptShard
from chronoglot.transforms.ingest.reading import ReadArticles

_EARLIER = "earlier"


@dataclass
class Evidence:
    """The articles that tonight's timelines rest on."""

    shards: list[str] = field(default_factory=list)
    topics: set[str] = field(default_factory=set)
    left_out: list[Tally] = field(default_factory=list)
    new_articles: Counter[str] = field(default_factory=Counter)
    failed: set[str] = field(default_factory=set)
    """Topics whose input cannot be trusted tonight."""
    errors: list[ChronoglotError] = field(default_factory=list)
    latest_night: dt.date | None = None
    """That its {date} inputs have been read for. None if it has none."""


@dataclass(frozen=True)
class _Group:
    """One topic's own inputs, or under "" the shared ones."""

    name: str
    topic: str
    """What all its articles get as their topic, if anything."""
    plain: Sequence[str]
    patterns: Sequence[str]
    has_plain: bool


@dataclass
class Gathering:
    job: Job
    dossier: Dossier
    intake: Intake
    window: Window | None
    """None where {date} in a path means nothing."""

    def run(self) -> Evidence:
        self._evidence, self._unreadable = Evidence(), dict[str, InputError]()
        groups = list(self._groups())
        self._read(groups)
        for group in groups:
            self._join(group)
        evidence, manifest = self._evidence, self.dossier.manifest
        evidence.topics = {t for name in evidence.shards for t in manifest.shards[name].topics}
        if any(group.patterns for group in groups):
            keys = (self._key(group, each) for group in groups for each in group.patterns)
            evidence.latest_night = max(manifest.nights[key] for key in keys)
            self._add_earlier_articles()
        evidence.shards = list(dict.fromkeys(evidence.shards))
        return evidence

    def _groups(self) -> Iterator[_Group]:
        intake = self.intake
        for name, given in {"": intake.paths, **intake.topic_paths}.items():
            paths = [os.fspath(each) for each in given]
            patterns = [each for each in paths if self.window and is_dated(each)]
            plain = [each for each in paths if each not in patterns]
            has_plain = bool(plain or (intake.records and not name))
            if has_plain or patterns:
                yield _Group(name, name or intake.options.topic, plain, patterns, has_plain)

    def _days(self, pattern: str) -> dict[str, dt.date]:
        paths = self.window.paths(pattern) if self.window else {}
        return {absolute(path): day for path, day in paths.items()}

    def _read(self, groups: Sequence[_Group]) -> None:
        job, intake, manifest = self.job, self.intake, self.dossier.manifest
        read = ReadArticles(
            next((group.plain for group in groups if not group.name), ()),
            intake.options,
            store=intake.store,
            topics={group.name: group.plain for group in groups if group.name and group.plain},
            days={
                g.name: {k: d for p in g.patterns for k, d in self._days(p).items()}
                for g in groups
                if g.patterns
            },
            unreadable=self._unreadable.__setitem__ if groups[1:] else None,
        )
        size, folder = input_size(job, intake, read), job.work / "gather"
        pieces = () if intake.records else read.pieces
        self._files = {(how.topic, p.given, p.path) for piece, how in pieces for p in piece.parts}
        if intake.records:
            self._files = {(intake.options.topic, "", each.file) for each in intake.records}

        def build(pipeline: beam.Pipeline) -> None:
            left_out = ListLeftOut(folder)
            keep = KeepArticles(
                self.dossier.folder.url, manifest.shards, manifest.forgotten, left_out
            )
            kept = articles_of(pipeline, intake, read, left_out) | keep
            _ = (
                (kept, *left_out.tallies)
                | beam.Flatten()
                | with_all(lambda found: folder.write("found", _packed(found)))
            )

        knows_files = is_large(size) and pieces and job.store and job.runner.is_local
        parallel = is_large(size, read.share_unread() if knows_files else 1)
        job.run("gather", "Reading the articles", build, parallel)
        found = b"[[],[]]" if job.runner.is_dry_run else folder.read("found")
        kept, self._evidence.left_out = msgspec.json.decode(
            found, type=tuple[list[KeptShard], list[Tally]]
        )
        self._shards: dict[tuple[str, str], list[str]] = defaultdict(list)
        for each in sorted(kept, key=lambda each: each.shard.name):
            manifest.shards[each.shard.name] = each.shard
            self._shards[each.topic or intake.options.topic, each.given].append(each.shard.name)
        self._rejected, self._broken = Counter[str](), set[str]()
        for row in rows_of(self._evidence.left_out, "rejected"):
            self._rejected[row["file"]] += 1
            self._broken |= {row["file"]} if row["is_damage"] else set()

    def _join(self, group: _Group) -> None:
        evidence, manifest = self._evidence, self.dossier.manifest
        error: ChronoglotError | None = self._unreadable.get(group.name)
        code = Code.INPUT_FAILED
        if not error:
            compared = dict(self._comparisons(group))
            excess = self._excess_of_rejects(compared.values())
            for key, each in compared.items():
                self._accept(key, each, group, is_trusted=not excess)
            if excess:
                error = ChronoglotError(excess + causes(self.job, evidence.left_out))
                code = Code.TOO_MANY_REJECTED
        for pattern in group.patterns:
            key, last = self._key(group, pattern), self.job.stamp.night
            manifest.nights[key] = max(last, manifest.nights.get(key, last))
        patterns = {self._key(group, each) for each in group.patterns}
        plain = {self._key(group, "")} if group.has_plain else set()
        deliveries = manifest.deliveries.items()
        shards = [
            n for key, d in deliveries if key in plain or d.pattern in patterns for n in d.shards
        ]
        evidence.shards += shards
        if error:
            evidence.errors.append(error)
            evidence.failed |= {t for name in shards for t in manifest.shards[name].topics}
            evidence.failed |= {group.topic} - {""}
            self.job.warn(
                f"The input of {group.name or 'the shared topics'} failed.",
                code,
                group.name,
                f" {error}",
            )

    def _comparisons(self, group: _Group) -> Iterator[tuple[str, Comparison]]:
        files = defaultdict[str, list[str]](list)
        for topic, given, path in self._files:
            files[given] += [path] * (topic == group.topic)
        inputs = [("", "")] * group.has_plain
        for pattern in group.patterns:
            days = self._days(pattern)
            if any(files[day] for day in days):
                inputs += [(self._key(group, pattern), day) for day in days]
            else:
                self._note_absence(group, pattern, days)
        for pattern, given in inputs:
            key = self._key(group, given)
            held = self.dossier.manifest.deliveries.get(key, Delivery(pattern, ()))
            rejected = {path: self._rejected[path] for path in files[given] if self._rejected[path]}
            read = Delivery(pattern, tuple(self._shards[group.topic, given]), rejected)
            yield key, Comparison.of(self.dossier, held, read, self._broken & rejected.keys())

    def _note_absence(self, group: _Group, pattern: str, days: Collection[str]) -> None:
        """A window with no file at all is more likely a lost mount than a withdrawal."""
        manifest, window = self.dossier.manifest, self.window
        absence = (
            f"{pattern}: matches nothing from {window and window.first} to {window and window.last}"
        )
        if any(self._key(group, day) in manifest.deliveries for day in days):
            message = "All files of an input's window have vanished. Their articles are kept."
            self.job.warn(message, Code.INPUT_VANISHED, group.name, f" {absence}")
        elif all(
            each.pattern != self._key(group, pattern) for each in manifest.deliveries.values()
        ):
            self._evidence.errors.append(InputError(absence))
            self.job.warn(
                "An input has never had a file.", Code.NO_INPUT, group.name, f" {absence}"
            )

    def _excess_of_rejects(self, compared: Collection[Comparison]) -> str:
        """The share holds for the whole window, and for what is new in it."""
        shards, most = self.dossier.manifest.shards, self.intake.max_rejected
        names = (name for each in compared for name in each.read.shards)
        used = sum(share.articles for name in names for share in shards[name].topics.values())
        rejected = sum(n for each in compared for n in each.read.rejected.values())
        # What a damaged file held before is kept, so its damage is no reason to stop.
        rejected -= sum(each.rejects_of_losses for each in compared)
        new = sum(each.new_articles.total() for each in compared)
        new_rejects = sum(each.new_rejects for each in compared)
        return excess_of_rejects(rejected, rejected + used, most) or excess_of_rejects(
            new_rejects, new_rejects + new, most, "new "
        )

    def _accept(self, key: str, compared: Comparison, group: _Group, is_trusted: bool) -> None:
        manifest, pattern = self.dossier.manifest, compared.read.pattern
        is_backfill = (
            self.window and manifest.nights.get(pattern, self.window.last) > self.window.last
        )
        if is_trusted:
            rejected = compared.read.rejected
            joined = compared.adding(rejected) if is_backfill else compared.replacing()
            for file in sorted(compared.damaged):
                message = (
                    f"{self.job.places.relative(file)} is damaged. What it held before is kept."
                )
                self.job.warn(message, Code.DAMAGED_FILE, group.name)
        else:
            # Its good articles must not be lost when they leave the window.
            joined = compared.adding(compared.held.rejected) if pattern else compared.held
        self._evidence.new_articles += compared.new_articles
        if joined.shards or joined.rejected:
            manifest.deliveries[key] = joined
        else:
            manifest.deliveries.pop(key, None)

    def _add_earlier_articles(self) -> None:
        """Those of tonight's topics that came by another pattern, or by plain paths."""
        evidence, manifest = self._evidence, self.dossier.manifest
        tonight = {path for _, _, path in self._files}
        for key, plan in manifest.plans.items():
            is_seed = not plan.is_dated and not evidence.topics.isdisjoint(plan.topics)
            if is_seed and f"{_EARLIER} {key}" not in manifest.deliveries:
                shards = filtered(self.dossier, plan.shards, lambda each: each.file not in tonight)
                manifest.deliveries[f"{_EARLIER} {key}"] = Delivery(_EARLIER, tuple(shards))
        dated = (
            name for each in manifest.deliveries.values() if each.pattern for name in each.shards
        )
        evidence.shards += [n for n in dated if evidence.topics & manifest.shards[n].topics.keys()]

    def _key(self, group: _Group, path: str) -> str:
        """Relative to the dossier, so that the two can be moved together."""
        if path and "://" not in path and self.dossier.folder.is_local:
            path = os.path.relpath(absolute(path), self.dossier.folder.url).replace(os.sep, "/")
        return f"{group.topic}\n{path}"


def _packed(found: Sequence[object]) -> bytes:
    kinds = (KeptShard, Tally)
    return msgspec.json.encode([[each for each in found if type(each) is kind] for kind in kinds])
