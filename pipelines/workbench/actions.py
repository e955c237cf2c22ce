"""What an editor asks for, as the exact edits that it adds and removes."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from chronoglot.model.events.exact_edits import same_event
from chronoglot.pipelines.workbench.working_copy import Line, OutdatedError, WorkingCopy
from chronoglot.schemas.edits import Edit, EditKind
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.timelines import Entry, Phase, TimelineSentence
from chronoglot.transforms.exports.escaping import one_line, web_link

LONGEST_TEXT, LONGEST_TITLE = 2000, 200
_REPORTS_KEPT = 8


@dataclass(frozen=True, kw_only=True)
class Action:
    """Each field is for the actions that need it. None toggles, so that a repeat is harmless."""

    name: str
    line: str = ""
    """A `Line.key`."""
    day: dt.date | None = None
    text: str = ""
    url: str = ""
    offer: str = ""
    """The id of a sentence that is not on the timeline."""
    step: str = ""
    phase: dt.date | None = None
    """The first day of one."""

    @property
    def date(self) -> dt.date:
        if not self.day:
            raise InputError("Choose a day.")
        return self.day


@dataclass(frozen=True)
class Change:
    label: str
    added: Sequence[Edit] = ()
    removed: Sequence[Edit] = ()


def correct(copy: WorkingCopy, action: Action) -> Change:
    line, text = copy.line(action.line), _text(action.text, LONGEST_TEXT)
    sentence, label = line.sentence, f"Corrected a line of {line.day}"
    if (pin := copy.pin_of(line)) and pin.text:
        return Change(label, [replace(pin, text=text, url=_url(action.url))], [pin])
    if text == one_line(sentence.text):
        return Change(label)
    unedited = copy.unedited(line)
    earlier = copy.edits.exact.naming("correct", unedited.original, unedited.article_id)
    if text == one_line(unedited.text):
        return Change(f"Took back a correction of {line.day}", removed=earlier)
    return Change(
        label, [_naming(copy, "correct", unedited, text=text), *_holds(copy, line)], earlier
    )


def drop(copy: WorkingCopy, action: Action) -> Change:
    line = copy.line(action.line)
    label = f"Dropped a line of {line.day}"
    if (pin := copy.pin_of(line)) and pin.text:
        return Change(label, removed=[pin])
    return Change(label, [_naming(copy, "drop", copy.unedited(line))])


def restore(copy: WorkingCopy, action: Action) -> Change:
    days = (each for each in copy.days if each.entry.date == action.date)
    lines = (line for each in days for line in each.dropped if line.id == action.offer)
    drops = [edit for line in lines for edit in copy.drops_of(line, action.date) if edit.exact]
    return Change(f"Restored a line of {action.date}", removed=drops)


def move(copy: WorkingCopy, action: Action) -> Change:
    line, day = copy.line(action.line), _open_day(copy, action.date)
    label, pin = f"Moved a line from {line.day} to {day}", copy.pin_of(line)
    if day == line.day:
        return Change(label)
    moved = _placed(copy, replace(_with_line(copy, line, pin), date=day, first=False))
    return Change(label, [moved], [pin] if pin else [])


def put_first(copy: WorkingCopy, action: Action) -> Change:
    line = copy.line(action.line)
    pin = copy.pin_of(line)
    others = [each for each in copy.edits.exact.pins_on(line.day) if each.first and each != pin]
    added = [replace(_with_line(copy, line, pin), first=True)]
    added += [replace(each, first=False) for each in others]
    return Change(f"Put a line of {line.day} first", added, [*filter(None, [pin]), *others])


def check(copy: WorkingCopy, action: Action) -> Change:
    line = copy.line(action.line)
    edit = _naming(copy, "check", line.sentence, text=one_line(line.sentence.text))
    return Change(f"Checked a line of {line.day}", [edit])


def uncheck(copy: WorkingCopy, action: Action) -> Change:
    line = copy.line(action.line)
    checks = copy.edits.exact.naming("check", line.sentence.original, line.sentence.article_id)
    return Change(f"Unchecked a line of {line.day}", removed=checks)


def write(copy: WorkingCopy, action: Action) -> Change:
    day, text = _open_day(copy, action.date), _text(action.text, LONGEST_TEXT)
    pin = _edit(copy, "pin", date=day, text=text, url=_url(action.url))
    return Change(f"Wrote a line for {day}", [pin])


def add(copy: WorkingCopy, action: Action, sentence: TimelineSentence) -> Change:
    """Puts a sentence on a day, in place of `action.line` if that is given."""
    day, exact = _open_day(copy, action.date), copy.edits.exact
    drops = copy.drops_of(sentence, day)
    if filed := [each for each in drops if not each.exact]:
        raise InputError(f"The edits file drops this sentence, in {filed[0].label}.")
    pins, label = exact.naming("pin", sentence.original, sentence.article_id), "Added a line to"
    pin, replaces = _pin(copy, Line(day, sentence)), list[str]()
    if action.line:
        old, label = copy.line(action.line), "Chose another sentence for"
        replaces.append(old.sentence.original)
        if old_pin := copy.pin_of(old):
            pin, pins = replace(pin, first=old_pin.first), [*pins, old_pin]
    # What the pins that go had displaced must not come back.
    replaces += [original for each in pins for original in each.replaces]
    pin = _placed(copy, replace(pin, replaces=tuple(replaces)))
    return Change(f"{label} {day}", [pin], [*drops, *pins])


def pin_day(copy: WorkingCopy, action: Action) -> Change:
    pins = [_edit(copy, "pin", date=action.date), *_holds_of_day(copy, action.date)]
    return Change(f"Pinned {action.date}", pins)


def unpin_day(copy: WorkingCopy, action: Action) -> Change:
    """The lines that the editor has corrected, chosen or marked stay held."""
    day, exact = action.date, copy.edits.exact
    is_key = any(each.date == day and each.major for each in exact.of_kind("key"))
    displaced = {o for pin in exact.of_kind("pin") for o in pin.replaces if o != pin.original}
    built = {each.original for each in copy.built_lines(day)} - displaced
    plain = (s for s in _entry(copy, day).sentences if s.original in built and not s.edited)
    holds = [_pin(copy, each) for each in _on(day, plain) if not is_key]
    return Change(f"Unpinned {day}", removed=[_edit(copy, "pin", date=day), *holds])


def drop_day(copy: WorkingCopy, action: Action) -> Change:
    return Change(f"Dropped {action.date}", [_edit(copy, "drop", date=action.date)])


def restore_day(copy: WorkingCopy, action: Action) -> Change:
    drops = copy.edits.exact.of_kind("drop")
    own = [each for each in drops if each.date == action.date and not each.names_a_line]
    return Change(f"Restored {action.date}", removed=own)


def mark_key(copy: WorkingCopy, action: Action) -> Change:
    day, major = action.date, action.name == "key"
    earlier = [each for each in copy.edits.exact.of_kind("key") if each.date == day]
    added = [_edit(copy, "key", date=day, major=major), *(_holds_of_day(copy, day) * major)]
    return Change(f"Made {day} {'a key event' if major else 'an ordinary day'}", added, earlier)


def set_title(copy: WorkingCopy, action: Action) -> Change:
    edit = _edit(copy, "title", text=_text(action.text, LONGEST_TITLE))
    earlier = [each for each in copy.edits.exact.of_kind("title") if each.topic and each.target]
    return Change("Set the title", [edit], earlier)


def set_phase(copy: WorkingCopy, action: Action) -> Change:
    """Renames `action.phase` or moves its start. With none, a new one begins on that day."""
    phases, start = copy.timeline.phases, action.date
    name, days = _text(action.text, LONGEST_TITLE), [each.date for each in copy.timeline.entries]
    own = _phase(copy, action.phase) if action.phase else None
    if own and (own.name, own.start) == (name, start):
        return Change("")
    others = [each for each in phases if each != own]
    later = [each.start for each in others if each.start > (own.start if own else start)]
    before = [each for each in others if each.start <= (own.start if own else start)][-1:]
    ends = [day for day in days if start <= day < min(later, default=dt.date.max)]
    if not ends or any(start <= min(d for d in days if d >= each.start) for each in before):
        raise InputError("Each phase needs a day of the timeline that no other has.")
    if own and not before and start > days[0]:
        raise InputError("The first phase begins with the timeline's first day.")
    added = [_edit(copy, "phase", date=start, end=ends[-1], text=name)]
    changed = [own.start] if own else []
    if not own or own.start != start:
        added += [_lasting(copy, each, start - dt.timedelta(1)) for each in before]
        changed += [each.start for each in before]
    return Change(
        f"{'Changed' if own else 'Began'} a phase on {start}", added, _phase_edits(copy, changed)
    )


def join_phase(copy: WorkingCopy, action: Action) -> Change:
    own = _phase(copy, action.date)
    if not (before := [each for each in copy.timeline.phases if each.start < own.start]):
        raise InputError("The first phase has none before it.")
    removed = _phase_edits(copy, [own.start, before[-1].start])
    return Change(
        f"Joined the phase of {own.start} to the one before",
        [_lasting(copy, before[-1], own.end)],
        removed,
    )


ACTIONS: dict[str, Callable[[WorkingCopy, Action], Change]] = {
    "correct": correct,
    "drop": drop,
    "restore": restore,
    "move": move,
    "first": put_first,
    "check": check,
    "uncheck": uncheck,
    "write": write,
    "pin-day": pin_day,
    "unpin-day": unpin_day,
    "drop-day": drop_day,
    "restore-day": restore_day,
    "key": mark_key,
    "unkey": mark_key,
    "title": set_title,
    "phase": set_phase,
    "join-phase": join_phase,
}


def _edit(copy: WorkingCopy, kind: EditKind, **fields: Any) -> Edit:
    topic, target = copy.record.key
    return Edit(kind=kind, topic=topic, target=target, exact=True, **fields)


def _phase(copy: WorkingCopy, start: dt.date) -> Phase:
    if found := next((each for each in copy.timeline.phases if each.start == start), None):
        return found
    raise OutdatedError("This phase was changed in another tab or by a build. Look again.")


def _phase_edits(copy: WorkingCopy, starts: Sequence[dt.date]) -> list[Edit]:
    return [each for each in copy.edits.exact.of_kind("phase") if each.date in starts]


def _lasting(copy: WorkingCopy, phase: Phase, end: dt.date) -> Edit:
    """Its name stays automatic, unless the editor gave it."""
    name = next((each.text for each in _phase_edits(copy, [phase.start])), "")
    return _edit(copy, "phase", date=phase.start, end=end, text=name)


def _naming(copy: WorkingCopy, kind: EditKind, line: TimelineSentence, /, **fields: Any) -> Edit:
    return _edit(copy, kind, original=line.original, article_id=line.article_id, **fields)


def _pin(copy: WorkingCopy, line: Line) -> Edit:
    kept = line.sentence
    if event := kept.event:
        kept = replace(kept, event=replace(event, reports=event.reports[:_REPORTS_KEPT]))
    articles = sum(each.articles for each in copy.built.coverage)
    return _placed(copy, _naming(copy, "pin", kept, date=line.day, line=kept, articles=articles))


def _placed(copy: WorkingCopy, pin: Edit) -> Edit:
    """It also stands for later tellings of its event, unless the editor has one beside it."""
    if not (pin.line and pin.date):
        return pin
    others = [each for each in dict.fromkeys(pin.replaces) if each != pin.original]
    beside = (e for e in copy.built_lines(pin.date) if e.original not in (pin.original, *others))
    is_alone = not any(same_event(each, pin.line) for each in beside)
    return replace(pin, replaces=(*others, *[pin.original] * is_alone))


def _with_line(copy: WorkingCopy, line: Line, pin: Edit | None) -> Edit:
    """The line's pin, in a form that needs nothing of the build."""
    if pin and (pin.text or pin.line):
        return pin
    return _pin(copy, Line(line.day, copy.unedited(line)))


