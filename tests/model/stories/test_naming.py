import random

import pytest

from chronoglot.model.stories.naming import Namer, name_from
from chronoglot.model.stories.sketches import sketch
from chronoglot.schemas.stories import Sketch

LEADS = [
    "Engineers warned that the dam at Valdora could fail.",
    "Families left Valdora as water rose behind the dam.",
    "Soldiers reached Valdora with sandbags for the dam.",
    "Schools in Valdora closed while divers checked the dam.",
]
BODY = "Nobody in Valdora trusts the dam. Officials say that the dam will protect Valdora."


def name_topic(sketches):
    key_terms = Namer().key_terms(sorted(sketches, key=Sketch.order))
    return {code: name_from(chosen) for code, chosen in key_terms.items()}


@pytest.fixture
def name(document):
    def named(texts, language="en"):
        documents = (document(text, language=language, id=text) for text in texts)
        return name_topic(list(map(sketch, documents)))

    return named


@pytest.mark.parametrize(
    "furniture",
    [
        "",
        "We use cookies to improve your experience. ",
        "By the Harbour Courier Staff ",
        "(HCN) -- ",
    ],
)
def test_page_furniture_is_no_part_of_a_name(name, furniture):
    found = name(f"{furniture}{lead} {BODY} {BODY}" for lead in LEADS)["en"]
    assert found.lower().split(", ")[:2] == ["valdora", "dam"]
    assert not any(word in found for word in ("cookies", "improve", "Courier", "HCN"))


def test_a_banner_after_the_lead_is_no_part_of_a_name(name):
    assert "Cookies" not in name(f"{lead} Cookies help us improve it." for lead in LEADS)["en"]


def test_two_articles_that_share_only_a_banner_are_named_by_their_names(name):
    banner = "We use cookies to improve your experience."
    leads = ["Snow closed the roads to Tolvik.", "Ferries will avoid Brusca this winter."]
    found = name(f"{banner} {lead}" for lead in leads)
    assert set(found["en"].split(", ")) == {"Tolvik", "Brusca"}


def test_a_person_is_named_in_full(name):
    verbs = ["blamed", "praised", "visited", "sued"]
    ends = ["yesterday evening", "during lunch", "before dawn", "despite warnings"]
    texts = (f"Critics {v} Ilda Rosa Marenco {e}." for v, e in zip(verbs, ends, strict=True))
    assert name(texts)["en"].split(", ")[0] == "Ilda Rosa Marenco"


def test_a_chinese_name_that_no_dictionary_has(name):
    texts = ["警方调查邵沐案件。", "法院判处邵沐罚款。", "记者采访邵沐律师。", "公司开除邵沐经理。"]
    assert name(texts, "zh") == {"zh": "邵沐"}


def test_english_comes_first_whatever_the_order(document):
    spanish = [
        "Los bomberos evacúan Valdora deprisa.",
        "Los ministros visitan Valdora despacio.",
        "Los vecinos protegen Valdora juntos.",
    ]
    documents = [document(text, language="es", id=text) for text in spanish]
    documents += [document(text, id=text) for text in LEADS[:2]]
    sketches = list(map(sketch, documents))
    names = name_topic(sketches)
    assert list(names) == ["en", "es"]
    assert all("Valdora" in each for each in names.values())
    assert name_topic(random.Random(0).sample(sketches, 5)) == names


def test_no_articles_give_no_name():
    assert name_topic([]) == {}
