"""What a timeline opens with, the same on the page, in Word and in Markdown."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass

from chronoglot.schemas.timelines import Entry, Phase, Timeline, TimelineSentence
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.escaping import one_line, site_name
from chronoglot.transforms.exports.localization import Wording

_AT_A_GLANCE, _OUTLETS_NAMED = 5, 4

Line = tuple[dt.date, TimelineSentence]


@dataclass(frozen=True)
class Brief:
    basis: str
    """Its days, articles, languages and outlets."""
    key_events: list[Line]
    """None in a timeline that can be taken in at once."""
    phases: dict[dt.date, Phase]
    """By the day of its first entry."""
    unreported: list[Line]

    @classmethod
    def of(cls, timeline: Timeline, wording: Wording) -> "Brief":
        entries = timeline.entries
        major = [(e.date, e.sentences[0]) for e in entries if e.major and e.sentences]
        firsts = ((_first_in(each, entries), each) for each in timeline.phases)
        return cls(
            _basis(timeline, wording) if entries else wording.say("empty"),
            major if len(entries) > _AT_A_GLANCE else [],
            {day: phase for day, phase in firsts if day},
            [(e.date, s) for e in entries for s in e.sentences if facts.is_missed(s, e, timeline)],
        )

    @property
    def has_sections(self) -> bool:
        return bool(self.key_events or self.phases or self.unreported)


def _first_in(phase: Phase, entries: tuple[Entry, ...]) -> dt.date | None:
    return next((each.date for each in entries if phase.start <= each.date <= phase.end), None)


def _basis(timeline: Timeline, wording: Wording) -> str:
    """It names only outlets that the lines cite."""
    overview = facts.overview(timeline, wording)
    if not timeline.outlets:
        return overview
    lines = (line for entry in timeline.entries for line in entry.sentences if line.article_id)
    cited = Counter(filter(None, (one_line(each.outlet) or site_name(each.url) for each in lines)))
    named = [name for name, _ in facts.most_first(cited)[: min(_OUTLETS_NAMED, timeline.outlets)]]
    listed = wording.marks.comma.join([*named, *"…" * (len(named) < timeline.outlets)])
    return f"{overview} · {wording.say('outlets', timeline.outlets)}" + (
        wording.aside(listed) if named else ""
    )
