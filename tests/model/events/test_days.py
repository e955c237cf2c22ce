import datetime as dt
import itertools
import math

import pytest

from chronoglot.model.events.excerpts import discount_repeats, excerpt, sentence_key
from chronoglot.model.events.key_days import major_days
from chronoglot.model.events.subject import Subject, find_subject, weigh_by_subject
from chronoglot.model.events.votes import KINDS, cast_votes, score_days
from chronoglot.model.ranking.top_days import choose_days, timeline_length
from chronoglot.schemas.settings import TimelineRequest


def march(day):
    return dt.date(2024, 3, day)


def test_an_article_has_one_vote_of_each_kind(document):
    text = (
        "Ash closed the port on Monday. Ships left the port on Monday too. "
        "The volcano erupted on 2 March. Updated 5 March\nThe council will vote on 20 March."
    )
    assert kinds(document(text, day=11)) == {
        11: ["published", "mentioned", "reported"],
        2: ["mentioned", "reported", "recalled"],
        20: ["announced"],
    }


def kinds(document):
    votes = cast_votes(document).items()
    return {day.day: list(itertools.compress(KINDS, tally)) for day, tally in votes}


def test_a_change_of_state_of_the_subject_earns_votes_of_its_own(document):
    article = document("Governor Marenco resigned on Monday over the dam.")
    named = weigh_by_subject(article, Subject(("marenco",), ("marenco",)))
    assert set(kinds(named)[4]) - set(kinds(article)[4]) == {"named", "turning"}
    assert "breaking" in kinds(article)[4]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("The council broke its promise to the town (Report, 2 March).", False),
        ("The page on the dam was last updated on 2 March 2024.", False),
        ("The dam above the town broke on Saturday (2 March).", True),
    ],
)
def test_a_cited_day_gets_no_vote(document, text, counts):
    assert (2 in kinds(document(text))) == counts


def tally(**votes):
    return [1000 * votes.get(kind, 0) for kind in KINDS]


def test_a_score_is_a_weighted_sum_of_logarithms():
    tallies = {
        (march(2), "en"): tally(mentioned=2, reported=1),
        (march(2), "es"): tally(mentioned=1),
    }
    tallies[march(9), "en"] = tally(announced=5)
    scores = score_days(tallies, {"mentioned": 1.0, "reported": 2.0})
    assert scores == {march(2): pytest.approx(math.log(4) + 2 * math.log(2), abs=1e-6)}


def test_a_day_stands_alone_by_its_distance_from_a_bigger_one():
    sizes = {1: 9, 2: 4, 31: 2}
    tallies = {
        (march(day), "en"): tally(mentioned=n, reported=n, published=1) for day, n in sizes.items()
    }
    distances = {1: 340, 2: 1, 31: 29}
    expected = {march(day): math.log1p(n / 30) for day, n in distances.items()}
    assert score_days(tallies, {"alone": 1.0}) == pytest.approx(expected, abs=1e-6)


def test_major_days_are_spread_over_the_story():
    scores = {1: 9, 2: 8, 3: 7, 10: 6, 20: 5, 25: 1}
    assert major_days({march(day): n for day, n in scores.items()}) == set(map(march, (1, 10, 20)))


@pytest.mark.parametrize(
    ("reports", "length"),
    [
        ([900, 400, 20, *[4] * 9, *[3] * 30], 12),
        ([2] * 7 + [1] * 30, 7),
        ([1] * 30, 5),
        ([9] * 80, 50),
    ],
)
def test_the_length_comes_from_the_reports(reports, length):
    assert timeline_length(reports) == length


def test_days_are_chosen_inside_the_window_and_ties_go_to_the_earlier():
    scores = {march(1): 9.0, march(2): 1.0, march(3): 2.0, march(4): 1.0}
    request = TimelineRequest(target="en", dates=2, start=march(2))
    assert [day.date for day in choose_days(request, "t", scores, scores)] == [march(3), march(2)]


def test_an_excerpt_is_the_lead_and_what_names_a_day(document):
    body = [f"Ferry number {n} left the harbour early." for n in range(12)]
    whole = document(" ".join([*body, "The volcano erupted on 2 March."]))
    texts = [each.text for each in excerpt(whole).sentences]
    assert texts == [*body[:7], "The volcano erupted on 2 March."]


def test_what_a_site_repeats_is_unfit_and_shares_one_vote(document):
    page = document("Subscribers get the paper delivered daily. The volcano erupted on 2 March.")
    copies = {sentence_key(page.topic, each): 4 for each in page.sentences}
    sentences = discount_repeats(page, copies).sentences
    assert [(each.flaw, each.weight) for each in sentences] == [("boilerplate", 0.25), ("", 0.25)]


def test_the_subject_is_what_the_leads_keep_saying():
    leads = [
        "The volcano shook.",
        "The volcano and lava.",
        "Lava left the volcano.",
        "Lava cooled.",
    ]
    assert find_subject([*leads, "A football match."], "en") == (("lava", "volcano"), ())
    assert find_subject(leads[:2], "en") == ((), ())


def test_a_review_of_the_year_offers_only_its_lines_on_the_story(document):
    others = [f"Police arrested {n} thieves at the market." for n in range(2, 9)]
    review = document(" ".join([*others, "The volcano erupted on 2 March."]))
    sentences = weigh_by_subject(review, Subject(("volcano",))).sentences
    assert [(s.flaw, s.weight) for s in sentences] == [("another story", 0.4)] * 7 + [("", 1.0)]
    report = document(" ".join(["The volcano erupted on 2 March.", *others]))
    assert not any(each.flaw for each in weigh_by_subject(report, Subject(("volcano",))).sentences)
