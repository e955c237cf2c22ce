"""From a few articles to entries, with the real embedder and the shipped coefficients."""

import datetime as dt
import shutil
from collections import defaultdict

import pytest

from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.events.candidates import find_candidates
from chronoglot.model.events.event_search import find_events
from chronoglot.model.events.excerpts import excerpts_of
from chronoglot.model.events.names import names_of
from chronoglot.model.events.shortlist import narrow
from chronoglot.model.events.subject import Subject, weigh_by_subject
from chronoglot.model.events.weights import shipped_weights
from chronoglot.pipelines.runtime.models import choose_models
from chronoglot.schemas.candidates import ChosenDay, DayPool
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.cache.generation import load_models

pytestmark = pytest.mark.skipif(not shutil.which("apertium"), reason="needs Apertium")

ERUPTION = "Mount Orvela erupted on Monday, sending a column of ash high above the island."
ERUPTION_ES = (
    "El monte Orvela entró en erupción el lunes y lanzó una columna de ceniza sobre la isla."
)
AIRPORT = "Airlines cancelled all 46 flights to Calvessa on Monday as the airport closed."
FERRIES = "Ferries evacuated 12,000 people from the island's port on Friday as ash kept falling."


@pytest.fixture(scope="module")
def translation():
    return load_models(choose_models(["es"], ["en"], translator="apertium", device="cpu"))


@pytest.fixture
def drafts(embed):
    models = choose_models(["es"], ["en"], translator="apertium", device="cpu")

    def composed(documents, scores, dates=None, threads=(), subject=()):
        weights, by_day = shipped_weights(), defaultdict(list)
        request = TimelineRequest(target="en", dates=dates or len(scores))
        for each in excerpts_of(documents):
            document = weigh_by_subject(each, Subject(subject, subject))
            for day, candidate in find_candidates(document, lambda _: True, weights.sentences):
                by_day[day.day].append(candidate)
        pools = []
        for day, score in scores.items():
            date = dt.date(2024, 3, day)
            chosen = ChosenDay(
                request=request,
                topic="t",
                date=date,
                score=score,
                length=request.dates,
                threads=threads,
            )
            pool = DayPool(topic="t", date=date, candidates=tuple(by_day[day]), chosen_by=(chosen,))
            pools += narrow(pool, lambda language, target: True, weights.sentences)
        return find_events([pools], embed, models, weights)

    return composed


def told(drafts, translation):
    days = write_reranked([each for each in drafts if not each.day.spare], translation)
    return {day.day.date.day: [each.original for each in day.sentences] for day in days}


def test_an_event_is_told_once_in_the_readers_language(document, drafts, translation):
    articles = [document(ERUPTION_ES, language="es"), document(ERUPTION), document(AIRPORT)]
    assert told(drafts(articles, {4: 1}), translation) == {4: [ERUPTION, AIRPORT]}


def test_a_thread_is_told_though_its_day_is_quieter(document, drafts, translation):
    rebels = "Brelmark rebels seized the island's main port on Friday after a day of fighting."
    articles = [document(ERUPTION), document(FERRIES, day=8), document(rebels, day=15)]
    scores, thread = {4: 5, 8: 4, 15: 2.5}, tuple(names_of("Brelmark", "en"))
    assert list(told(drafts(articles, scores, 2), translation)) == [4, 8]
    assert list(told(drafts(articles, scores, 2, thread), translation)) == [4, 15]


def test_a_retelling_is_only_a_runner_up(document, drafts, translation):
    again = "A volcano began to spew smoke and lava on Monday, the observatory reported."
    [day] = write_reranked(drafts([document(ERUPTION), document(again)], {4: 1}), translation)
    assert (len(day.sentences), len(day.more)) == (1, 1)


def test_a_lead_is_followed_by_its_own_detail_and_not_anothers(document, drafts, translation):
    own = "Officials shut the coast road and nine schools as ash fell on the island."
    other = "The volcano had rumbled for weeks. Shopkeepers swept the doorways twice."
    articles = [document(f"{ERUPTION} {own}"), document(other)]
    assert told(drafts(articles, {4: 1}), translation) == {4: [ERUPTION, own]}


def test_a_day_that_only_repeats_its_neighbour_gives_way(document, drafts, translation):
    late = ERUPTION.replace("Monday", "Tuesday")
    articles = [document(ERUPTION), document(late, day=5), document(FERRIES, day=8)]
    chosen = drafts(articles, {4: 3, 5: 2, 8: 1}, dates=2)
    assert told(chosen, translation) == {4: [ERUPTION], 8: [FERRIES]}


def test_a_day_with_only_a_dangling_sentence_gives_way(document, drafts, translation):
    dangling = "He closed the island's port on Monday because of the volcano's ash."
    articles = [document(dangling), document(FERRIES, day=8)]
    assert told(drafts(articles, {4: 9, 8: 1}, dates=1), translation) == {8: [FERRIES]}


def test_a_day_from_another_story_gives_way_though_it_has_more_votes(document, drafts, translation):
    football = "Rovers beat United 3-1 on Wednesday to reach the final of the league cup."
    football += " The crowd sang all night long. They will now have to travel to the island."
    volcano = [ERUPTION, AIRPORT, "Lava from the volcano cut the island's coast road on Monday."]
    articles = [*map(document, volcano), document(football, day=6), document(FERRIES, day=8)]
    for dates, days in ((2, {4, 8}), (3, {4, 6, 8})):
        chosen = drafts(articles, {4: 3, 6: 2, 8: 1}, dates, subject=("island",))
        assert set(told(chosen, translation)) == days


def events(drafts):
    return {each.text: each.event for draft in drafts for each in draft.candidates}


def test_an_event_names_its_articles_by_language_and_the_first(document, drafts):
    late = ERUPTION.replace("on Monday", "yesterday")
    articles = [
        document(late, day=5, id="b"),
        document(ERUPTION_ES, language="es", id="a"),
        document("Los pescadores bloquearon el lunes el puerto para pedir ayudas.", language="es"),
    ]
    found = events(drafts(articles, {4: 1}))
    assert (found[late].articles, found[late].first.article_id) == ({"en": 1, "es": 1}, "a")
    assert sorted(each.articles.get("en", 0) for each in set(found.values())) == [0, 1]
    assert events(drafts(articles[1:], {4: 1}))[ERUPTION_ES].id == found[late].id


def test_a_sentence_that_is_not_shown_still_reports_its_event(document, drafts):
    dangling = "It erupted on Monday, sending a column of ash high above the island."
    [draft] = drafts([document(dangling), document(ERUPTION_ES, language="es")], {4: 1})
    best = draft.candidates[0]
    assert (best.text, best.event.articles) == (ERUPTION_ES, {"en": 1, "es": 1})


def test_most_mentions_settle_an_events_day_and_it_keeps_all_reports(document, drafts):
    spanish = [document(ERUPTION_ES, language="es", id=name) for name in "ab"]
    wrong_day = document(ERUPTION.replace("Monday", "Tuesday"), day=5)
    [draft] = drafts([*spanish, wrong_day], {4: 1, 5: 9})
    assert (draft.day.date.day, draft.candidates[0].event.articles) == (4, {"en": 1, "es": 2})
