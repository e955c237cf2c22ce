"""Paragraphs from the lines of a PDF, without what is printed in the margins."""

import itertools
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.databases.exports import LAYOUTS
from chronoglot.transforms.readers.documents.paragraphs import Large, unwrapped
from chronoglot.transforms.readers.records.date_lines import is_only_a_date

_PAGE_NUMBER = re.compile(
    r"(?i)[-– ]*\d{1,3}[-– ]*$|\d+ ?/ ?\d+$"
    r"|.{0,60}\b(?:page|página|pagina|seite) \d+(?: ?(?:of|de|sur|von|van|di|/) ?\d+\b.{0,70})?$"
)
_ADDRESS = re.compile(r"https?://[^\s…]+(?= |$)")
_OF_A_BROWSER = re.compile(r"\w+://|\d[\d./-]{5,9},? \d\d?:\d\d")
_FIELD = re.compile(r"[A-ZÀ-Ý][\w /-]{1,30}:\s")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# In points: a browser prints its header and footer this near to the edge, and others this near.
_EDGE, _MARGIN = 30, 75
_NEAR, _FAR, _NARROWEST = 6, 25, 20


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    height: float
    is_hyphenated: bool = False


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    bottom: float
    top: float
    is_scanned: bool = False

    def from_the_edge(self, line: Line) -> float:
        return min(line.bottom - self.bottom, self.top - line.bottom - line.height)


def paragraphs_of(pages: Sequence[Page]) -> tuple[list[str], str]:
    """Also the address that a browser printed in the margin, if any."""
    outermost = Counter(_pattern(line) for page in pages for line in _outermost(page))
    repeated = {text for text, count in outermost.items() if count > max(1, len(pages) / 2)}
    lines: list[Line] = []
    margins: list[str] = []
    for page in pages:
        running = _running_lines(page, repeated, lines)
        margins += [line.text for line in running]
        lines += [line for line in page.lines if line not in running]
    address = next(filter(None, map(_ADDRESS.match, margins)), None)
    is_whole = address and not address[0].endswith("...")
    return list(_paragraphs(lines)), address[0] if address and is_whole else ""


def _outermost(page: Page) -> set[Line]:
    ordered = sorted(page.lines, key=lambda line: line.bottom)
    return {line for line in ordered[:1] + ordered[-1:] if page.from_the_edge(line) < _MARGIN}


def _pattern(line: Line) -> str:
    return re.sub(r"^\d{1,3} | \d{1,3}(?:/\d+)?$", "", line.text)


def _running_lines(page: Page, repeated: set[str], earlier: Sequence[Line]) -> list[Line]:
    outermost = _outermost(page)
    near = [line for line in page.lines if page.from_the_edge(line) < _MARGIN]
    numbers = [line for line in near if _PAGE_NUMBER.match(line.text)]
    # Nexis repeats an article's headline under the number of each later page.
    recent = {line.text for line in earlier[-1000:]} if numbers else set()
    highest = max(
        (line for line in near if line not in numbers), key=lambda e: e.bottom, default=None
    )
    is_numbered_above = highest and any(each.bottom >= highest.bottom for each in numbers)
    return [
        line
        for line in near
        if not _is_a_divider(line.text)
        and (
            line in numbers
            or (page.from_the_edge(line) < _EDGE and _OF_A_BROWSER.match(line.text))
            or (page.from_the_edge(line) < _EDGE and _stands_apart(line, page))
            or (line in outermost and _pattern(line) in repeated and _stands_apart(line, page))
            or (line is highest and is_numbered_above and line.text in recent)
        )
    ]


def _stands_apart(line: Line, page: Page) -> bool:
    gaps = (abs(each.bottom - line.bottom) / max(line.height, 1) for each in page.lines)
    return not any(0.5 < gap < 1.5 for gap in gaps)


def _is_a_divider(text: str) -> bool:
    return any(each.divider.match(f"\n{text}\n") for each in LAYOUTS)


def _paragraphs(lines: Sequence[Line]) -> Iterator[str]:
    held: list[str] = []
    usual = statistics.median(line.height for line in lines) if lines else 0
    for place, line in enumerate(lines):
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), line.text)
        if held and lines[place - 1].is_hyphenated:
            # A hyphen that belongs to the word has a capital or a figure beside it.
            is_broken = held[-1][-1].islower() and text[0].islower()
            held[-1] += text if is_broken else f"-{text}"
        else:
            held.append(text)
        if place + 1 == len(lines) or not _runs_on(lines, place, len(held)):
            yield (Large if line.height > 1.25 * usual else str)(unwrapped(held))
            held = []


def _is_of_a_size(one: Line, other: Line) -> bool:
    return abs(one.height - other.height) <= 0.12 * one.height


def _runs_on(lines: Sequence[Line], place: int, length: int) -> bool:
    """Whether the next line is of the same paragraph, of which this is line number `length`."""
    line, after = lines[place], lines[place + 1]
    if line.is_hyphenated:
        return True
    height = max(line.height, 1)
    if not _is_of_a_size(line, after) or _is_a_divider(after.text):
        return False
    near = lines[max(0, place - _NEAR) : place + _NEAR + 1]
    column = [
        each
        for each in lines[max(0, place - _FAR) : place + _FAR]
        if each.left < line.right and each.right > line.left and _is_of_a_size(line, each)
    ]
    steps = [a.bottom - b.bottom for a, b in itertools.pairwise(near)]
    usual = min((step for step in steps if step > 0.8 * height), default=height)
    width = max((each.right - each.left for each in column), default=0)
    room = width - (line.right - line.left)
    word = (after.right - after.left) * (min(len(after.text.split()[0]), 20) + 1) / len(after.text)
    # Lines may be broken by their number of characters, so this allows for more than the word.
    is_full = room < word + 0.15 * width and width > _NARROWEST * height / 2
    is_open = not ends_a_sentence(line.text)
    if is_open and after.text[0].islower() and not _ADDRESS.match(after.text):
        return is_full or length > 1 or len(line.text) > 40
    step = line.bottom - after.bottom
    if step > 1.25 * usual or not (is_open or 0 < step < 1.7 * height) or _FIELD.match(after.text):
        return False
    is_large = line.height > 1.2 * min(each.height for each in near)
    if is_only_a_date(line.text) or (is_only_a_date(after.text) and (length == 1 or not is_open)):
        return False
    return is_full or (is_large and is_open and after.right - after.left < line.right - line.left)
