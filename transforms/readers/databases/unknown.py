"""Telling that a file holds many articles, though in no layout that we know."""

import itertools
import re
from collections.abc import Sequence

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.databases.layouts import labelled, names
from chronoglot.transforms.readers.faults import BadRecordError
from chronoglot.transforms.readers.records.date_lines import DateLine, date_lines
from chronoglot.transforms.readers.records.days import without_clocks

_TITLE = names("title headline hd ti titre titel título titular titolo kop überschrift 标题")
_DIGITS = re.compile(r"\d\d")
_LONGEST_HEAD, _LONGEST_HEADLINE, _SHORTEST_TEXT = 12, 160, 100
_AROUND = 4


def refuse_many_articles(lines: Sequence[str]) -> None:
    """Read as one, they would all get the first one's day."""
    if (count := max(_labelled_articles(lines), _headed_articles(lines))) > 1:
        raise BadRecordError(
            f"the file seems to hold {count:,} articles, in a layout that is not known. "
            "Save each as a file, or all as a table with date and text columns"
        )


def _labelled_articles(lines: Sequence[str]) -> int:
    def count(some: Sequence[str]) -> int:
        return sum(labelled(line[:60])[0] in _TITLE for line in some)

    return count(lines) if count(lines[:_LONGEST_HEAD]) and any(map(_dates, lines)) else 0


def _headed_articles(lines: Sequence[str]) -> int:
    """Each has a date line, a headline beside that, and prose. A chronology has no headlines."""
    opening = itertools.takewhile(lambda line: not _is_prose(line), lines[:_LONGEST_HEAD])
    shapes = {_shape(date) for line in opening for date in _dates(line)}
    heads: list[tuple[int, DateLine]] = []
    for place, line in enumerate(lines if shapes else ()):
        dates = [date for date in _dates(line) if _shape(date) in shapes]
        is_apart = dates and (not heads or any(map(_is_prose, lines[heads[-1][0] : place][-50:])))
        if is_apart and _has_a_headline(lines, place):
            heads.append((place, dates[0]))
    edges = itertools.pairwise([*(place for place, _ in heads), len(lines)])
    sizes = [sum(map(len, lines[start + 1 : end])) for start, end in edges]
    days = {without_clocks(date.written).strip(" ,") for _, date in heads}
    # Teasers and comments under an article are far shorter than it.
    whole = [size for size in sizes if size >= max(_SHORTEST_TEXT, sizes[0] // 4)]
    is_plain = len(whole) * 3 >= len(sizes) * 2 and len(whole) > (1 if len(days) > 1 else 2)
    return len(heads) if is_plain and heads[0][0] < _LONGEST_HEAD else 0


def _dates(line: str) -> list[DateLine]:
    """A quoted post ends with a dash, its author and its day."""
    if len(line) > _LONGEST_HEADLINE or not _DIGITS.search(line) or "(@" in line:
        return []
    return [each for each in date_lines(line) if not each.is_updated]


def _shape(date: DateLine) -> tuple[bool, ...]:
    """A program writes all its date lines alike."""
    has_name = any(map(str.isalpha, date.written[:10]))
    return date.is_alone, date.is_published, date.written[0].isdigit(), has_name


def _has_a_headline(lines: Sequence[str], place: int) -> bool:
    above = reversed(lines[max(0, place - _AROUND) : place])
    near = (
        itertools.takewhile(lambda t: not _is_prose(t), side)
        for side in (above, lines[place + 1 : place + 3])
    )
    return any(map(_is_a_headline, itertools.chain(*near)))


def _is_a_headline(line: str) -> bool:
    is_long_enough = line.count(" ") >= 2 or (not line.isascii() and len(line) >= 8)
    return is_long_enough and not line.endswith((":", ",")) and not _dates(line)


def _is_prose(line: str) -> bool:
    return len(line) > _LONGEST_HEADLINE or (ends_a_sentence(line) and not line.endswith("?"))
