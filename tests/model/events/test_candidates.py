import pytest

from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.parallel_articles import PROFILE


def offered(document):
    found = find_candidates(document, lambda _: True, {})
    return [(day.day, c.text, c.doubt) for day, c in found if c.doubt != PROFILE]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Ash closed the port on Monday.", [(11, "")]),
        ("Ash closed the port of Lume.", [(11, "")]),
        ("The volcano erupted on 2 March, burying the road.", [(2, "")]),
        ("On 2 March the volcano erupts and buries the road.", [(2, "")]),
        ("The council will vote on Tuesday.", []),
        ("The council will vote on the plan.", [(11, "forecast")]),
        ("The council broke its word (Report, 4 March).", [(11, "another day")]),
        ("He closed the port on Monday.", [(11, "back reference")]),
        ("Prices have doubled since the eruption on 2 March.", [(2, "another day")]),
        ("The volcano last erupted 140 years ago.", [(11, "another day")]),
        ("The volcano last erupted in 1984.", [(11, "another day")]),
        ("The governor is an old ally of the mayor.", [(11, "comment")]),
        ("The debate on Sunday is about money, not ash.", [(10, "comment")]),
        ("Ships wait outside the port, March 11, 2024.", [(11, "stamp")]),
    ],
)
def test_which_day_a_sentence_tells_and_how_well(document, text, days):
    assert [(day, doubt) for day, _, doubt in offered(document(text, day=11))] == days


def test_a_morning_papers_lead_is_about_the_day_before(document):
    paper = document("Ash closed the port yesterday. Nine ferries were turned away.", day=12)
    assert [day for day, *_ in offered(paper)] == [11, 11]


def test_a_chronologys_items_lose_their_labels_and_keep_their_days(document):
    lines = [
        "2 March: The volcano erupts above the coast road.",
        "Lava cuts the power to the west of the island.",
        "3 March - The governor closes every school.",
        "4 March Ferries take 12,000 people away.",
        "5 March",
        "The airport closes for the first time.",
    ]
    chronology = document("\n".join(lines), day=20)
    assert offered(chronology) == [
        (2, "The volcano erupts above the coast road.", ""),
        (2, lines[1], ""),
        (3, "The governor closes every school.", ""),
        (4, "Ferries take 12,000 people away.", ""),
        (5, lines[5], ""),
    ]
    found = find_candidates(chronology, lambda _: True, {})
    details = [c.features["detail"] for _, c in found if c.features]
    assert details == [0, 1, 0, 0, 0]


def test_a_live_blogs_hour_is_left_off(document):
    blog = document("15h20 : Les cendres ont fermé le port lundi.", language="fr")
    assert offered(blog) == [(4, "Les cendres ont fermé le port lundi.", "")]
