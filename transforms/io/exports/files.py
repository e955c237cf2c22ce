"""The files of one timeline's folder."""

from collections.abc import Callable

from chronoglot.schemas.timeline_json import timeline_record
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.io.exports.changes import Changes, changes_json
from chronoglot.transforms.io.exports.formats import to_csv, to_markdown, to_text, to_timelinejs
from chronoglot.transforms.io.exports.pages import timeline_page
from chronoglot.transforms.io.exports.safety import json_bytes

EXPORTS: dict[str, Callable[[Timeline], bytes]] = {
    "timeline.json": lambda timeline: json_bytes(timeline_record(timeline)),
    "timeline.txt": to_text,
    "timeline.md": to_markdown,
    "timeline.csv": to_csv,
    "timelinejs.json": to_timelinejs,
}


def render_timeline(timeline: Timeline, changes: Changes | None = None) -> dict[str, bytes]:
    """The content of each file, by name. `changes` adds changes.json, and marks on the page."""
    files = {name: export(timeline) for name, export in EXPORTS.items()}
    files["timeline.html"] = timeline_page(timeline, changes)
    if changes is not None:
        files["changes.json"] = changes_json(timeline, changes)
    return files
