"""LexisNexis: the classic layout with numbered documents, and that of Nexis Uni."""

import re

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.transforms.readers.databases.layouts import (
    COPYRIGHT,
    DOCUMENT,
    NUMBERED,
    Block,
    Bold,
    CutOffError,
    Layout,
    Record,
    labelled,
    length_of,
    lines,
    names,
    start_of_fields,
    stated_length,
    value_of,
)
from chronoglot.transforms.readers.records.date_lines import is_only_a_date
from chronoglot.transforms.readers.records.days import is_a_date_line
from chronoglot.transforms.readers.records.fields import plain_name

_LENGTH = names("length longueur länge lengte longitud extensión lunghezza")
_LANGUAGE = names("language langue sprache taal idioma lingua")
_HEAD = _LENGTH | names(
    """byline section dateline highlight source edition auteur rubrique encart origine-dépêche autor
    rubrik sectie rubriek naamregel datumregel samenvatting sección firma autore sezione"""
)
_LOADED = names("load-date date-chargement date-de-chargement laaddatum laad-datum fecha-de-carga")
# No sentence starts with one of these.
_SURE_FOOT = _LOADED | names(
    """publication-type type-publication publicatietype type-publicatie publikationstyp
    tipo-de-publicación document-type type-document journal-code code-revue zeitungs-code"""
)
_INDEX = names(
    """subject organization organisation industry person geographic company ticker country city
    state url distribution sujet société personne localisation-geo secteur-activité symbole-boursier
    onderwerp trefwoord bedrijf persoon organisatie geografisch branche land thema firma"""
)
# Each of these may also open a paragraph of the text.
_AFTERWORDS = names(
    "graphic graphique grafik grafisch illustratie notes notities correction correction-date"
)
LABELS = _HEAD | _LANGUAGE | _SURE_FOOT | _INDEX | _AFTERWORDS
_BODY = "body|corps|corps du texte|texte|hoofdtekst|tekst|textkörper|cuerpo"
_CLASSIFICATION = names("classification classificatie klassifizierung clasificación")
_END = (
    "end of document|fin du document|einde (?:van )?(?:het )?document|ende des dokuments"
    "|fin del documento|fine del documento"
)
_NUMBER = rf"(?:focus - )?(?:{NUMBERED} {DOCUMENT}|{DOCUMENT} {NUMBERED})"
_LIST_OF_DOCUMENTS = lines(rf"job ?number ?: ?\d+\n{DOCUMENT} \(\d+\)")
# Nexis delivers a long list of results in ranges of a round size.
_ROUND = 50
_LONGEST_HEAD, _LONGEST_FIELD = 6, 200


def is_a_list_of_documents(head: list[str]) -> bool:
    """The contents page that comes with a download of one file for each article."""
    return bool(
        _LIST_OF_DOCUMENTS.search("\n".join(["", *map(" ".join, map(str.split, head)), ""]))
    )


def _classic(block: Block) -> Record:
    """Outlet, date, perhaps an edition, headline, labelled fields, text, and more fields."""
    paragraphs = block.paragraphs
    labels = [labelled(text)[0] for text in paragraphs]
    dated = next((n for n, text in enumerate(paragraphs[:5]) if is_a_date_line(text)), -1)
    near = range(dated + 2, min(len(labels), dated + _LONGEST_HEAD))
    first = next((n for n in (*near, dated + 1) if labels[n:] and labels[n] in _HEAD), dated + 2)
    counted = (
        n for n in range(first, first + _LONGEST_HEAD) if _LENGTH.intersection(labels[n : n + 1])
    )
    start = next((n for n in counted if all(labels[first:n])), first)
    while labels[start:] and (labels[start] in _HEAD or _is_another_field(paragraphs[start])):
        start += 1
    # Under the headline, a field of another name is a byline.
    while dated + 2 < first <= len(labels) and labelled(paragraphs[first - 1])[1].istitle():
        if not _is_another_field(paragraphs[first - 1]) or len(paragraphs[first - 1].split()) > 4:
            break
        first -= 1
    length = stated_length(value_of(paragraphs[first:start], _LENGTH))
    rest = paragraphs[start:]
    body = rest[: _end_of_text(rest, length)]
    has_foot = body != rest and any(labelled(t)[1] or COPYRIGHT.match(t) for t in rest[len(body) :])
    is_as_long_as_stated = 0 < length <= length_of(body) and ends_a_sentence(body[-1])
    if block.is_last and not has_foot and not is_as_long_as_stated:
        raise CutOffError
    return _fields(rest[len(body) :]) | {
        "outlet": paragraphs[dated - 1] if dated > 0 else "",
        "date": paragraphs[dated] if dated >= 0 else "",
        "title": "".join(paragraphs[dated + 1 : first][-1:]),
        "text": "\n".join(body),
    }


