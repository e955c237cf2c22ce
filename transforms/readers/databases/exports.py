"""Cutting an export into its articles."""

import itertools
from collections.abc import Iterable, Iterator

from chronoglot.transforms.readers.databases import europresse, factiva, nexis, proquest
from chronoglot.transforms.readers.databases.layouts import (
    Block,
    CutOffError,
    Layout,
    labelled,
)
from chronoglot.transforms.readers.faults import MAX_RECORD_SIZE, TOO_LARGE, BadRecordError
from chronoglot.transforms.readers.pieces import Rows
from chronoglot.transforms.readers.records.fields import Extracted

# ProQuest numbers its documents as Nexis does, so it comes first.
LAYOUTS = (proquest.LAYOUT, nexis.CLASSIC, nexis.UNI, factiva.LAYOUT, europresse.LAYOUT)
CUT_OFF = "the last article has no end; the file may be truncated"
_LONGEST_SIGN = 200


def layout_of(lines: Iterable[str]) -> Layout | None:
    # Long lines are prose, of which no sign needs more than the start.
    starts = (line if len(line) < _LONGEST_SIGN else line.lstrip()[:24] + "…" for line in lines)
    text = "\n".join(["", *filter(None, map(" ".join, map(str.split, starts))), ""])
    return next((each for each in LAYOUTS if each.sign.search(text)), None)


def export_rows(layout: Layout, lines: Iterable[str], is_wrapped: bool = False) -> Rows:
    number = 1
    for held, divider, is_last in _blocks(layout, lines):
        position = f"article {number}"
        if held is None:
            yield position, BadRecordError(TOO_LARGE)
            number += 1
            continue
        paragraphs = _paragraphs(held, is_wrapped and layout.is_wrapped)
        block = Block(paragraphs, divider, is_last, number)
        try:
            record = layout.read(block) if paragraphs or layout.opens else None
        except CutOffError:
            yield position, BadRecordError(CUT_OFF)
            return
        if record is not None:
            yield position, Extracted(record)
            number += 1
        if is_last and (missing := layout.missing(block)):
            yield f"after {position}", BadRecordError(f"{missing}; the file may be truncated")


def _blocks(layout: Layout, lines: Iterable[str]) -> Iterator[tuple[list[str] | None, str, bool]]:
    block: list[str] = []
    size, last = 0, ""
    for line in lines:
        line = type(line)(" ".join(line.replace("\ufeff", "").split()))
        if len(line) < _LONGEST_SIGN and layout.divider.match(f"\n{line}\n"):
            if last or not layout.opens:
                held = block if size <= MAX_RECORD_SIZE else None
                yield held, last if layout.opens else line, False
            block, size, last = [], 0, line
        elif (size := size + len(line) + 1) <= MAX_RECORD_SIZE:
            block.append(line)
    yield (block if size <= MAX_RECORD_SIZE else None), last if layout.opens else "", True


def _paragraphs(lines: list[str], joins: bool) -> list[str]:
    if not joins:
        return list(filter(None, lines))
    paragraphs: list[list[str]] = []
    for before, line in itertools.pairwise(["", *lines]):
        if line and (not before or _opens_a_field(line)):
            paragraphs.append([line])
        elif line:
            paragraphs[-1].append(line)
    return list(map(" ".join, paragraphs))


def _opens_a_field(line: str) -> bool:
    return line[:3].isupper() and labelled(line)[0] in nexis.LABELS
