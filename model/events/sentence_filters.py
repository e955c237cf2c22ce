"""Why a sentence would not tell a reader what happened on a day."""

import datetime as dt
import re

from chronoglot.model.dates import main_tense, month_names
from chronoglot.model.events.cue_words import is_cited
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.standalone import contains, is_foreign
from chronoglot.model.text.words import length_in_words, words
from chronoglot.schemas.articles import Mention, Sentence

ANOTHER_DAY = "another day"
BEARABLE = ("", "back reference", "quotation", "aside", "comment", "run-on", ANOTHER_DAY)
"""A day with nothing better may still be told by these, but never by a forecast or a banner."""

FRESH_DAYS = 2
_OPENING_WORDS, _MAIN_CLAUSE_WORDS, _MOST_WORDS = 3, 24, 65
_OPENING_CHARACTERS = 12
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d)")
_CLAUSE_BREAK = re.compile("[,;:，；：]")
_FULL_STOP = re.compile(r"[.。]\W*$")


def doubt(sentence: Sentence, language: str, day: dt.date, age: int, listed: bool) -> str:
    """Empty for a sentence that would. It was published `age` days after `day`."""
    text = sentence.text
    if is_foreign(text, language):
        return "foreign"
    if length_in_words(text) > _MOST_WORDS:
        return "run-on"
    mention = next((each for each in sentence.mentions if each.day == day), None)
    if mention is None:
        return _undated_doubt(text, language, day, age, listed)
    if is_cited(text, mention, language):
        return "citation"
    if age <= FRESH_DAYS and _is_stamp(text, mention, language):
        return "stamp"
    if _is_backdrop(sentence, mention, language, age):
        return ANOTHER_DAY
    # Histories may say "On 14 August the police storm the camp".
    historic = listed or (mention.kind == "explicit" and mention.start <= _OPENING_CHARACTERS)
    return "comment" if age and not historic and _is_comment(text, language) else ""


def _is_comment(text: str, language: str) -> bool:
    """Headlines and chronologies tell events in the present tense. Elsewhere that is opinion."""
    narrative = phrases(language).back_references and _FULL_STOP.search(text)
    return bool(narrative) and main_tense(text, language) != "past"


def _undated_doubt(text: str, language: str, day: dt.date, age: int, listed: bool) -> str:
    months = {name for name in month_names(language) if len(name) > 4}
    other_year = any(int(year) != day.year for year in _YEAR.findall(text))
    if other_year or months.intersection(words(text)) or (age > 1 and not listed):
        return ANOTHER_DAY
    if contains(words(text), phrases(language).earlier) and not listed:
        return ANOTHER_DAY
    return "comment" if not listed and _is_comment(text, language) else ""


def _is_stamp(text: str, mention: Mention, language: str) -> bool:
    """Fresh news says "on Monday". A full date with no past tense is a caption's or a page's."""
    if not _FULL_STOP.search(text):
        return False
    has_year = _YEAR.search(text, mention.start, mention.end)
    after_comma = text[: mention.start].rstrip().endswith(",")
    labels = text[mention.end :].lstrip().startswith(":")
    return bool(labels or (has_year and (after_comma or main_tense(text, language) != "past")))


def _is_backdrop(sentence: Sentence, mention: Mention, language: str, age: int) -> bool:
    text, known = sentence.text, phrases(language)
    if (
        mention.kind == "range"
        or sentence.days[0] != mention.day
        or max(sentence.days) > mention.day
    ):
        return True
    if len(sentence.days) > 1 and " ".join(words(text[mention.end :])[:2]) in known.reports:
        return True
    clause = words(_CLAUSE_BREAK.split(text[: mention.start])[-1])
    if age <= FRESH_DAYS:
        return bool(known.landmarks.intersection(clause[-2:]))
    # Long after, a day is as often the backdrop to newer events as it is the subject.
    edge = [*clause[-1:], *words(text[mention.start : mention.end])[:1]]
    return bool(
        (known.landmarks | known.relatives).intersection(clause)
        or (len(clause) > _OPENING_WORDS and known.genitives.intersection(edge))
        or length_in_words(text[: mention.start]) > _MAIN_CLAUSE_WORDS
    )
