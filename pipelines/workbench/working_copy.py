"""One timeline as its editor sees it: what was built, with every edit so far."""

import datetime as dt
import functools
from collections.abc import Iterator
from dataclasses import dataclass

from chronoglot.model.events.exact_edits import is_checked, with_exact_edits
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.edit_log import Trail
from chronoglot.pipelines.dossier.site import edition_of
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import KeptTimeline, Plan
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.timelines import Entry, Timeline, TimelineSentence
from chronoglot.transforms.exports.editions import Edition


class OutdatedError(InputError):
    """The page that asked shows something which another tab or a build has changed since."""


@dataclass(frozen=True)
class Line:
    day: dt.date
    sentence: TimelineSentence

    @property
    def id(self) -> str:
        """It outlasts a correction."""
        return f"line-{self.day}-{self.sentence.id}"

    @property
    def key(self) -> str:
        """Of this very wording."""
        return text_key(repr((str(self.day), self.sentence.original, self.sentence.text)))[:16]


@dataclass(frozen=True)
class Day:
    """An entry, or what is left of one that the editor has emptied or dropped."""

    entry: Entry
    dropped: tuple[TimelineSentence, ...]
    is_gone: bool


@dataclass(frozen=True)
class WorkingCopy:
    dossier: Dossier
    record: KeptTimeline
    built: Timeline
    edits: Edits
    trail: Trail

    @functools.cached_property
    def edition(self) -> Edition:
        edited = with_exact_edits(self.built, self.edits)
        return edition_of(self.dossier, self.record, self.edits, edited)

    @property
    def timeline(self) -> Timeline:
        return self.edition.timeline

    @property
    def plan(self) -> Plan | None:
        """None if the dossier lacks its articles."""
        return self.dossier.manifest.plans.get(self.record.plan)

    @functools.cached_property
    def lines(self) -> list[Line]:
        return list(lines_of(self.timeline))

    def line(self, key: str) -> Line:
        if found := next((each for each in self.lines if each.key == key), None):
            return found
        raise OutdatedError("This line was changed in another tab or by a build. Look again.")

    def entry(self, day: dt.date) -> Entry | None:
        return next((each for each in self.timeline.entries if each.date == day), None)

    def built_lines(self, day: dt.date) -> list[TimelineSentence]:
        return [each.sentence for each in lines_of(self.built) if each.day == day]

    def pin_of(self, line: Line) -> Edit | None:
        sentence, exact = line.sentence, self.edits.exact
        own = [pin for pin in exact.pins_on(line.day) if pin.text == sentence.text]
        if own and sentence.edited == "written":
            return own[0]
        return next(
            iter(exact.naming("pin", sentence.original, sentence.article_id, line.day)), None
        )

    def unedited(self, line: Line) -> TimelineSentence:
        """Before the editor corrected or checked it."""
        pin, sentence = self.pin_of(line), line.sentence
        built = (each for each in self.built_lines(line.day) if each.id == sentence.id)
        return pin.line if pin and pin.line else next(built, sentence)

    def has_day_pin(self, day: dt.date) -> bool:
        return any(not (pin.text or pin.names_a_line) for pin in self.edits.exact.pins_on(day))

    def is_checked(self, line: Line) -> bool:
        return is_checked(line.sentence, self.edits.exact)

    def is_new(self, line: Line) -> bool:
        """Whether a build has brought it in since the editor last looked."""
        if self.trail.seen is None or line.key in self.trail.seen:
            return False
        return not (line.sentence.edited or self.pin_of(line) or self.is_checked(line))

    @functools.cached_property
    def to_check(self) -> list[Line]:
        doubted = (each for each in self.lines if each.sentence.warning or self.is_new(each))
        return [each for each in doubted if not self.is_checked(each)]

    def drops_of(self, sentence: TimelineSentence, day: dt.date) -> list[Edit]:
        return self.edits.naming("drop", sentence.original, sentence.article_id, day)

    @functools.cached_property
    def days(self) -> list[Day]:
        exact, shown = self.edits.exact, {each.date: each for each in self.timeline.entries}
        pinned = [Line(pin.date, pin.line) for pin in exact.of_kind("pin") if pin.date and pin.line]
        dropped: dict[dt.date, dict[str, TimelineSentence]] = {}
        for each in {each.sentence.id: each for each in (*lines_of(self.built), *pinned)}.values():
            if any(edit.exact for edit in self.drops_of(each.sentence, each.day)):
                dropped.setdefault(each.day, {})[each.sentence.id] = each.sentence
        return [
            Day(
                shown.get(day) or Entry(date=day, score=0, sentences=()),
                tuple(dropped.get(day, {}).values()),
                is_gone=day not in shown,
            )
            for day in sorted(shown.keys() | dropped.keys() | exact.dropped_days)
        ]


def lines_of(timeline: Timeline) -> Iterator[Line]:
    return (Line(entry.date, each) for entry in timeline.entries for each in entry.sentences)
