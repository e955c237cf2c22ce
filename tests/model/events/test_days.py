import datetime as dt
import math

import pytest

from chronoglot.model.events.excerpts import discount_repeats, excerpt, sentence_key
from chronoglot.model.events.subject import subject_words, weigh_by_subject
from chronoglot.model.events.votes import cast_votes, score_days
from chronoglot.model.ranking.choosing import choose_days, timeline_length
from chronoglot.schemas.settings import TimelineRequest


def march(day):
    return dt.date(2024, 3, day)


def test_an_article_has_one_vote_of_each_kind(document):
    text = (
        "Ash closed the port on Monday. Ships left the port on Monday too. "
        "The volcano erupted on 2 March. Updated 5 March\nThe council will vote on 20 March."
    )
    # Mentioned, reported in a usable sentence, recalled days later, published.
    assert cast_votes(document(text, day=11)) == {
        march(11): [1000, 1000, 0, 1000],
        march(2): [1000, 1000, 1000, 0],
        march(5): [1000, 0, 1000, 0],
    }


def test_a_score_is_a_weighted_sum_of_logarithms():
    scores = score_days({march(2): [3000, 1000, 0, 0]}, {"mentioned": 1.0, "reported": 2.0})
    assert scores == {march(2): pytest.approx(math.log(4) + 2 * math.log(2), abs=1e-6)}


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
    assert subject_words([*leads, "A football match."], "en") == ("lava", "volcano")
    assert subject_words(leads[:2], "en") == ()


def test_a_review_of_the_year_offers_only_its_lines_on_the_story(document):
    others = [f"Police arrested {n} thieves at the market." for n in range(2, 9)]
    review = document(" ".join([*others, "The volcano erupted on 2 March."]))
    sentences = weigh_by_subject(review, ("volcano",)).sentences
    assert [(s.flaw, s.weight) for s in sentences] == [("another story", 0.4)] * 7 + [("", 1.0)]
    report = document(" ".join(["The volcano erupted on 2 March.", *others]))
    assert not any(each.flaw for each in weigh_by_subject(report, ("volcano",)).sentences)