def _holds(copy: WorkingCopy, *lines: Line) -> list[Edit]:
    """So that the news cannot push these lines off."""
    return [_with_line(copy, each, None) for each in lines if not copy.pin_of(each)]


def _holds_of_day(copy: WorkingCopy, day: dt.date) -> list[Edit]:
    return _holds(copy, *_on(day, _entry(copy, day).sentences))


def _on(day: dt.date, sentences: Iterable[TimelineSentence]) -> list[Line]:
    return [Line(day, each) for each in sentences]


def _entry(copy: WorkingCopy, day: dt.date) -> Entry:
    if entry := copy.entry(day):
        return entry
    raise OutdatedError(f"{day} is no longer on the timeline.")


def _open_day(copy: WorkingCopy, day: dt.date) -> dt.date:
    if day in copy.edits.steering.dropped_days:
        raise InputError(f"The edits file drops {day}.")
    if day in copy.edits.dropped_days:
        raise InputError(f"{day} is dropped. Restore it first.")
    return day


def _text(given: str, longest: int) -> str:
    if not (text := one_line(given)):
        raise InputError("The text is empty.")
    if len(text) > longest:
        raise InputError(f"The text is longer than the limit of {longest:,} characters.")
    return text


def _url(given: str) -> str:
    if given.strip() and not web_link(given):
        raise InputError("The source's address must start with http:// or https://.")
    return given.strip()
