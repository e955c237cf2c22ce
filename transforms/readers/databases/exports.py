"""The articles in a Nexis or Factiva export, whatever kind of file it was saved as."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from chronoglot.schemas.languages import normalize_language
from chronoglot.transforms.readers.faults import MAX_RECORD_SIZE, TOO_LARGE, BadRecordError
from chronoglot.transforms.readers.pieces import Rows
from chronoglot.transforms.readers.records.days import is_a_date_line

Record = dict[str, str]

_NUMBERED = r"\d+ (?:of|de|sur|von|van|di) \d+"
_DOCUMENTS = r"(?:DO[CK]UMENT\w{0,2}|Do[ck]ument\w{0,2})"
_NEXIS_FIELDS = re.compile(
    r"(?i)(byline|section|length|dateline|highlight|load-date|language|url|publication-type"
    r"|document-type|journal-code|graphic|subject|organization|industry|person|geographic|company"
    r"|ticker|country|city|state|autor|rubrik|länge|update|sprache|rubrique|longueur|auteur"
    r"|date-chargement|langue|sección|longitud|idioma): ?(.*)",
    re.DOTALL,
)
_NEXIS_FOOT = re.compile(r"(Classification|Graphic|Notes|Correction)$|(?i:load-date|language): ")
_COPYRIGHT = re.compile(r"(?i)(copyright|©|\(c\)) ?(©|\(c\)|\d{4})|©|.*all rights reserved\.?$")
_WORD_COUNT = re.compile(r"[\d,. ]+ (words|mots|Wörter|palabras|parole|palavras|слов\w*|語|字)$")
_FACTIVA_TAG = re.compile(
    r"(SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD|PUB|AN|CLM)"
    r"(?:[ \t|]+(.*))?$"
)
_LONGEST_HEAD = 14


@dataclass(frozen=True)
class Export:
    divider: re.Pattern[str]
    """The line that stands before each article, or after each."""
    opens: bool
    read: Callable[[list[str], str], Record]
    """Takes an article's paragraphs, and its divider."""
    has_paragraphs_on_lines: bool = True


def export_of(text: str) -> Export | None:
    return next((each for each in _EXPORTS if each.divider.search(text)), None)


def export_rows(export: Export, lines: Iterable[str], is_wrapped: bool = True) -> Rows:
    numbers = itertools.count(1)
    for block, divider in _blocks(export, lines):
        position = f"article {next(numbers)}"
        if block is None:
            yield position, BadRecordError(TOO_LARGE)
        elif not divider:
            yield position, BadRecordError("the last article has no end; the file may be truncated")
        else:
            joins = is_wrapped and not export.has_paragraphs_on_lines
            yield position, export.read(_paragraphs(block, joins), divider)


def _blocks(export: Export, lines: Iterable[str]) -> Iterator[tuple[list[str] | None, str]]:
    block: list[str] = []
    size, last = 0, ""
    for line in map(str.strip, lines):
        if export.divider.match(line):
            if last or not export.opens:
                yield (block if size <= MAX_RECORD_SIZE else None), last if export.opens else line
            block, size, last = [], 0, line
        elif (size := size + len(line) + 1) <= MAX_RECORD_SIZE:
            block.append(line)
    # After the last article may come a summary of the search, which has no line of a date.
    if export.opens or any(map(is_a_date_line, list(filter(None, block))[:_LONGEST_HEAD])):
        yield (block if size <= MAX_RECORD_SIZE else None), last if export.opens else ""


def _paragraphs(lines: list[str], joins: bool) -> list[str]:
    if not joins:
        return list(filter(None, lines))
    return [" ".join(some) for is_text, some in itertools.groupby(lines, bool) if is_text]


def _nexis(paragraphs: list[str], _: str) -> Record:
    """Outlet, date, perhaps an edition, headline, labelled fields, text, and more fields."""
    labels = [n for n, text in enumerate(paragraphs) if _is_label(text)]
    dated = next((n for n, text in enumerate(paragraphs[:5]) if is_a_date_line(text)), -1)
    first = labels[0] if labels and labels[0] <= dated + 4 else dated + 2
    start = next(n for n in itertools.count(first) if n not in labels)
    end = next((n for n in labels if n >= start), len(paragraphs))
    body = paragraphs[start:end]
    return _nexis_fields(paragraphs) | {
        "outlet": paragraphs[dated - 1] if dated > 0 else "",
        "date": paragraphs[dated] if dated >= 0 else "",
        "title": "".join(paragraphs[dated + 1 : first][-1:]),
        "text": "\n".join(body[:-1] if body and _COPYRIGHT.match(body[-1]) else body),
    }


