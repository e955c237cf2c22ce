"""What a timeline gained and lost since the run before."""

import datetime as dt
import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from chronoglot.model.dates.brackets import without_dates
from chronoglot.schemas.timelines import Entry, Timeline
from chronoglot.transforms.exports.escaping import json_bytes

FORMAT = 1
_ALIKE = 0.6
_WORD = re.compile(r"\S+\s*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """Entries, oldest first. One has changed if its sentences have, whatever its score did."""

    new: tuple[Entry, ...] = ()
    changed: tuple[tuple[Entry, Entry], ...] = ()
    """Each as it was, and as it is."""
    gone: tuple[Entry, ...] = ()
    reasons: Mapping[dt.date, str] = field(default_factory=dict)
    """Why each is gone: "dropped", "outside", "moved", "withdrawn" or "outranked"."""
    first_run: bool = False
    """Whether there was no timeline before, so that every entry is new."""


def compare_timelines(
    before: Timeline | None, after: Timeline, reasons: Mapping[dt.date, str] | None = None
) -> Changes:
    old = {entry.date: entry for entry in before.entries} if before else {}
    days = {entry.date for entry in after.entries}
    gone = tuple(entry for day, entry in old.items() if day not in days)
    return Changes(
        new=tuple(entry for entry in after.entries if entry.date not in old),
        changed=tuple(
            (old[entry.date], entry)
            for entry in after.entries
            if entry.date in old and _has_changed(old[entry.date], entry, after.language)
        ),
        gone=gone,
        reasons={each.date: (reasons or {}).get(each.date) or "outranked" for each in gone},
        first_run=before is None,
    )


def _has_changed(was: Entry, now: Entry, language: str) -> bool:
    """Lines that were saved with no dates in brackets do not change by gaining them."""
    old, new = (sorted(line.text for line in each.sentences) for each in (was, now))
    return old != new and old != sorted(
        line.text if line.edited else without_dates(line.text, language) for line in now.sentences
    )


def differences(was: Entry, now: Entry) -> list[tuple[str, str]]:
    """The words of both, in runs marked "", "del" or "ins". Unlike lines change as a whole."""
    old, new = _texts(was), _texts(now)
    runs = []
    for line in [each for each in old if each not in new]:
        heirs = [each for each in new if each not in old]
        heir = next(iter(difflib.get_close_matches(line, heirs, 1, _ALIKE)), "")
        old.append(heir)
        words, heirs_words = _WORD.findall(line), _WORD.findall(heir)
        for tag, a, b, c, d in difflib.SequenceMatcher(None, words, heirs_words).get_opcodes():
            sides = (
                [("", words[a:b])]
                if tag == "equal"
                else [("del", words[a:b]), ("ins", heirs_words[c:d])]
            )
            runs += [(mark, "".join(some)) for mark, some in sides if some]
    return runs + [("ins", line) for line in new if line not in old]


def changes_json(timeline: Timeline, changes: Changes) -> bytes:
    return json_bytes(
        {
            "format": FORMAT,
            "topic": timeline.topic,
            "language": timeline.language,
            "first_run": changes.first_run,
            "new": [_as_it_is(entry) for entry in changes.new],
            "changed": [_as_it_is(now) | {"before": _texts(was)} for was, now in changes.changed],
            "gone": [
                {"date": e.date, "before": _texts(e), "reason": changes.reasons[e.date]}
                for e in changes.gone
            ],
        }
    )


def _as_it_is(entry: Entry) -> dict[str, object]:
    warnings = [sentence.warning for sentence in entry.sentences]
    return {"date": entry.date, "sentences": _texts(entry), "warnings": warnings}


def _texts(entry: Entry) -> list[str]:
    """A line that an editor has withheld has no text."""
    return [sentence.text for sentence in entry.sentences if sentence.text]
