"""Dates of the text and not of its story: a dateline, a note of correction, a citation."""

import datetime as dt
import re
from collections.abc import Sequence

import regex

from chronoglot.model.dates.expressions import Expression, find_expressions
from chronoglot.model.dates.language import Language
from chronoglot.model.dates.lookalikes import REACH
from chronoglot.model.dates.resolving import place_date, place_in_year
from chronoglot.model.languages import fold

DAYS_IN_TRANSIT = range(-1, 15)
"""How long after its dateline a report is published. A time zone can make that the day before."""

_FIRST_SENTENCES, _LONGEST_DATELINE, _LONGEST_NOTE_OPENING = 4, 110, 120
_MAY_BE_A_DATELINE = re.compile(r"\d\D{0,45}(?:[ .)]-|[–—_电電讯訊】]|--|/\.)")
_AGENCY = r"(?:\([^()]{2,40}\)|/[^/]{2,30}/|-LRB- .{2,30}? -RRB-)"
_NAME = r"[\p{Lu}\p{Lo}][\p{L}\p{M}'’.]{0,25}"
_PLACE = rf"{_NAME}(?:[ ,/-]{{1,3}}(?:{_NAME}|\p{{Ll}}{{1,3}})){{0,6}}"
_COMMA = r" ?[,،.](?: \p{Ll}{2,10},?)?"
_BEFORE_THE_DATE = regex.compile(
    rf"(?:{_AGENCY}[ –—-]{{1,4}})?{_PLACE}(?: ?{_AGENCY})?(?P<comma>{_COMMA})? "
)
_DASH = r"\.? ?(?:[–—_]|--?)(?= ?\Z| ?\W{0,3}[\p{Lu}\p{Lo}])"
_AFTER_THE_DATE = regex.compile(rf"\.?(?: ?(?P<agency>{_AGENCY}))? ?(?:{_DASH}|(?<=/)\.)")
_ENDS_A_HAN_DATELINE = re.compile(r"[电電讯訊](?![视視話话影力子信网網池动動])|\w{0,6}】")
_CITATION_OPENS = re.compile(r"(?:[(\[（]|-lrb-)[^()\[\]]{2,80}[,，،][^()\[\],]{0,4}\Z")
_CITATION_CLOSES = re.compile(
    r"\.?(?:,? (?:pp?|s|pag|pág|page|seite)\.? ?\d[^()\[\]]{0,8}| ?\w{0,4}\.?) ?(?:[)\]）]|-rrb-)"
)


def dateline_day(sentences: Sequence[str], language: Language, published: dt.date) -> dt.date:
    """The day that the article calls today: its dateline's, or else its publication day."""
    for sentence in sentences[:_FIRST_SENTENCES]:
        if not _MAY_BE_A_DATELINE.search(sentence, 0, _LONGEST_DATELINE):
            continue
        opening = sentence[:_LONGEST_DATELINE]
        found = find_expressions(opening, fold(opening), language)
        date = next((each for each in found if each.day), None)
        if date and found[0].start and _is_a_dateline(opening, date):
            day = place_in_year(date, published) or place_date(date, published, "near")
            if day and (published - day).days in DAYS_IN_TRANSIT:
                return day
    return published


def _is_a_dateline(opening: str, date: Expression) -> bool:
    if _ENDS_A_HAN_DATELINE.match(opening, date.end):
        return True
    after = _AFTER_THE_DATE.match(opening, date.end)
    before = after and _BEFORE_THE_DATE.fullmatch(opening, 0, date.start)
    return bool(after and before and (before["comma"] or after["agency"]))


def is_cited(text: str, start: int, end: int, language: Language) -> bool:
    """ "(Report, 24 December)" dates another text."""
    earliest = max(0, start - 2 * REACH)
    return bool(
        _CITATION_CLOSES.match(text, end)
        and (
            _CITATION_OPENS.search(text, earliest, start)
            or language.pattern("before", "citation").search(text, earliest, start)
        )
    )


def dates_a_note(text: str, start: int, language: Language) -> bool:
    """Whether a sentence's first date, at `start`, is when the article itself was changed."""
    return start < _LONGEST_NOTE_OPENING and bool(
        language.pattern("notes", "label").fullmatch(text, 0, start)
        or language.pattern("notes", "sentence").match(text, 0, start + 2 * REACH)
    )