def _nexis_uni(paragraphs: list[str], _: str) -> Record:
    """Headline, outlet, date, copyright, labelled fields, "Body", text, and more fields."""
    start = paragraphs.index("Body") if "Body" in paragraphs else len(paragraphs)
    # From the end, since a list of all the articles may come before the first.
    dates = (n for n in reversed(range(2, start)) if not _NEXIS_FIELDS.match(paragraphs[n]))
    dated = next((n for n in dates if is_a_date_line(paragraphs[n])), 0)
    body = itertools.takewhile(lambda text: not _NEXIS_FOOT.match(text), paragraphs[start + 1 :])
    head = zip(
        ("title", "outlet", "date"),
        paragraphs[dated - 2 : dated + 1] if dated else (),
        strict=False,
    )
    return _nexis_fields(paragraphs) | {"date": "", **dict(head), "text": "\n".join(body)}


def _is_label(paragraph: str) -> bool:
    found = _NEXIS_FIELDS.match(paragraph)
    return bool(found and found[1].isupper())


def _nexis_fields(paragraphs: list[str]) -> Record:
    fields = {found[1].lower(): found[2] for found in map(_NEXIS_FIELDS.match, paragraphs) if found}
    language = next(filter(None, map(fields.get, ("language", "sprache", "langue", "idioma"))), "")
    return {"language": language.partition(";")[0], "url": fields.get("url", "")}


def _factiva(paragraphs: list[str], divider: str) -> Record:
    """Section, headline, byline, length, date, hour, outlet, codes, language, copyright, text."""
    record = {"id": divider.split()[-1]}
    tags = [found[1] for found in map(_FACTIVA_TAG.match, paragraphs) if found]
    if {"HD", "PD"} <= set(tags):
        return record | _tagged(paragraphs)
    dated = next((n for n, text in enumerate(paragraphs) if is_a_date_line(text)), -1)
    above = [
        text
        for text in paragraphs[max(0, dated - 4) : max(0, dated)]
        if not _WORD_COUNT.match(text)
    ]
    below = paragraphs[dated + 1 :]
    head = below[:_LONGEST_HEAD]
    named = next(
        (n for n, text in enumerate(head) if len(text) > 3 and normalize_language(text)), -1
    )
    start = named + 1 + any(map(_COPYRIGHT.search, below[named + 1 : named + 2]))
    return record | {
        "title": max((text for text in above if not text.startswith("By ")), key=len, default=""),
        "date": paragraphs[dated] if dated >= 0 else "",
        "outlet": next((text for text in head[:named] if not re.match(r"\d\d?:\d\d", text)), ""),
        "language": head[named] if named >= 0 else "",
        "text": "\n".join(below[start:]),
    }


def _tagged(paragraphs: list[str]) -> Record:
    """Factiva's other layout, in which each field stands under a code."""
    fields: dict[str, str] = {}
    tag = ""
    for text in paragraphs:
        if (found := _FACTIVA_TAG.match(text)) and found[1] not in fields:
            tag, text = found[1], found[2] or ""
        fields[tag] = f"{fields.get(tag, '')}\n{text}".strip()
    fields["TD"] = f"{fields.get('LP', '')}\n{fields.get('TD', '')}"
    names = {"title": "HD", "date": "PD", "outlet": "SN", "language": "LA", "text": "TD"}
    return {name: fields.get(code, "") for name, code in names.items()}


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^[^\S\n]*(?:{pattern})[^\S\n]*$", re.MULTILINE)


_EXPORTS = (
    Export(_line(rf"{_NUMBERED} {_DOCUMENTS}|{_DOCUMENTS} {_NUMBERED}"), True, _nexis, False),
    Export(_line("End of Document"), False, _nexis_uni),
    Export(
        _line(rf"(?:AN[ \t|]+)?(?:{_DOCUMENTS}|Документ|文件|文書) \w{{4,10}}\d{{8}}\w{{5,12}}"),
        False,
        _factiva,
    ),
)
