import datetime as dt
import math

import pytest

from chronoglot.model.events.excerpts import excerpts_of
from chronoglot.model.events.key_days import major_days
from chronoglot.model.events.names import names_of
from chronoglot.model.events.repeats import without_repeats
from chronoglot.model.events.subject import Subject, find_subject, weigh_by_subject
from chronoglot.model.events.threads import cast_thread_votes
from chronoglot.model.events.top_days import choose_days, timeline_length
from chronoglot.model.events.votes import KINDS, cast_votes, score_days, twinned_days
from chronoglot.schemas.settings import TimelineRequest


def march(day):
    return dt.date(2024, 3, day)


def test_an_article_has_one_vote_of_each_kind(document):
    text = (
        "Ash closed the port on Monday. Ships left the port on Monday too. "
        "The volcano erupted on 2 March. Updated 5 March\nThe council will vote on 20 March."
    )
    by_day = votes_of(document(text, day=11))
    counted = {
        day: {kind: n for kind, n in own.items() if kind in KINDS[:8]}
        for day, own in by_day.items()
    }
    assert counted == {
        11: dict.fromkeys(["published", "mentioned", "reported"], 1000),
        2: dict.fromkeys(["mentioned", "reported", "recalled"], 1000),
        20: {"announced": 1000},
    }


def votes_of(document):
    votes = cast_votes(document).items()
    return {day.day: {k: n for k, n in zip(KINDS, own, strict=True) if n} for day, own in votes}


def test_a_turning_point_of_the_subject_earns_votes_of_its_own(document):
    def turning(text, name):
        [judged] = excerpts_of([document(text)])
        return votes_of(weigh_by_subject(judged, Subject((name,), (name,))))[4].get("turning", 0)

    death = "President Marenco was assassinated on Monday."
    assert turning(death, "marenco") > 500
    assert turning(death, "brel") == 0
    assert turning("President Marenco visited a school on Monday.", "marenco") < 100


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
    scores = {1: 9, 2: 8, 3: 7, 10: 6, 20: 5}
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
    texts = [each.text for each in excerpts_of([whole])[0].sentences]
    assert texts == [*body[:7], "The volcano erupted on 2 March."]


def test_an_excerpt_keeps_the_rest_only_for_its_own_readers(document):
    whole = document(" ".join(f"Ferry number {n} left the harbour early." for n in range(9)))
    rest = "Ferry number 7 left the harbour early.\nFerry number 8 left the harbour early."
    assert [excerpts_of([whole], [code])[0].rest for code in ("en", "es")] == [rest, ""]


def test_what_a_site_repeats_is_unfit_and_shares_one_vote(document):
    text = "Subscribers get the paper delivered daily. The volcano erupted on 2 March."
    page, *_ = without_repeats(excerpts_of([document(text, day=day) for day in (4, 9, 9, 20)]))
    assert [(each.flaw, each.copies) for each in page.sentences] == [("boilerplate", 4), ("", 4)]
    assert votes_of(page)[2]["reported"] == 250


def test_copies_of_an_item_share_one_vote_whatever_their_headlines_and_last_lines(document):
    item = "The council opened a new car park in Lume on Monday. The mayor cut the ribbon at noon."
    copies = [
        document(
            f"{item} Read more on page {n} of the paper.", 4 + n % 4, title=f"Parking news {n}"
        )
        for n in range(20)
    ]
    own = document(f"Thieves robbed a bank in Lume on Monday and shot a guard. {item[52:]}")
    *found, other = without_repeats(excerpts_of([*copies, own]))
    assert len({each.origin for each in found} - {""}) == 1
    assert not any(s.flaw for each in found for s in each.sentences[1:3])
    assert sum(votes_of(each)[4]["reported"] for each in found) == pytest.approx(1000, abs=60)
    assert (other.origin, other.copies) == ("", 1)


