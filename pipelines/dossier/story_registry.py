"""A dossier's stories: those of the last build, and all that it has ever had."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace

from chronoglot.model.stories.continuity import Registry
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.dossier import KeptStories
from chronoglot.schemas.files import Folder
from chronoglot.schemas.parquet import parquet_bytes, table_in
from chronoglot.schemas.stories import MEMBERS_FILE, STORIES_FILE, Member, StoryList
from chronoglot.transforms.exports.escaping import json_bytes
from chronoglot.transforms.stories.story_files import read_last_stories, stories_from_json


def keep_stories(dossier: Dossier, folder: Folder) -> None:
    """Those that `folder` lists, if any. A story that it lacks stays in the registry."""
    found, homes = read_last_stories([folder.url])
    if not found:
        return
    manifest = dossier.manifest
    manifest.stories = _put(dossier, found, homes)
    members = defaultdict(list)
    for article, story in homes.items():
        members[story].append(article)
    registry = _registry(dossier).after(found.stories, [members[s.id] for s in found.stories])
    every = replace(found, stories=tuple(registry.stories.values()))
    manifest.registry = _put(dossier, every, registry.homes)


def _registry(dossier: Dossier) -> Registry:
    if not (kept := dossier.manifest.registry):
        return Registry()
    earlier = stories_of(dossier, kept).stories
    members = from_table(table_in(dossier.read(kept.members)), Member, "the registry")
    # Splits and mergers are news on their own night alone.
    stories = {each.id: replace(each, split_from=(), merged=()) for each in earlier}
    return Registry(stories, {each.article_id: each.story for each in members})


def members_of(dossier: Dossier, story: str) -> frozenset[str]:
    """The articles whose last story it was."""
    return frozenset(each for each, home in _registry(dossier).homes.items() if home == story)


def stories_of(dossier: Dossier, kept: KeptStories) -> StoryList:
    return stories_from_json(dossier.read(kept.listed), dossier.folder.path(kept.listed))


def lay_out_registry(dossier: Dossier, folder: Folder) -> Folder:
    """As the earlier result that `FindStories` continues."""
    if registry := dossier.manifest.registry:
        folder.write(STORIES_FILE, dossier.read(registry.listed))
        folder.write(MEMBERS_FILE, dossier.read(registry.members))
    return folder


def _put(dossier: Dossier, found: StoryList, homes: Mapping[str, str]) -> KeptStories:
    members = parquet_bytes(to_table(map(Member, homes, homes.values()), Member))
    listed = dossier.put("stories", json_bytes(asdict(found)), "json")
    return KeptStories(listed, dossier.put("stories", members))
