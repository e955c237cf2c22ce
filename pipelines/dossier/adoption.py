"""Taking into a dossier the timelines that an output folder has, and it lacks."""

import html
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import msgspec

from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.edit_log import EditLog
from chronoglot.pipelines.dossier.story_registry import keep_stories
from chronoglot.schemas.dossier import KeptTimeline
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.site import HISTORY_FILE, PAGE_FILE, TIMELINE_FILE, History
from chronoglot.schemas.timeline_json import timeline_from_json

_log = logging.getLogger("chronoglot")

_TIMELINE = re.compile(rf"([^./][^/]*/[\w-]+)/{TIMELINE_FILE}")
_EDITS_IN_A_PAGE = re.compile(r'<section id="editor"[^>]* data-state="([^"]*)"')


def adopt(dossier: Dossier, output: Folder, files: Iterable[str]) -> None:
    """They have no articles behind them, so they stay as they are until a build covers them."""
    known, records = {each.folder for each in dossier.manifest.timelines}, dossier.records
    for place in sorted({found[1] for found in map(_TIMELINE.fullmatch, files) if found} - known):
        folder = output / place
        content = folder.read(TIMELINE_FILE)
        try:
            timeline = timeline_from_json(content, folder.path(TIMELINE_FILE))
        except InputError as error:
            if "Upgrade" in str(error):
                raise
            _log.warning("%s", error)
            continue
        history = _history(folder)
        record = KeptTimeline(
            topic=timeline.topic,
            language=timeline.language,
            folder=place,
            timeline=dossier.put_timeline(timeline),
            before=dossier.put_timeline(history.before) if history.before else "",
            history=replace(history, before=None),
        )
        records.setdefault(record.key, record)
        log = EditLog(dossier.folder)
        if (
            timeline.edits
            and dossier.is_lasting
            and log.is_empty
            and (own := _edits_in_page(folder))
        ):
            log.replace(own)
    dossier.update(*records.values())
    if not dossier.manifest.stories:
        keep_stories(dossier, output)


def _history(folder: Folder) -> History:
    """Empty if there is none, or if it is damaged: only marks depend on it."""
    try:
        return msgspec.json.decode(folder.read(HISTORY_FILE), type=History)
    except FileNotFoundError:
        return History()
    except msgspec.MsgspecError as error:
        _log.warning("%s cannot be read: %s", folder.path(HISTORY_FILE), error)
        return History()


def _edits_in_page(folder: Folder) -> list[Edit]:
    """A page with an editor in it is the only record of the edits behind its folder."""
    try:
        state = _EDITS_IN_A_PAGE.search(folder.read(PAGE_FILE).decode())
        tables = json.loads(html.unescape(state[1]))["edits"] if state else []
        edits, numbers = msgspec.convert(tables, list[Edit]), Counter[str]()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
    for place, edit in enumerate(edits):
        numbers[edit.kind] += 1
        edits[place] = replace(edit, number=numbers[edit.kind])
    return edits
