"""ProQuest, whose labels are in the language of its user's screen."""

import re

from chronoglot.transforms.readers.databases.layouts import (
    DOCUMENT,
    NUMBERED,
    Block,
    CutOffError,
    Layout,
    Record,
    labelled,
    lines,
    names,
    start_of_fields,
    value_of,
)
from chronoglot.transforms.readers.records.date_lines import first_date_in
from chronoglot.transforms.readers.records.fields import plain_name

_TEXT = names("full-text texte-intégral texto-completo volltext testo-completo texto-integral")
_ABSTRACT = names("abstract abstract-summary résumé resumen kurzfassung resumo")
_TITLE = names("title titre título titel titolo")
_OUTLET = names(
    """publication-title titre-de-la-publication titre-de-publication título-de-publicación
    título-de-la-publicación titel-der-publikation publikationstitel titolo-pubblicazione
    título-da-publicação"""
)
_DATE = names(
    """publication-date date-de-publication fecha-de-publicación publikationsdatum
    erscheinungsdatum veröffentlichungsdatum data-di-pubblicazione data-de-publicação"""
)
_INFO = names(
    """publication-info informations-de-publication información-de-publicación
    publikationsinfo informazioni-pubblicazione"""
)
_LANGUAGE = names(
    """language-of-publication langue-de-publication idioma-de-la-publicación publikationssprache
    lingua-di-pubblicazione idioma-de-publicação"""
)
_URL = names("document-url url-du-document url-del-documento dokument-url url-do-documento")
_DETAILS = names("details détails detalles dettagli detalhes")
_OTHERS = _TITLE | names(
    """credit illustration subject location people company-organization business-indexing-term
    identifier-keyword author links url crédit sujet lieu personnes auteur liens crédito materia
    lugar personas empresa-organización autor enlaces thema ort personen"""
)
_NONE = re.compile(r"(?i)(?:none|not|non|no|ninguno|aucun|nicht|keine?)\b.{0,25}$")
_ID = r"[\w -]{0,24}proquest[\w -]{0,16}: ?\d+"
_RULE = "_{50,}"
_LAST_FIELD = r"(?:database|base de données|base de datos|datenbank|base de dados) ?: [^.]*"
_FOOT = re.compile(r"(?i).{0,60}proquest|links$|liens$|enlaces$|bibliograph|citation style")


def _read(block: Block) -> Record | None:
    paragraphs = block.paragraphs
    labels = [labelled(text)[0] or plain_name(text) for text in paragraphs]
    ids = [text for text in paragraphs if re.fullmatch(_ID, text, re.IGNORECASE)]
    is_an_article = ids or (_TEXT | _DATE | _INFO).intersection(labels)
    if not block.divider and not ids and (is_an_article or not any(map(_FOOT.match, paragraphs))):
        raise CutOffError
    if not is_an_article:
        return None
    sure = [n for n, name in enumerate(labels) if name in _OUTLET | _DATE | _DETAILS]
    end = len(paragraphs)
    if headings := [n for n in sure if labels[n] in _DETAILS and not labelled(paragraphs[n])[0]]:
        end = headings[-1]
    elif sure or ids:
        last = paragraphs.index(ids[0]) if ids else end
        anchor = next((n for n in sure if labels[n] in _OUTLET | _DATE), last)
        fields = start_of_fields(paragraphs, anchor, _OTHERS)
        end = next((n for n in range(fields, anchor) if labels[n] in _OTHERS), anchor)
        end = fields if not _TEXT.intersection(labels[fields:end]) and end - fields > 1 else end
    foot, info = paragraphs[end:], value_of(paragraphs, _INFO)
    return {
        "id": "".join(labelled(text)[1] for text in ids[:1]),
        "title": value_of(foot, _TITLE) or _first_line(paragraphs),
        "date": value_of(foot, _DATE) or first_date_in(info),
        "outlet": (value_of(foot, _OUTLET) or info).partition(";")[0],
        "language": value_of(foot, _LANGUAGE),
        "url": value_of(foot, _URL),
        "text": _section(paragraphs[:end], labels, _TEXT, frozenset()),
        "summary": _section(paragraphs[:end], labels, _ABSTRACT, _TEXT | _OTHERS),
    }


def _first_line(paragraphs: list[str]) -> str:
    """In a PDF, the links and the copyright of the article before it come first."""
    ends = [
        n for n, text in enumerate(paragraphs[:8]) if re.match(r"(?i).*©.*proquest|terms and", text)
    ]
    return str("".join(paragraphs[ends[-1] + 1 if ends else 0 :][:1]))


def _section(
    paragraphs: list[str], labels: list[str], opens: frozenset[str], ends: frozenset[str]
) -> str:
    """What stands after a label, or under a heading."""
    start = next((n for n in range(len(paragraphs)) if labels[n] in opens), None)
    if start is None:
        return ""
    end = next((n for n in range(start + 1, len(paragraphs)) if labels[n] in ends), None)
    text = "\n".join([labelled(paragraphs[start])[1], *paragraphs[start + 1 : end]]).strip()
    return "" if _NONE.match(text) else text


LAYOUT = Layout(
    lines(rf"{_ID}|(?:{_RULE})\n(?:.*\n){{1,4}}(?:publication info|full text) ?:.*"),
    lines(f"{_RULE}|{_LAST_FIELD}|{DOCUMENT} {NUMBERED}"),
    _read,
)
