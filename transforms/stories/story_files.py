"""stories.json, and the Parquet file of which article is in which story."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import msgspec
import pyarrow as pa
from apache_beam.io.filesystems import FileSystems

from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.stories import MEMBERS_FILE, STORIES_FILE, STORIES_FORMAT, Member, StoryList
from chronoglot.transforms.exports.escaping import json_bytes
from chronoglot.transforms.files import open_raw, read_table, write_bytes, write_table

_log = logging.getLogger("chronoglot")


def write_stories(folder: str, found: StoryList, members: Iterable[Member]) -> None:
    write_table(f"{folder}/{MEMBERS_FILE}", to_table(members, Member))
    write_bytes(f"{folder}/{STORIES_FILE}", json_bytes(asdict(found)))


def stories_from_json(content: bytes, name: str) -> StoryList:
    found = msgspec.json.decode(content, type=StoryList)
    if found.format > STORIES_FORMAT:
        raise InputError(f"{name} is from a later Chronoglot. Upgrade Chronoglot.")
    return found


def read_last_stories(folders: Sequence[str]) -> tuple[StoryList | None, dict[str, str]]:
    """The list in the first folder that has a sound one, and the story of each of its articles."""
    for folder in folders:
        listed, members = f"{folder}/{STORIES_FILE}", f"{folder}/{MEMBERS_FILE}"
        if FileSystems.exists(listed) and FileSystems.exists(members):
            try:
                with open_raw(listed) as file:
                    found = stories_from_json(file.read(), listed)
                rows = from_table(read_table(members), Member, members)
                return found, {row.article_id: row.story for row in rows}
            except (msgspec.MsgspecError, pa.ArrowException, OSError) as error:
                _log.warning("%s is damaged, so stories may get new ids: %s", listed, error)
    return None, {}
