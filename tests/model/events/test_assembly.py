"""Assembling a timeline with no pipeline."""

import datetime as dt

from chronoglot.model.events.assembly import assemble_timeline
from chronoglot.schemas.candidates import ChosenDay, DaySummary
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Source, TimelineSentence

FALSE = "Saboteurs blew up the Orlu dam"
DAY = dt.date(2031, 5, 5)


def line(text, **fields):
    return TimelineSentence(
        text=text, original=text, language="en", article_id="a", published=DAY, **fields
    )


def test_a_drop_reaches_days_that_were_drafted_without_it():
    source = Source("b", "en", DAY, headline=FALSE.upper())
    true = line("The dam broke.", headline=FALSE, sources=(source,))
    day = ChosenDay(request=TimelineRequest(target="en"), topic="t", date=DAY, score=1, length=1)
    summary = DaySummary(day=day, sentences=(line(f"{FALSE}.", headline=FALSE),), more=(true,))
    request = TimelineRequest(target="en", edits=(Edit(kind="drop", original=FALSE),))
    counts = [((DAY.toordinal(), "en", True), [2]), ((DAY.toordinal(), "en", False), [1])]
    [entry] = assemble_timeline(request, "t", counts, [summary]).entries
    assert ([each.text for each in entry.sentences], entry.articles) == ([true.text], {"en": 3})
    assert "saboteurs" not in repr(entry).lower()
