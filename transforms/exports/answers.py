"""A question's answers, as JSON and in the terminal."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from chronoglot.schemas.answers import ANSWERS_FORMAT, Answer, asked
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.escaping import json_bytes
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.terminal import Screen

if TYPE_CHECKING:
    from rich.console import Console


def answers_json(question: str, target: str, answers: Sequence[Answer]) -> bytes:
    records = [asdict(each) | {"reports": each.reports} for each in answers]
    about = {"format": ANSWERS_FORMAT, "question": asked(question), "language": target}
    return json_bytes(about | {"answers": records})


def print_answers(answers: Sequence[Answer], target: str, console: "Console") -> None:
    """Those that differ on the number or day come first, and numbers in order of time."""
    wording, screen = Wording(target), Screen(console)
    differing = [each for each in answers if each.differs]
    differing.sort(key=lambda each: each.date if each.is_amount else dt.date.min)
    if not answers:
        screen.show((wording.say("no_answer"), ""))
    for heading, some in (("differ", differing), ("", [e for e in answers if not e.differs])):
        if some and differing:
            screen.show((wording.say(heading or "more", len(some)), "bold yellow"))
        for each in some:
            day = each.date.isoformat()
            screen.show(
                (day if each.is_dated else wording.say("as_of", day=day), "bold cyan"),
                (facts.coverage_of(each.event, wording) if each.event else "", "dim"),
            )
            screen.show_line(each, wording, is_cited=True)
            console.print()
