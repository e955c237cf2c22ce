"""A timeline in the terminal."""

from typing import TYPE_CHECKING

from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.escaping import one_line
from chronoglot.transforms.exports.localization import Wording

if TYPE_CHECKING:
    from rich.console import Console


def print_timeline(timeline: Timeline, console: "Console") -> None:
    """Prints each day with its sentences and their sources. Piped lines are not wrapped."""
    from rich.text import Text

    def printable(text: str) -> str:
        return one_line(text).encode(console.encoding, "replace").decode(console.encoding)

    def show(*spans: tuple[str, str], indent: int = 0) -> None:
        text = Text("  ").join(Text(printable(part), style) for part, style in spans if part)
        lines = (
            text.wrap(console, min(console.width, 100) - indent) if console.is_terminal else [text]
        )
        for line in lines:
            line.rstrip()
            console.print(Text(" " * indent) + line, soft_wrap=True)

    wording = Wording(timeline.language)
    foreign = facts.is_wholly_foreign(timeline)
    show((wording.title(timeline), "bold"), (f"[{timeline.language}]", "dim"))
    show((facts.overview(timeline, wording) if timeline.entries else wording.say("empty"), "dim"))
    if foreign:
        show((wording.say("wholly_foreign"), "yellow"))
    if warned := facts.warned_lines(timeline):
        show((wording.say("warned", warned), "yellow"))
    for entry in timeline.entries:
        console.print()
        show(
            (entry.date.isoformat(), "bold cyan"),
            (facts.reasons(entry, wording), "dim"),
            (" · ".join(facts.marks(entry, wording)), "bold"),
        )
        for sentence in entry.sentences:
            show((sentence.text, ""), indent=2)
            if sentence.warning:
                # Not every terminal has the warning sign.
                show((f"! {wording.warning(sentence.warning)}", "bold yellow"), indent=4)
            sources = ", ".join(map(facts.source_name, facts.sources_of(sentence)))
            mark = wording.say("unreported") * facts.is_missed(sentence, entry, timeline)
            show(
                (f"{facts.provenance(sentence, wording)} · {sources}".rstrip(" ·"), "dim"),
                (mark, "yellow"),
                indent=4,
            )
        if not entry.sentences:
            show((wording.say("no_sentence"), "italic"), indent=2)
    console.print()
