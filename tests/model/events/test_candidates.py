import pytest

from chronoglot.model.events.candidates import find_candidates


def offered(document):
    return [(day.day, c.text) for day, c in find_candidates(document, lambda _: True, {})]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Ash closed the port on Monday.", [11]),
        ("Ash closed the port of Lume.", [11]),
        ("The volcano erupted on 2 March, burying the road.", [2]),
        ("The volcano that erupted on 2 March closed the port on Sunday.", [2, 10]),
        ("The council will vote on Tuesday.", []),
        ("Ash closes the island's only port\nThe volcano erupted on Sunday.", [10, 10]),
    ],
)
def test_which_days_a_sentence_may_tell(document, text, days):
    assert [day for day, _ in offered(document(text, day=11))] == days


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
        (2, "The volcano erupts above the coast road."),
        (2, lines[1]),
        (3, "The governor closes every school."),
        (4, "Ferries take 12,000 people away."),
        (5, lines[5]),
    ]
    found = find_candidates(chronology, lambda _: True, {})
    details = [c.features["detail"] for _, c in found]
    assert details == [0, 1, 0, 0, 0]


def test_a_date_in_brackets_after_a_teaser_heads_no_item(document):
    teasers = [f"Ash closed {n} of the island's roads. (0{n}.03.2024)" for n in range(2, 8)]
    page = document("\n".join(["Ferries left the port of Lume today.", *teasers]), day=20)
    assert not any(c.features["listed"] for _, c in find_candidates(page, lambda _: True, {}))
    assert {day for day, _ in offered(page)} == {20}


def test_a_live_blogs_hour_is_left_off(document):
    blog = document("15h20 : Les cendres ont fermé le port lundi.", language="fr")
    assert offered(blog) == [(4, "Les cendres ont fermé le port lundi.")]


def test_a_bullet_is_left_off(document):
    item = document("- Ash closed the port of Lume on Monday.")
    assert offered(item) == [(4, "Ash closed the port of Lume on Monday.")]
