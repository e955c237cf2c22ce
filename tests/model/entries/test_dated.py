"""Dates in brackets, from the articles to what a reader sees."""

import datetime as dt
from dataclasses import replace

from chronoglot.model.entries.dated import with_dated_lines
from chronoglot.schemas.candidates import Candidate, ChosenDay, DaySummary
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Entry, Timeline
from chronoglot.transforms.exports.changes import compare_timelines

DAY = dt.date(2031, 5, 4)


def candidate(text, language):
    return Candidate(
        text=text,
        language=language,
        article_id=text,
        url="",
        published=DAY + dt.timedelta(1),
        position=0,
        days=(DAY,),
    )


NATIVE, SPANISH = candidate("It burst yesterday.", "en"), candidate("Cedió ayer.", "es")
FRENCH = candidate("Il a cédé hier, yesterday.", "fr")
PLAIN = DaySummary(
    day=ChosenDay(request=TimelineRequest(target="en"), topic="", date=DAY, score=1, length=1),
    sentences=(NATIVE.shown(NATIVE.text),),
    more=(SPANISH.shown("It gave way yesterday.", "apertium"), FRENCH.shown(FRENCH.text)),
    candidates=(NATIVE, SPANISH, FRENCH),
)


def test_lines_in_the_readers_language_get_dates_and_originals_do_not():
    dated = with_dated_lines(PLAIN)
    assert [(s.text, s.original, s.is_verbatim) for s in (*dated.sentences, *dated.more)] == [
        ("It burst yesterday [4 May].", NATIVE.text, True),
        ("It gave way yesterday [4 May].", SPANISH.text, False),
        (FRENCH.text, FRENCH.text, True),
    ]


def test_a_line_that_gains_its_date_has_not_changed_but_one_whose_date_moves_has():
    def timeline(*lines):
        return Timeline(
            topic="", language="en", entries=(Entry(date=DAY, score=1, sentences=lines),)
        )

    [plain], [dated] = PLAIN.sentences, with_dated_lines(PLAIN).sentences
    moved = replace(dated, text="It burst yesterday [3 May].")
    assert not compare_timelines(timeline(plain), timeline(dated)).changed
    assert compare_timelines(timeline(dated), timeline(moved)).changed
