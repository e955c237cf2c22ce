"""What a timeline gained and lost since the run before."""

from dataclasses import dataclass

from chronoglot.schemas.timelines import Entry, Timeline
from chronoglot.transforms.io.exports.safety import json_bytes

FORMAT = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """Entries, oldest first. One has changed if its sentences have, whatever its score did."""

    new: tuple[Entry, ...] = ()
    changed: tuple[tuple[Entry, Entry], ...] = ()
    """Each as it was, and as it is."""
    gone: tuple[Entry, ...] = ()
    first_run: bool = False
    """Whether there was no timeline before, so that every entry is new."""


def compare_timelines(before: Timeline | None, after: Timeline) -> Changes:
    old = {entry.date: entry for entry in before.entries} if before else {}
    days = {entry.date for entry in after.entries}
    return Changes(
        new=tuple(entry for entry in after.entries if entry.date not in old),
        changed=tuple(
            (old[entry.date], entry)
            for entry in after.entries
            if entry.date in old and sorted(_texts(old[entry.date])) != sorted(_texts(entry))
        ),
        gone=tuple(entry for day, entry in old.items() if day not in days),
        first_run=before is None,
    )


def changes_json(timeline: Timeline, changes: Changes) -> bytes:
    return json_bytes(
        {
            "format": FORMAT,
            "topic": timeline.topic,
            "language": timeline.language,
            "first_run": changes.first_run,
            "new": [_as_it_is(entry) for entry in changes.new],
            "changed": [_as_it_is(now) | {"before": _texts(was)} for was, now in changes.changed],
            "gone": [{"date": entry.date, "before": _texts(entry)} for entry in changes.gone],
        }
    )


def _as_it_is(entry: Entry) -> dict[str, object]:
    warnings = [sentence.warning for sentence in entry.sentences]
    return {"date": entry.date, "sentences": _texts(entry), "warnings": warnings}


def _texts(entry: Entry) -> list[str]:
    return [sentence.text for sentence in entry.sentences]
