"""Timelines and their lines in the terminal."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from chronoglot.schemas.timelines import Timeline, TimelineSentence
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.escaping import one_line, web_link
from chronoglot.transforms.exports.localization import Wording

if TYPE_CHECKING:
    from rich.console import Console


@dataclass(frozen=True)
class Screen:
    console: "Console"

    def show(self, *spans: tuple[str, str], indent: int = 0) -> None:
        """Each is a text and its style. Piped lines are not wrapped."""
        from rich.text import Text

        console, width = self.console, min(self.console.width, 100) - indent
        text = Text("  ").join(Text(self._printable(part), style) for part, style in spans if part)
        for line in text.wrap(console, width) if console.is_terminal else [text]:
            line.rstrip()
            console.print(Text(" " * indent) + line, soft_wrap=True)

    def show_line(
        self, line: TimelineSentence, wording: Wording, mark: str = "", is_cited: bool = False
    ) -> None:
        """One that `is_cited` has its original, and its article's day and address."""
        self.show((line.text, ""), indent=2)
        if line.warning:
            # Not every terminal has the warning sign.
            self.show((f"! {wording.warning(line.warning)}", "bold yellow"), indent=4)
        notes = [facts.provenance(line, wording)]
        notes.append(", ".join(map(facts.source_name, facts.sources_of(line))))
        if is_cited:
            notes += [str(line.published or ""), web_link(line.url)]
        if is_cited and not line.is_verbatim:
            self.show((line.original, "italic"), indent=4)
        self.show((" · ".join(filter(None, notes)), "dim"), (mark, "yellow"), indent=4)

    def _printable(self, text: str) -> str:
        encoding = self.console.encoding
        return one_line(text).encode(encoding, "replace").decode(encoding)


def print_timeline(timeline: Timeline, console: "Console") -> None:
    """Prints each day with its sentences and their sources."""
    screen = Screen(console)
    show = screen.show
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
            mark = wording.say("unreported") * facts.is_missed(sentence, entry, timeline)
            screen.show_line(sentence, wording, mark)
        if not entry.sentences:
            show((wording.say("no_sentence"), "italic"), indent=2)
    console.print()
