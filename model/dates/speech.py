"""On which day the words of a sentence were spoken: a quotation's "today" is its speaker's."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from chronoglot.model.dates.language import load_language
from chronoglot.model.languages import fold
from chronoglot.schemas.articles import Mention

_DOUBLE = re.compile(r"``|''|[\"“”„«»「」『』]")
_SINGLE = re.compile(
    r"[‘`].*?(?:['’](?!\w)|\Z)|(?<![\w'])'(?!(?:s|re|ve|ll|d|m)\b)\w.*?(?:'(?!\w)|\Z)"
)
_CLOSES = re.compile(r"''|[”」』]|(?<=[\w.,!?…])[\"“](?!\w)|»(?!\w)")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![\d]|[.,]\d)")
_USUAL_LAG = 2


def _quotations(sentence: str) -> Iterator[range]:
    """Also one that began in an earlier sentence, or ends in a later one."""
    marks = [each.start() for each in _DOUBLE.finditer(sentence)]
    if marks and _CLOSES.match(sentence, marks[0]):
        marks.insert(0, 0)
    yield from map(range, marks[::2], [*marks[1::2], len(sentence)])
    yield from (range(*each.span()) for each in _SINGLE.finditer(sentence.replace("``", "  ")))


def days_of_speech(
    sentence: str, language: str, position: int, written: dt.date, mentions: Sequence[Mention]
) -> set[dt.date | None]:
    """Every day on which the word at `position` may have been said. None is any other day."""
    quotations = list(_quotations(sentence))
    if not any(position in each for each in quotations):
        return {written}
    outside = [m.day for m in mentions if not any(m.start in each for each in quotations)]
    days = {day for day in outside if day <= written} or {written - dt.timedelta(_USUAL_LAG)}
    periods = load_language(language).pattern("deictics", "periods").finditer(fold(sentence))
    others = (each.start() for each in (*_YEAR.finditer(sentence), *periods))
    if any(not any(at in each for each in quotations) for at in others):
        return {None}
    return {written, *days}
