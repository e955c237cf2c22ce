"""The files of one timeline's folder."""

from collections.abc import Callable

import msgspec

from chronoglot.schemas.json_text import escaped_json
from chronoglot.schemas.site import CHANGES_FILE, HISTORY_FILE, PAGE_FILE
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
    "timeline.docx": to_docx,
    "timelinejs.json": to_timelinejs,
}


def render_edition(edition: Edition) -> dict[str, bytes]:
    """The content of each file, by name."""
    files = {name: export(edition.timeline) for name, export in EXPORTS.items()}
    files[PAGE_FILE] = timeline_page(edition)
    files[HISTORY_FILE] = escaped_json(msgspec.json.encode(edition.history).decode()).encode()
    files[CHANGES_FILE] = changes_json(edition.timeline, edition.changes)
    return files
