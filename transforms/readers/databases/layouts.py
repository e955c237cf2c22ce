"""What the exports of all databases have in common."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.records.fields import plain_name

Record = dict[str, str]

NUMBERED = r"\d+ (?:of|de|sur|von|van|di) \d+"
DOCUMENT = r"do[ck]ument\w{0,2}"
WORD_COUNT = (
    r"(\d[\d,. ]*) ?(?:words?|mots?|wörter|woorden|palabras|parole|palavras|ord|słów|слов\w*|語|字)"
)
COPYRIGHT = re.compile(
    r"(?i)(copyright|©|\(c\)) ?(©|\(c\)|\d{4})|©|.{0,200}(all rights reserved|droits réservés"
    r"|alle rechte vorbehalten|alle rechten voorbehouden|derechos reservados)\.?$"
)
_LABEL = re.compile(r"([^\W\d][^:：\d]{1,44}?)\s?[:：]\s*(.*)", re.DOTALL)


class Bold(str):
    """A paragraph that is all in bold type, in a file that tells."""


@dataclass(frozen=True)
class Block:
    """The paragraphs between two dividers."""

    paragraphs: list[str]
    divider: str
    """The one that belongs to it. Empty if the file ends first."""
    is_last: bool
    number: int


@dataclass(frozen=True)
class Layout:
    sign: re.Pattern[str]
    """Lines that only this layout has. See `lines`."""
    divider: re.Pattern[str]
    read: Callable[[Block], Record | None]
    """None for a cover or a summary. Raises `CutOffError` for an article that is not whole."""
    opens: bool = False
    """Whether a divider stands before each article, or after."""
    is_wrapped: bool = False
    """Whether, in a text file, a paragraph runs over several lines."""
    missing: Callable[[Block], str] = lambda _: ""
    """What the last block shows to be missing after it."""


class CutOffError(Exception):
    pass


def lines(pattern: str) -> re.Pattern[str]:
    """Matches whole lines, in a text with a line feed at each end and single spaces."""
    return re.compile(rf"\n(?:{pattern})(?=\n)", re.IGNORECASE)


def names(listed: str) -> frozenset[str]:
    return frozenset(map(plain_name, listed.split()))


def labelled(paragraph: str) -> tuple[str, str]:
    """The plain name and the value of "Label: value". Both are empty for any other paragraph."""
    found = _LABEL.match(paragraph)
    return (plain_name(found[1]), found[2]) if found else ("", "")


def value_of(paragraphs: Sequence[str], labels: frozenset[str]) -> str:
    return next((value for name, value in map(labelled, paragraphs) if name in labels), "")


def start_of_fields(paragraphs: Sequence[str], sure: int, known: frozenset[str]) -> int:
    """Where the run of fields starts that has `sure` in it. "SMITH: No." is still text."""
    while sure:
        name, value = labelled(paragraphs[sure - 1])
        if not name or (name not in known and ends_a_sentence(value)):
            break
        sure -= 1
    return sure


def stated_length(text: str) -> int:
    found = re.search(WORD_COUNT, text, re.IGNORECASE)
    return int(re.sub(r"\D", "", found[1])[:9]) if found else 0


def length_of(paragraphs: Sequence[str]) -> int:
    return sum(len(each.split()) for each in paragraphs)
