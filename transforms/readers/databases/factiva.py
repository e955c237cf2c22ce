"""Factiva: its two layouts of text, and its XML."""

import re
from typing import Any

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.languages import normalize_language
from chronoglot.transforms.readers.databases.layouts import (
    COPYRIGHT,
    DOCUMENT,
    WORD_COUNT,
    Block,
    Bold,
    CutOffError,
    Layout,
    Record,
    length_of,
    lines,
    stated_length,
)
from chronoglot.transforms.readers.faults import BadRecordError, DamagedFileError
from chronoglot.transforms.readers.pieces import Rows
from chronoglot.transforms.readers.records.days import is_a_date_line
from chronoglot.transforms.readers.records.fields import Extracted

_WORD_COUNT = re.compile(WORD_COUNT, re.IGNORECASE)
_TAG = re.compile(
    r"(SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD|PUB|AN|CLM)"
    r"(?:[ \t|]+(.*))?$"
)
_SUMMARY = re.compile(
    r"(?i)search summary|résumé de la recherche|récapitulatif|zusammenfassung der suche"
    r"|such\w*zusammenfassung|resumen de (?:la )?búsqueda|riepilogo|sintesi della ricerca"
    r"|resumo da (?:pesquisa|busca)|сводка|検索サマリー|搜索摘要|text\|"
)
_PAGE_FOOT = re.compile(r"(?i).{0,30}(?:factiva, inc|dow jones)|page \d+ \w+ \d+")
_BYLINE = re.compile(
    r"(?i)(?:by|par|von|por|di|door|from our) |.*\b(?:correspond[ae]nt\w*|reporters?|editor|staff"
    r"|writers?|korrespondent\w*|corresponsal|envoyée? spéciale?|inviat[oa])(?:,| in | and |$)"
)
_JOINERS = frozenset({"and", "in", "at", "with", "et", "à", "und", "y", "e", "en", "de", "van"})
_LONGEST_HEAD = 14
_DIVIDER = rf"(?:AN[ |]+)?(?:{DOCUMENT}|Документ|文件|文書) \w{{4,10}}\d{{8}}\w{{5,12}}"


def _read(block: Block) -> Record | None:
    paragraphs = block.paragraphs
    tags = {found[1] for found in map(_TAG.match, paragraphs) if found}
    if block.divider:
        record = _tagged(paragraphs) if {"HD", "PD"} <= tags else _plain(paragraphs)
        return record | {"id": block.divider.split()[-1]}
    rest = [text for text in paragraphs if not _PAGE_FOOT.match(text)]
    if not rest or _SUMMARY.match(rest[0]):
        return None
    # A single article that was copied from the screen has no last line.
    record, stated = _plain(paragraphs), stated_length("\n".join(paragraphs[:_LONGEST_HEAD]))
    is_whole = 0 < stated <= length_of([record["title"], record["text"]])
    if block.number > 1 or not is_whole or not ends_a_sentence(record["text"]):
        raise CutOffError
    return record


def _plain(paragraphs: list[str]) -> Record:
    """Section, headline, byline, length, date, hour, outlet, codes, language, copyright, text."""
    counted = (n + 1 for n, text in enumerate(paragraphs[:-1]) if _WORD_COUNT.fullmatch(text))
    dates = (n for n in (*counted, *range(len(paragraphs))) if is_a_date_line(paragraphs[n]))
    dated = next(dates, -1)
    above = paragraphs[max(0, dated - 5) : max(0, dated)]
    below = paragraphs[dated + 1 :]
    head = below[:_LONGEST_HEAD]
    named = next(
        (n for n, text in enumerate(head) if len(text) > 3 and normalize_language(text)), -1
    )
    start = named + 1 + any(map(COPYRIGHT.search, below[named + 1 : named + 2]))
    text = "\n".join(below[start:])
    return {
        "title": _headline([each for each in above if not _WORD_COUNT.fullmatch(each)], text),
        "date": str(paragraphs[dated]) if dated >= 0 else "",
        "outlet": next((text for text in head[:named] if not re.match(r"\d\d?:\d\d", text)), ""),
        "language": head[named] if named >= 0 else "",
        "text": text,
    }


def _headline(above: list[str], text: str) -> str:
    """It may have a section above it, and a byline below."""
    above = [each for each in above if not _PAGE_FOOT.match(each)]
    if len(bold := [each for each in above if isinstance(each, Bold)]) == 1:
        return str(bold[0])
    told = word_starts(text[:3000])

    def shared(line: str) -> int:
        return sum(len(word) > 3 for word in word_starts(line) & told)

    if len(above) > 1:
        *others, last = above
        is_names = all(word[0].isupper() or word in _JOINERS for word in last.split())
        is_under_a_headline = len(others) > 1 or any(
            len(each.split()) > 3 or shared(each) > 1 for each in others
        )
        if (_BYLINE.match(last) or is_names) and (is_under_a_headline or not shared(last)):
            above = others
    return str(max(above, key=lambda line: (shared(line) > 0, len(line)), default=""))


def _tagged(paragraphs: list[str]) -> Record:
    """The other layout, in which each field stands under a code."""
    fields: dict[str, list[str]] = {}
    tag = ""
    for text in paragraphs:
        if (found := _TAG.match(text)) and found[1] not in fields:
            tag, text = found[1], found[2] or ""
        fields.setdefault(tag, []).append(text)
    fields["TD"] = [*fields.get("LP", ()), *fields.get("TD", ())]
    names = {"title": "HD", "date": "PD", "outlet": "SN", "language": "LA", "text": "TD"}
    return {name: "\n".join(filter(None, fields.get(code, ()))) for name, code in names.items()}


def is_factiva_xml(text: str) -> bool:
    return bool(re.search(r"(?i)<(?:\w+:)?pps(?:article|response)", text[:4096]))


def xml_rows(text: str) -> Rows:
    """Each article is parsed alone, so that a fault in one costs no other."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False)
    *_, last = pieces = re.split(r"(?i)(?=<article[\s>])", text)
    for number, piece in enumerate(pieces[1:], 1):
        record: object
        try:
            record = _from_xml(etree.fromstring(re.split("(?i)(?<=</article>)", piece)[0], parser))
        except etree.XMLSyntaxError as error:
            record = BadRecordError(f"the article is truncated or not valid XML ({error.msg})")
        yield f"article {number}", record
    if "</article>" in last.lower() and not re.search(r"(?i)</pps\w*(?:response|set)", last):
        raise DamagedFileError("it is truncated")


def _from_xml(article: Any) -> Extracted:
    fields = {_name(child): child for child in article}

    def text_of(*names: str) -> str:
        own = [fields[name] for name in names if name in fields]
        parts = (
            p for each in own for p in [e for e in each.iter() if _name(e) == "paragraph"] or [each]
        )
        return "\n".join(" ".join("".join(each.itertext()).split()) for each in parts)

    return Extracted(
        id=text_of("accessionno"),
        title=text_of("headline"),
        date=text_of("publicationdate"),
        time=text_of("publicationtime"),
        outlet=text_of("sourcename"),
        language=re.sub("(?i)^zh.*", "zh", text_of("baselanguage")),
        text=text_of("leadparagraph", "tailparagraphs"),
        summary=text_of("snippet"),
    )


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2].lower()


_HEAD = rf"{WORD_COUNT}\n.*\d{{4}}.*\n(?:.*\n){{2,8}}(?:copyright|©|\(c\)).*|WC[ |]+{WORD_COUNT}"
LAYOUT = Layout(lines(f"{_DIVIDER}|{_HEAD}"), lines(_DIVIDER), _read)
