"""Records from RTF, as it reads with all changes accepted and hidden text hidden."""

import itertools
import re
from collections.abc import Iterator

from chronoglot.transforms.readers.documents.paragraphs import RUBY_FORMULA, paragraph_rows
from chronoglot.transforms.readers.faults import MAX_HTML_NESTING, DamagedFileError
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.streams import Content

_GROUP = re.compile(r"\\[\\{}]|[{}]")
_PICTURE = re.compile(r"[0-9a-fA-F\r\n]{2000,}")
_HIDING = ("deleted", "mvf", "v", "strike", "striked")
_HIDES = re.compile(rf"\\(?:{'|'.join(_HIDING)})(?![a-zA-Z])")
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_WRITES = re.compile(r"u|par|line|tab|e[mn](?:dash|space)|bullet|[lr](?:dbl)?quote")
_FORMULA = re.compile(r"\\\*\\fldinst ?(?=[^E]{0,400}EQ )")


def rtf_rows(file: Content, part: Part, fields: Fields) -> Rows:
    from striprtf.striprtf import rtf_to_text

    # RTF names its own code page, and writes all else in ASCII.
    source = _PICTURE.sub("", file.whole().decode("cp1252", "replace"))
    if "{\\rtf" not in source[:20]:
        raise DamagedFileError("it is not RTF")
    steps = ({"{": 1, "}": -1}.get(mark, 0) for mark in _GROUP.findall(source))
    depths = list(itertools.accumulate(steps))
    if max(depths) > MAX_HTML_NESTING:
        raise DamagedFileError(f"it is nested deeper than the limit of {MAX_HTML_NESTING:,}")
    source = "".join(_shown(source)) if _HIDES.search(source) else source
    # striprtf would write a link's address after its words, and drop a word that has a ruby.
    source = _FORMULA.sub("", source.replace('HYPERLINK "', 'LINK "'))
    try:
        text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedFileError(f"it is truncated or not sound RTF ({error})") from error
    # A character beyond 16 bits is written as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines = RUBY_FORMULA.sub(r"\1", text) if "EQ " in text else text
    rows = paragraph_rows((line.strip("|") for line in lines.splitlines()), Extracted(id=part.id))
    if depths[-1] <= 0:
        yield from rows
        return
    yield from (row for row in rows if row[0] != WHOLE_FILE and isinstance(row[1], Extracted))
    raise DamagedFileError("it is truncated")


def _shown(source: str) -> Iterator[str]:
    """The source without the characters that are deleted or hidden."""
    hiding: list[frozenset[str]] = [frozenset()]
    for found in _TOKEN.finditer(source):
        token, word = found[0], found[1]
        if token == "{":
            hiding.append(hiding[-1])
        elif token == "}":
            hiding = hiding[:-1] or hiding
        elif word in _HIDING:
            hiding[-1] = hiding[-1] - {word} if found[2] == "0" else hiding[-1] | {word}
        elif word == "plain":
            hiding[-1] = frozenset()
        elif hiding[-1] and token != "\\*" and (not word or _WRITES.fullmatch(word)):
            # An empty group keeps the control word before it apart from what follows.
            token = "{}"
        yield token
