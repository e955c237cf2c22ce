"""What a reader is told of an event's reports, from whole builds with the real embedder."""

import shutil

import pytest

from chronoglot.pipelines import build_timelines
from chronoglot.transforms.exports.facts import is_missed

pytestmark = pytest.mark.skipif(not shutil.which("apertium"), reason="needs Apertium")

RESIGNS = "La gobernadora de Orvela, Ilda Marenco, dimitió el lunes por la rotura de la presa."
RESIGNED = "Ilda Marenco resigned as governor of Orvela over the collapse of the dam."
FILLER = [f"Farmers in valley {n} of Orvela expect a late harvest." for n in range(20)]


def article(name, text, day, language="en", **fields):
    return {"id": name, "text": text, "date": f"2024-03-{day:02}", "language": language, **fields}


def built(articles, target="en", **shape):
    [timeline] = build_timelines(articles, target, topic="dam", translator="apertium", **shape)
    return timeline


@pytest.mark.parametrize(
    ("body", "reports", "is_marked"),
    [(FILLER, {"es": 1}, True), ([*FILLER, RESIGNED], {"en": 1, "es": 1}, False)],
)
def test_a_report_deep_in_a_later_article_keeps_the_mark_away(body, reports, is_marked):
    timeline = built([article("es", RESIGNS, 4, "es"), article("en", " ".join(body), 9)])
    entry = timeline.entries[0]
    [line] = entry.sentences
    assert (line.original, line.event.articles) == (RESIGNS, reports)
    assert is_missed(line, entry, timeline) == is_marked


@pytest.mark.parametrize(("body", "is_marked"), [(FILLER, True), ([*FILLER, RESIGNED], False)])
def test_a_look_back_months_later_keeps_the_mark_away_but_is_no_report(body, is_marked):
    at_the_time = article("then", " ".join(FILLER[:3]), 9)
    later = article("later", " ".join(body[3:]), 4) | {"date": "2024-09-20"}
    timeline = built([article("es", RESIGNS, 4, "es"), at_the_time, later])
    entry = timeline.entries[0]
    [line] = entry.sentences
    assert (line.original, line.event.articles) == (RESIGNS, {"es": 1})
    assert is_missed(line, entry, timeline) == is_marked


def test_a_version_in_another_script_counts_though_it_names_no_day():
    russian = "Губернатор Орвелы Ильда Маренко ушла в отставку из-за прорыва плотины."
    timeline = built([article("es", RESIGNS, 7, "es"), article("ru", russian, 7, "ru")], "es")
    assert timeline.entries[0].sentences[0].event.articles == {"es": 1, "ru": 1}


def test_thirty_copies_of_a_small_item_do_not_outvote_a_real_event():
    item = "Orvela's council opened a car park near the dam on Friday. The mayor cut the ribbon."
    copies = [
        article(f"c{n}", f"{item} More in edition {n} of the paper.", 15, title=f"Parking, {n}")
        for n in range(30)
    ]
    real = [
        article("a", "The Orvela dam collapsed on Monday, killing 40 people in the valley.", 4),
        article("b", "Forty people died when the dam at Orvela burst on Monday.", 5),
    ]
    assert [each.date.day for each in built([*copies, *real], dates=1).entries] == [4]
    assert built([*copies, *real], dates=2).entries[1].sentences[0].event.articles == {"en": 1}


def test_an_article_that_looks_back_does_not_move_an_event_to_its_own_year():
    began = "The uprising in Orvela began on 15 March, when thousands marched on the palace."
    reports = [
        article(f"r{n}", f"{people} people marched on Orvela's palace on Friday.", 15 + n)
        for n, people in enumerate(["Thousands of", "Some 5,000", "Crowds of"])
    ]
    look_back = article("old", began, 15) | {"date": "2028-03-15"}
    assert {each.date.year for each in built([*reports, look_back]).entries} == {2024}
