import pytest

from chronoglot.model.events.query_relevance import Queries, choose_articles, keep_relevant
from chronoglot.model.stories.sketches import sketch
from chronoglot.schemas.articles import Document

FEED = {
    "volcano en": ("en", "Lava from the erupting volcano buried a village on Monday."),
    "volcano es": ("es", "El volcán entró en erupción el lunes y la lava sepultó un pueblo."),
    "volcano de": ("de", "Der Vulkan ist am Montag ausgebrochen, Lava begrub ein Dorf."),
    "volcano zh": ("zh", "火山周一喷发，熔岩掩埋了一个村庄。"),
    "strike en": ("en", "Railway workers began a national strike over pay on Monday."),
    "strike fr": ("fr", "Les cheminots ont entamé lundi une grève nationale pour les salaires."),
    "football it": ("it", "La squadra ha vinto la finale di coppa lunedì ai calci di rigore."),
}


@pytest.fixture(scope="module")
def feed(document):
    return [document(text, language=code, id=name) for name, (code, text) in FEED.items()]


def focused(documents, embed, by_topic):
    queries = Queries(by_topic)
    sketches, named = list(map(sketch, documents)), list(map(queries.named_in, documents))
    chosen, _ = choose_articles(sketches, named, queries.asked_of("all"), embed)
    kept = keep_relevant(list(zip(documents, chosen, strict=True)), embed, queries)
    return [each for each in kept if isinstance(each, Document)]


@pytest.mark.parametrize("query", ["volcanic eruption", "éruption volcanique", "火山喷发"])
def test_a_query_in_any_language_finds_its_story_in_all(feed, embed, query):
    kept = focused(feed, embed, {None: query})
    assert {each.id for each in kept} == {name for name in FEED if name.startswith("volcano")}


def test_one_feed_is_shared_out_among_topics(feed, embed):
    kept = focused(feed, embed, {"volcano": "volcanic eruption", "strike": "rail strike"})
    stories = {each.id: each.topic for each in kept if each.topic != "all"}
    assert stories == {name: name.split()[0] for name in FEED if name != "football it"}


def test_sentences_that_name_a_person_weigh_more(document, embed):
    text = "Ilda Marenco resigned on Monday. Rain delayed the harvest. Marenco then left."
    [own] = focused([document(text)], embed, {None: "Ilda Marenco"})
    assert [each.weight for each in own.sentences] == [1.0, 0.25, 1.0]


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("The board sacked Ilda Marenco on Monday.", True),
        ("The board sacked Mr Marenco on Monday.", True),
        ("The governor said that Governor Marenco had left.", True),
        ("The board sacked Paolo Marenco on Monday.", False),
        ("The board sacked Ilda Brel on Monday.", False),
    ],
)
def test_a_namesake_is_not_who_was_asked_for(document, embed, text, is_named):
    [own] = focused(
        [document(f"Ilda Marenco runs the port. {text}")], embed, {None: "Ilda Marenco"}
    )
    assert own.sentences[1].names_subject == is_named


def test_a_query_that_is_no_name_leaves_room_for_other_words(document, embed):
    text = "The volcano erupted on Monday. Ferries took the islanders away."
    [own] = focused([document(text)], embed, {None: "volcano"})
    assert [each.weight for each in own.sentences] == [1.0, 0.5]


def test_a_query_that_names_a_country_leaves_its_neighbours_aside(document, embed):
    text = "The uprising in Peru began on Monday. Police fired. Shops shut. Chile's uprising ended."
    [own] = focused([document(text)], embed, {None: "Peru uprising"})
    assert [each.weight for each in own.sentences] == [1.0, 0.5, 0.5, 0.25]