def _is_another_field(paragraph: str) -> bool:
    is_labelled = bool(labelled(paragraph)[0]) and paragraph.partition(":")[0].isupper()
    return is_labelled and len(paragraph) < _LONGEST_FIELD and not ends_a_sentence(paragraph)


def _missing(block: Block) -> str:
    number, total = map(int, re.findall(r"\d+", block.divider))
    is_short = block.number == number < total and number % _ROUND
    return f"it ends with document {number:,} of {total:,}" if is_short else ""


def _uni(block: Block) -> Record | None:
    """Headline, outlet, date, copyright, labelled fields, "Body", text, and more fields."""
    paragraphs = block.paragraphs
    if not block.divider:
        if any(map(str.isalpha, "".join(paragraphs))) and not re.match(
            r"(?i)page \d", paragraphs[0]
        ):
            raise CutOffError
        return None
    headings = (n for n, text in enumerate(paragraphs) if re.fullmatch(_BODY, text, re.IGNORECASE))
    start = next(headings, None) or _end_of_head(paragraphs)
    # From the end, since a list of all the articles may come before the first.
    above = [n for n in reversed(range(2, start)) if labelled(paragraphs[n])[0] not in LABELS]
    dates = (
        n for n in above if not COPYRIGHT.match(paragraphs[n]) and is_a_date_line(paragraphs[n])
    )
    dated = next(dates, 0)
    head = paragraphs[dated - 2 : dated + 1] if dated else ("", "", "")
    rest = paragraphs[start + 1 :]
    has_bold = isinstance(paragraphs[start] if rest else "", Bold)
    end = _end_of_text(rest, stated_length(value_of(paragraphs[dated:start], _LENGTH)), has_bold)
    record = dict(zip(("title", "outlet", "date"), map(str, head), strict=True))
    return _fields(rest[end:]) | record | {"text": "\n".join(rest[:end])}


def _end_of_head(paragraphs: list[str]) -> int:
    """The place of the heading above the text, in a language whose word for it we lack."""
    labels = [labelled(text)[0] for text in paragraphs]
    end = next((n for n, name in enumerate(labels) if name in _LENGTH), len(labels))
    while labels[end:] and labels[end] and not ends_a_sentence(paragraphs[end]):
        end += 1
    return end - (len("".join(paragraphs[end : end + 1]).split()) > 2)


def _end_of_text(rest: list[str], length: int, has_bold: bool = False) -> int:
    """What follows are captions, notes, index terms, the date of loading and the copyright."""
    end = len(rest)
    while end and COPYRIGHT.match(rest[end - 1]):
        end -= 1
    end = next((n for n in range(end) if _is_surely_foot(rest, n)), end)
    if end < len(rest):
        fields = start_of_fields(rest, end, _INDEX)
        end = next((n for n in range(fields, end) if _is_a_field(rest[n])), end)
    doubtful = [
        n for n in range(end) if (labelled(rest[n])[0] or plain_name(rest[n])) in _AFTERWORDS
    ]
    if has_bold and not any(labelled(rest[n])[0] for n in doubtful):
        return next((n for n in doubtful if isinstance(rest[n], Bold)), end)
    if length:
        return min([*doubtful, end], key=lambda n: abs(length_of(rest[:n]) - length))
    return next((n for n in doubtful if n >= end - 2), end)


def _is_surely_foot(rest: list[str], place: int) -> bool:
    name, value = labelled(rest[place])
    if not name:
        follows = "".join(rest[place + 1 : place + 2])
        return plain_name(rest[place]) in _CLASSIFICATION and bool(labelled(follows)[0])
    # German has UPDATE for the date of loading, which only fields can follow.
    if name == "update":
        return is_only_a_date(value) and all(map(_is_a_field, rest[place + 1 : place + 2]))
    return name in _SURE_FOOT or (name in _LANGUAGE and len(value) < 50 and "." not in value)


def _is_a_field(paragraph: str) -> bool:
    name = labelled(paragraph)[0]
    is_label = name in LABELS or (name != "update" and paragraph.partition(":")[0].isupper())
    return bool(COPYRIGHT.match(paragraph)) or (is_label and name not in _AFTERWORDS)


def _fields(foot: list[str]) -> Record:
    language = value_of(foot, _LANGUAGE).partition(";")[0]
    return {"language": language, "url": value_of(foot, names("url"))}


CLASSIC = Layout(lines(_NUMBER), lines(_NUMBER), _classic, True, is_wrapped=True, missing=_missing)
UNI = Layout(
    lines(rf"(?-i:End of Document)|.*:.*\n(?:{_END})|length ?: ?\d+ words\n(?:.*\n){{0,4}}body"),
    lines(_END),
    _uni,
)
