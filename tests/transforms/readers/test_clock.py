"""The time of day at which an article was published."""

import datetime as dt

import pytest

from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import Header
from chronoglot.schemas.arrow import from_table, to_table
from chronoglot.schemas.articles import Document
from chronoglot.transforms.readers.reading import read_records

EVENING = dt.datetime(2011, 2, 15, 22, 30, tzinfo=dt.UTC)


def article(date):
    return next(read_records([{"text": "The dam broke.", "date": date}]))


@pytest.mark.parametrize(
    "date",
    [
        *("2011-02-15T22:30:00Z", "2011-02-15T14:30:00.250-08:00", "2011-02-16 04:00+0530"),
        *("Tue, 15 Feb 2011 17:30:00 EST", "Wed Feb 16 07:30:00 +0900 2011", "20110215T223000Z"),
        *("February 15, 2011 Tuesday 10:30 PM GMT", "Feb. 15, 2011, 2:30 p.m. PST"),
        *("15 février 2011 à 23h30 CET", "15. Februar 2011, 23.30 Uhr MEZ", 1297809000),
        *("2011-02-16 01:30 GMT+3", "1297809000000", EVENING),
    ],
)
def test_a_clock_with_a_zone_gives_the_time(date):
    assert article(date).time == EVENING
    assert article(date).time.utcoffset() == dt.timedelta(0)


@pytest.mark.parametrize(
    "date",
    [
        *("2011-02-15", "2011-02-15 22:30", "2011-02-15T00:00:00Z", "15 Feb 2011 22:30 IST"),
        *("20110215223000", 40589.75, "2011-02-15 25:61Z", dt.datetime(2011, 2, 15, 22, 30)),
    ],
)
def test_with_no_clock_or_no_zone_there_is_none(date):
    assert (article(date).date, article(date).time) == (dt.date(2011, 2, 15), None)


def test_the_time_lasts_through_cleaning_and_parquet():
    read = article("2011-02-16T07:30:00+09:00")
    table = to_table([clean_article(Header.of(read).with_text(read.text))], Document)
    for stored, time in [("", EVENING), ("outlet", EVENING), ("time", None)]:
        [document] = from_table(table.drop_columns([stored] * bool(stored)), Document, "a")
        assert (document.published, document.time) == (dt.date(2011, 2, 16), time)
