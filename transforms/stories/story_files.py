"""stories.json, and the Parquet file of which article is in which story."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import msgspec
import pyarrow as pa

from chronoglot.schemas.arrow import to_table
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.parquet import parquet_bytes, records_in
from chronoglot.schemas.stories import MEMBERS_FILE, STORIES_FILE, STORIES_FORMAT, Member, StoryList
from chronoglot.transforms.exports.escaping import json_bytes

_log = logging.getLogger("chronoglot")


def write_stories(folder: Folder, found: StoryList, members: Iterable[Member]) -> None:
    folder.write(MEMBERS_FILE, parquet_bytes(to_table(members, Member)))
    folder.write(STORIES_FILE, json_bytes(asdict(found)))


def stories_from_json(content: bytes, name: str) -> StoryList:
    found = msgspec.json.decode(content, type=StoryList)
    if found.format > STORIES_FORMAT:
        raise InputError(f"{name} is from a later Chronoglot. Upgrade Chronoglot.")
    return found


def read_last_stories(folders: Sequence[str]) -> tuple[StoryList | None, dict[str, str]]:
    """The list in the first folder that has a sound one, and the story of each of its articles."""
    for folder in map(Folder, folders):
        if folder.exists(STORIES_FILE) and folder.exists(MEMBERS_FILE):
            listed = folder.path(STORIES_FILE)
            try:
                found = stories_from_json(folder.read(STORIES_FILE), listed)
                rows = records_in(folder.path(MEMBERS_FILE), Member)
                return found, {row.article_id: row.story for row in rows}
            except (msgspec.MsgspecError, pa.ArrowException, OSError) as error:
                _log.warning("%s is damaged, so stories may get new ids: %s", listed, error)
    return None, {}
