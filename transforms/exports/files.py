"""The files of one timeline's folder."""

from collections.abc import Callable

import msgspec

from chronoglot.schemas.json_text import escaped_json
from chronoglot.schemas.site import CHANGES_FILE, HISTORY_FILE, PAGE_FILE, WORD_FILE
from chronoglot.schemas.timeline_json import timeline_record
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.changes import changes_json
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.escaping import json_bytes
from chronoglot.transforms.exports.formats import to_csv, to_markdown, to_text, to_timelinejs
from chronoglot.transforms.exports.pages import timeline_page
from chronoglot.transforms.exports.word import to_docx

EXPORTS: dict[str, Callable[[Timeline], bytes]] = {
    "timeline.json": lambda timeline: json_bytes(timeline_record(timeline)),
    "timeline.txt": to_text,
    "timeline.md": to_markdown,
    "timeline.csv": to_csv,
    "timelinejs.json": to_timelinejs,
}
EXPORT_FILES = (*EXPORTS, WORD_FILE)
FOLDER_FILES = (*EXPORT_FILES, PAGE_FILE, HISTORY_FILE, CHANGES_FILE)


def render_edition(edition: Edition) -> dict[str, bytes]:
    """The content of each file, by name."""
    return render_exports(edition) | {PAGE_FILE: timeline_page(edition)} | render_history(edition)


def render_exports(edition: Edition) -> dict[str, bytes]:
    """Those that need no change while the timeline has none."""
    timeline, built = edition.timeline, edition.history.built
    files = {name: export(timeline) for name, export in EXPORTS.items()}
    return files | {WORD_FILE: to_docx(timeline, built)}


def render_history(edition: Edition) -> dict[str, bytes]:
    files = {HISTORY_FILE: escaped_json(msgspec.json.encode(edition.history).decode()).encode()}
    if edition.history.built or edition.history.before:
        files[CHANGES_FILE] = changes_json(edition.timeline, edition.changes)
    return files