def test_a_date_that_another_year_has_far_more_of_is_twinned():
    counts = {2011: 9, 2012: 5, 2015: 1}
    tallies = {(dt.date(year, 3, 15), "en"): tally(reported=n) for year, n in counts.items()}
    assert twinned_days(tallies) == {dt.date(2015, 3, 15)}


def test_the_subject_is_what_the_leads_keep_saying():
    leads = [
        "The volcano shook.",
        "The volcano and lava.",
        "Lava left the volcano.",
        "Lava cooled.",
    ]
    assert find_subject([*leads, "A football match."], "en") == (("lava", "volcano"),) * 2
    assert find_subject(leads[:2], "en") == ((), ())


@pytest.mark.parametrize(("named", "names"), [(6, {"marenco"}), (4, {"marenco", "crisis"})])
def test_a_plain_word_is_the_subject_only_if_it_is_commoner_than_the_names(named, names):
    leads = ["It was Marenco."] * named + ["It is a crisis."] * 5 + ["It is a bank."] * 3
    assert set(find_subject(leads, "en").names) == names


def test_a_countrys_adjective_names_the_subject_and_its_president_does_not():
    leads = ["Hubo protestas en Libia."] * 6 + ["Y habló el presidente libio."] * 3
    assert find_subject(leads, "es").names == ("libia", "libio")


def test_a_review_of_the_year_offers_only_its_lines_on_the_story(document):
    others = [f"Police arrested {n} thieves at the market." for n in range(2, 9)]
    review = document(" ".join([*others, "The volcano erupted on 2 March."]))
    sentences = weigh_by_subject(review, Subject(("volcano",))).sentences
    assert [(s.flaw, s.weight) for s in sentences] == [("another story", 0.4)] * 7 + [("", 1.0)]
    report = document(" ".join(["The volcano erupted on 2 March.", *others]))
    assert not any(each.flaw for each in weigh_by_subject(report, Subject(("volcano",))).sentences)


@pytest.mark.parametrize("reports", [[1] * 30, [2] * 30])
def test_a_small_story_is_as_long_as_its_events_whichever_days_it_names(reports):
    # 36 articles make 10.8 days usual. With 12 events, the root of their product is 11.4.
    assert timeline_length(reports, 36, [2] * 8 + [1] * 8) == 11
    assert timeline_length(reports, 36, [2] * 30) == 18


def test_a_large_story_is_as_long_as_its_days_that_stand_out():
    assert timeline_length([2] * 30, 150, [2] * 8) == 30


@pytest.mark.parametrize(("days", "key"), [(4, 2), (6, 5), (14, 7), (50, 10)])
def test_a_timeline_of_more_than_five_days_has_five_to_ten_key_events(days, key):
    scores = {march(1) + dt.timedelta(5 * n): n for n in range(days)}
    assert len(major_days(scores)) == key


def test_those_who_act_in_a_major_event_get_its_vote_and_its_source_does_not(document):
    text = (
        "Brelmark rebels seized the capital and overthrew President Marenco on Monday after a week "
        "of heavy fighting, Sonnet reported."
    )
    [judged] = excerpts_of([document(text)])
    votes = dict(cast_thread_votes(weigh_by_subject(judged, Subject())))
    [rebels], [source] = names_of("Brelmark", "en"), names_of("Sonnet", "en")
    assert votes[rebels, march(4)] > 200
    assert (source, march(4)) not in votes


def test_a_thread_of_quiet_days_enters_the_running_with_its_best_four():
    scores = {march(day): 100.0 - day for day in range(1, 32)}
    votes = [(("", march(day)), 1000) for day in range(1, 32)]
    votes += [(("rebels", march(day)), 900 + day) for day in range(20, 30)]
    # As loud in all, but on too few days.
    votes += [(("envoy", march(day)), 5000) for day in (30, 31)]
    request = TimelineRequest(target="en", dates=2)
    days = choose_days(request, "t", scores, scores, spares=True, thread_votes=votes)
    assert [each.date.day for each in days] == [*range(1, 10), 26, 27, 28, 29]
    assert [each.threads for each in days[-5:]] == [(), *[("rebels",)] * 4]
