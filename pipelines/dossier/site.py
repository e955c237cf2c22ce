"""The output folder's files, as a function of the dossier."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace

from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.rendering import Renderer
from chronoglot.pipelines.dossier.story_registry import stories_of
from chronoglot.pipelines.dossier.withholding import as_compared, without_dropped
from chronoglot.pipelines.runtime.publishing import Publication
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import KeptTimeline
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.runs import REJECTED_FILE, RUN_FILE, SKIPPED_FILE
from chronoglot.schemas.site import TIMELINE_FILE, Site, Stamp
from chronoglot.schemas.stories import MEMBERS_FILE, STORIES_FILE, StoryList
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.escaping import json_bytes
from chronoglot.transforms.exports.files import FOLDER_FILES
from chronoglot.transforms.exports.index_and_feed import Card, front_files
from chronoglot.transforms.exports.table import TIMELINES_PER_PART, table_file
from chronoglot.transforms.readers.edits_file import for_targets


def own_edits(record: KeptTimeline, edits: Sequence[Edit], dossier: Dossier) -> Edits:
    """An edit may name a query's timeline, or unless it is exact the topic of its articles."""
    plan = dossier.manifest.plans.get(record.plan)
    targets = {request.target for request in plan.requests} if plan else {record.language}
    names = {record.topic, record.source or record.topic}

    def is_own(edit: Edit) -> bool:
        line, forgotten = edit.line, dossier.manifest.forgotten
        if line and forgotten.has(line.article_id, line.url, line.published):
            return False
        topics = {record.topic} if edit.exact else names
        return any(edit.is_for(topic, record.language) for topic in topics)

    return Edits(tuple(filter(is_own, for_targets(edits, targets))))


def digest_of(edits: Edits) -> str:
    """Of those that take a pipeline."""
    return text_key(repr(edits.steering.each)) if edits.steering.each else ""


def exact_digest_of(edits: Edits) -> str:
    return text_key(repr(edits.each)) if edits.exact.each else ""


def shown(dossier: Dossier) -> list[KeptTimeline]:
    retired = dossier.manifest.retired
    return [t for t in dossier.manifest.timelines if t.topic not in retired and not t.is_deleted]


def latest_stamp(dossier: Dossier) -> Stamp | None:
    stamps = filter(None, (each.history.built for each in dossier.manifest.timelines))
    return max(stamps, key=lambda each: (each.time, each.night), default=None)


def follow_deletions(
    dossier: Dossier, present: Collection[str], wanted: Collection[object]
) -> None:
    """A timeline that the output has lost comes back only if its key is `wanted` tonight."""
    dossier.update(
        *(
            replace(
                t, is_deleted=t.key not in wanted and f"{t.folder}/{TIMELINE_FILE}" not in present
            )
            for t in dossier.manifest.timelines
        )
    )


def stage_site(
    publication: Publication,
    dossier: Dossier,
    edits: Sequence[Edit],
    present: Collection[str],
    stamp: Stamp,
) -> None:
    """Of the site's files, those that the output has already, among `present`, are left alone."""
    records = dossier.manifest.timelines
    publication.retired = {each.folder for each in records} - {e.folder for e in shown(dossier)}
    publication.known = {f"{each.folder}/{name}" for each in records for name in FOLDER_FILES}
    is_continued = any(f"{each.folder}/{TIMELINE_FILE}" in present for each in records)
    publication.known |= {RUN_FILE, REJECTED_FILE, SKIPPED_FILE} if is_continued else set()

    @functools.lru_cache(maxsize=len(FOLDER_FILES))
    def published(name: str) -> bytes | None:
        return publication.output.read(name) if name in present else None

    renderer = Renderer(dossier.folder, published)
    for name, content in _site_files(dossier, edits, renderer, latest_stamp(dossier) or stamp):
        if published(name) == content:
            publication.kept.add(name)
        else:
            publication.staged.write(name, content)
        if is_continued:
            publication.known.add(name)
    renderer.save()
    publication.known &= set(present)


def _site_files(
    dossier: Dossier, edits: Sequence[Edit], renderer: Renderer, stamp: Stamp
) -> Iterator[tuple[str, bytes]]:
    manifest, records, languages = dossier.manifest, shown(dossier), defaultdict(list)
    for each in records:
        languages[each.topic].append(each.language)
    parts = {topic: number // TIMELINES_PER_PART for number, topic in enumerate(languages)}
    cards, tables = [], defaultdict[int, list[Timeline]](list, {0: []})
    for record in records:
        own = own_edits(record, edits, dossier)
        edition = edition_of(dossier, record, own, dossier.timeline(record.timeline))
        edition = replace(edition, languages=tuple(languages[record.topic]))
        yield from renderer.files(edition, record.folder)
        cards.append(Card.of(edition, record.folder, stamp.night))
        tables[parts[record.topic]].append(edition.timeline)
    yield from (table_file(*part) for part in tables.items())
    stories = _shown_stories(dossier, languages)
    if stories and manifest.stories:
        yield STORIES_FILE, json_bytes(asdict(stories))
        yield MEMBERS_FILE, dossier.read(manifest.stories.members)
    yield from front_files(cards, Site(stamp=stamp, id=manifest.id, stories=stories)).items()


def _shown_stories(dossier: Dossier, topics: Collection[str]) -> StoryList | None:
    """Without those that are retired. None unless the site has a timeline of one."""
    if not (kept := dossier.manifest.stories):
        return None
    found = stories_of(dossier, kept)
    left = tuple(each for each in found.stories if each.id not in dossier.manifest.retired)
    return replace(found, stories=left) if any(each.id in topics for each in left) else None


def edition_of(dossier: Dossier, record: KeptTimeline, own: Edits, timeline: Timeline) -> Edition:
    """What may be published of `timeline`, which has the exact ones among its `own` edits."""
    if digest_of(own) != record.edits:
        timeline = without_dropped(timeline, own.steering)
    before = as_compared(dossier.timeline(record.before), timeline, own) if record.before else None
    return Edition(
        timeline=timeline,
        history=replace(record.history, before=before),
        is_rebuilt=record.is_current,
        silent_since=record.silent_since,
    )
