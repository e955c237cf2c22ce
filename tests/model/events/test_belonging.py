"""What lies outside a story: other countries, and the times before it."""

import datetime as dt

import numpy as np
import pytest

from chronoglot.model.events.belonging import belonging
from chronoglot.model.events.coverage import Coverage
from chronoglot.schemas.candidates import Candidate, ChosenDay, DayPool
from chronoglot.schemas.settings import TimelineRequest

DAY = dt.date(2024, 3, 4)


def pool(*texts, date=DAY):
    candidates = tuple(
        Candidate(
            text=text,
            language="en",
            article_id="a",
            url="",
            published=DAY,
            position=0,
            features={"names_subject": float("Brel" in text)},
            vector=np.ones(2, "<f4").tobytes(),
        )
        for text in texts
    )
    day = ChosenDay(request=TimelineRequest(target="en"), topic="t", date=date, score=0, length=2)
    return DayPool(topic="t", date=date, candidates=candidates, chosen_by=(day,))


@pytest.mark.parametrize(
    ("text", "is_abroad"),
    [
        ("Thousands marched in Morocco.", True),
        ("Morocco closed its embassy in Peru.", False),
        ("Brel flew to Morocco.", False),
        ("The United Nations sent an envoy.", False),
        ("A grenade hit the port.", False),
    ],
)
def test_a_line_on_another_country_alone_is_abroad(text, is_abroad):
    [_, [own]] = belonging([pool("Peru voted.", "Peru counted the votes."), pool(text)])
    assert own["abroad"] == is_abroad


def test_a_story_of_many_countries_has_no_abroad():
    lands = ["Peru", "Chile", "Japan", "Kenya", "Spain", "Nepal", "Ghana"]
    [found] = belonging([pool(*(f"The virus reached {each}." for each in lands))])
    assert [each["abroad"] for each in found] == [0] * 7


@pytest.mark.parametrize(("days_before", "place"), [(300, 1), (20_000, 2)])
def test_a_far_day_is_a_phase_of_its_own_unless_it_is_long_before_the_articles(days_before, place):
    far = DAY - dt.timedelta(days_before)
    scores = {DAY: 9, DAY - dt.timedelta(1): 3, far: 2.9}
    pools = [pool("It rained.", date=each) for each in scores]
    order = Coverage(pools).in_order({p.date: (scores[p.date], p.candidates[0]) for p in pools})
    assert order.index(far) == place
