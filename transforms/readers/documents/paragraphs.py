"""Records from the paragraphs of a document: one article, or a database's export of many."""

import itertools
import re
from collections.abc import Iterable, Sequence

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.model.text.words import is_unspaced
from chronoglot.transforms.readers.databases.exports import export_rows, layout_of
from chronoglot.transforms.readers.databases.nexis import is_a_list_of_documents
from chronoglot.transforms.readers.databases.unknown import refuse_many_articles
from chronoglot.transforms.readers.faults import (
    MAX_RECORD_SIZE,
    TOO_LARGE,
    BadRecordError,
    NotAnArticleError,
)
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Rows
from chronoglot.transforms.readers.records.date_lines import dateline_date, own_date
from chronoglot.transforms.readers.records.fields import Extracted

_LONGEST_TITLE, _LONGEST_HEAD = 200, 20
# Word may write a ruby as a formula: EQ \* jc2 \o\ad(\s\up 9(reading),word).
RUBY_FORMULA = re.compile(r"EQ\s[^(]{0,200}\(\\s\\(?:up|do) ?\d+\([^)]*\)[,;]([^)]*)\)")


class Large(str):
    """A paragraph in larger type than the text."""


def paragraph_rows(paragraphs: Iterable[str], known: Extracted) -> Rows:
    """`known` is what the file says of its article, should it hold just one."""
    rest, head, size = (each for each in paragraphs if each.strip()), [], 0
    for each in rest:
        head.append(each)
        if (size := size + len(each) + 1) > MAX_RECORD_SIZE:
            break
    if layout := layout_of(head):
        yield from export_rows(layout, itertools.chain(head, rest))
    elif size > MAX_RECORD_SIZE:
        raise BadRecordError(TOO_LARGE)
    elif is_a_list_of_documents(head[:5]) or "_doclist." in known.get("id", "").lower():
        raise NotAnArticleError("it only lists the articles of a download")
    else:
        yield WHOLE_FILE, _article(head, known)


def _article(paragraphs: list[str], known: Extracted) -> Extracted:
    """It may open with its headline, and have its date on a line."""
    lines = [each.strip() for each in paragraphs]
    refuse_many_articles(lines)
    # A printed page has its site's name, its menu and the day of the visit above the headline.
    head = itertools.takewhile(lambda each: not ends_a_sentence(each), paragraphs[:_LONGEST_HEAD])
    large = [(len(each), n) for n, each in enumerate(head) if isinstance(each, Large)]
    start = max(large, default=(0, 0))[1]
    record, above, lines = Extracted(known), lines[:start], lines[start:]
    if dated := own_date(lines):
        record["date"] = dated[1]
        del lines[dated[0]]
    elif dated := own_date(above):
        record["date"] = dated[1]
    elif "date" not in record and (written := dateline_date(lines)):
        record["date"] = written
    has_title = len(lines) > 1 and len(lines[0]) < _LONGEST_TITLE
    if (
        has_title
        and not lines[0].endswith((".", "。"))
        and lines[0] == record.get("title", lines[0])
    ):
        record["title"] = lines.pop(0)
    record["text"] = "\n".join(lines)
    return record


def unwrapped(lines: Sequence[str]) -> str:
    """The lines of a paragraph as one. Chinese and Japanese break lines where there is no space."""
    parts = list(lines[:1])
    for before, line in itertools.pairwise(lines):
        is_dense = is_unspaced(line[:1]) or before.endswith(("，", "、", "。"))
        is_joined = (is_dense and not before[-1].isascii()) or re.search(r"\w-$", before[-2:])
        parts += [line] if is_joined else [" ", line]
    return "".join(parts)
