"""True and false translations, made from the model-written templates in meaning_templates/.

A template is two lines: a sentence, and its English. `[k cuñado|primo]` is a slot, and slots with
the same letter choose together. The same choice on both sides makes a true translation, and one
different choice a false one. So every word occurs in both, and only comparing tells them apart.
"a/b" are two wordings of one choice. A slot with a single choice, such as `[o then /]`, holds what
a translator is free to add or reword.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TEMPLATES = Path(__file__).with_name("meaning_templates")
ADDED = "a"
"""Its first choice is a clause, and its second is nothing."""
KINDS = {
    ADDED: "added claim",
    "h": "hedge",
    "k": "kin or title",
    "m": "plan or deed",
    "n": "negation",
    "p": "name",
    "q": "quantity",
    "r": "roles",
    "s": "small word",
    "t": "term",
    "u": "term",
    "v": "verb",
    "w": "verb",
}
_SLOT = re.compile(r"\[(\w) ([^\]]*)\]")
_HELD_OUT_EVERY = 6

Choices = dict[str, int]


class Template(NamedTuple):
    language: str
    original: str
    english: str

    def sizes(self) -> dict[str, int]:
        """How many choices each letter has, if several."""
        slots = _SLOT.findall(self.original)
        return {letter: body.count("|") + 1 for letter, body in slots if "|" in body}

    def choose(self, rng: random.Random) -> Choices:
        return {letter: rng.randrange(size) for letter, size in self.sizes().items()}

    def change(self, choices: Choices, letter: str, rng: random.Random) -> Choices:
        others = [each for each in range(self.sizes()[letter]) if each != choices[letter]]
        return choices | {letter: rng.choice(others)}


class Filled(NamedTuple):
    text: str
    spans: dict[str, list[tuple[int, int]]]
    """Where each letter's slots are."""


class Case(NamedTuple):
    """Like a row of the file that meaning.py reads."""

    kind: str
    language: str
    original: str
    good: str
    bad: str


def read_templates(held_out: bool) -> list[Template]:
    templates = []
    for file in sorted(TEMPLATES.glob("??.txt")):
        lines = file.read_text("utf-8").splitlines()
        templates += [
            Template(file.stem, *pair) for pair in zip(lines[::2], lines[1::2], strict=True)
        ]
    return [
        each for place, each in enumerate(templates) if (place % _HELD_OUT_EVERY == 0) == held_out
    ]


def read_free_translations() -> list[Template]:
    """True ones with no slots, as loose as people's. They help to set the limit."""
    lines = (TEMPLATES / "free.tsv").read_text("utf-8").splitlines()
    return [Template(*line.split("\t")) for line in lines]


def fill(template: str, choices: Choices, rng: random.Random) -> Filled:
    text, spans, end = "", defaultdict(list), 0
    for slot in _SLOT.finditer(template):
        letter, body = slot.groups()
        wording = rng.choice(body.split("|")[choices.get(letter, 0)].split("/"))
        text += template[end : slot.start()]
        if wording:
            spans[letter].append((len(text), len(text) + len(wording)))
        text += wording
        end = slot.end()
    text += template[end:]
    return Filled(text[0].upper() + text[1:], spans)


def held_out_cases() -> Iterator[Case]:
    """One case for each slot of the templates that tuning never sees."""
    rng = random.Random(0)
    for template in read_templates(held_out=True):
        for letter in template.sizes():
            true = template.choose(rng)
            if letter in (ADDED, "h", "m"):
                # The faults that matter: a claim is added, a hedge is lost, a plan becomes a deed.
                true[letter] = int(letter == ADDED)
            false = template.change(true, letter, rng)
            original = fill(template.original, true, rng).text
            good, bad = (fill(template.english, each, rng).text for each in (true, false))
            yield Case(KINDS[letter], template.language, original, good, bad)
