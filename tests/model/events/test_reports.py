import datetime as dt

import pytest

from chronoglot.model.events.reports import event_of, joined
from chronoglot.schemas.candidates import Candidate


def report(name, day, hour=None, language="en", origin=""):
    time = (
        None
        if hour is None
        else dt.datetime(2024, 3, day, tzinfo=dt.UTC) + dt.timedelta(hours=hour)
    )
    place = {"published": dt.date(2024, 3, day), "time": time, "origin": origin}
    return Candidate(text="", language=language, article_id=name, url="", position=0, **place)


@pytest.mark.parametrize(
    ("reports", "unsure", "first"),
    [
        ([report("a", 5), report("b", 4)], [], "b"),
        ([report("a", 4, 18), report("b", 4, 9)], [], "b"),
        ([report("a", 4), report("b", 4)], [], None),
        ([report("a", 4, 9), report("b", 4)], [], None),
        ([report("a", 4, 9), report("b", 4, 9)], [], None),
        # A morning in Tokyo comes before the evening before in Los Angeles.
        ([report("los angeles", 4, 28), report("tokyo", 5, -1)], [], "tokyo"),
        ([report("a", 4, 9), report("b", 5)], [report("c", 4, 8)], None),
        ([report("a", 4, 9), report("b", 5)], [report("c", 4, 10)], "a"),
        ([report("a", 4, origin="x"), report("b", 4, origin="x"), report("c", 5)], [], None),
    ],
)
def test_the_first_is_named_only_if_the_clock_settles_it(reports, unsure, first):
    for some in (reports, reports[::-1]):
        found = event_of("e", some, unsure).first
        assert (found and found.article_id) == first


def test_copies_count_once_and_so_do_an_articles_sentences():
    copies = [report(f"copy {n}", 4 + n % 2, origin="agency") for n in range(30)]
    event = event_of(
        "e", [*copies, report("own", 6), report("own", 6), report("es", 6, None, "es")]
    )
    assert event.articles == {"en": 2, "es": 1}
    assert [each.article_id for each in event.reports] == ["copy 0", "es", "own"]


def test_joining_keeps_a_doubt_about_the_first():
    unsettled = event_of("e", [report("a", 4)], [report("rival", 4)])
    later, earlier = (event_of("f", [report("b", day, None, "es")]) for day in (5, 3))
    assert joined(unsettled, later).first is None
    assert joined(unsettled, earlier).first.article_id == "b"
    assert joined(unsettled, later).articles == {"en": 1, "es": 1}
