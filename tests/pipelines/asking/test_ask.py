"""Questions to a real dossier, with the real models."""

import datetime as dt
import json
import re
import shutil

import pytest
from support.dam_story import chronoglot, needs_apertium
from support.nights import NEWS, Desk, article, files_that_hold, line

from chronoglot.pipelines import ask
from chronoglot.pipelines.asking import searching
from chronoglot.schemas import InputError

pytestmark = needs_apertium

SHELTER = "Las familias evacuadas de Orlu durmieron en el gimnasio de Vessa."
TOLLS = {
    6: "At least 12 people have died in the flood at Orlu, the police said.",
    9: "El número de muertos por la inundación de Orlu ha subido a 31 personas.",
    15: "The flood at Orlu has now killed 47 people, according to the hospital.",
}
RESIGNED = "El alcalde de Orlu dimitió el lunes por la inundación del valle."
SPANISH = {"language": "es", "outlet": "El Valle"}
ARTICLES = [
    *(article(topic, day) for topic in NEWS for day in NEWS[topic]),
    article("dam", 12, 1, text=f"{line('dam', 12)}\nA copy of the agency's item."),
    article("dam", 12, 2, text=RESIGNED, **SPANISH),
    article(
        "dam", 8, 1, text=f"La lluvia siguió cayendo sobre todo el valle.\n{SHELTER}", **SPANISH
    ),
    article("dam", 2, 1, id="toll-6", date="2031-05-06", text=TOLLS[6], outlet="Orlu Post"),
    article("dam", 2, 1, id="toll-9", date="2031-05-09", text=TOLLS[9], **SPANISH),
    article(
        "dam",
        2,
        1,
        id="toll-15",
        date="2031-05-15",
        text=TOLLS[15],
        url="https://www.courier.example/a",
    ),
]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("asked"), "--dates=2", "--translator=apertium")
    desk.build(ARTICLES, "--today=2031-06-01")
    assert not (desk.dossier / "index").exists()
    return desk


@pytest.mark.parametrize(
    "question",
    ["Where did the evacuated families sleep?", "Wo haben die evakuierten Familien geschlafen?"],
)
def test_a_sentence_off_the_timeline_answers_across_languages(desk, capsysbinary, question):
    assert chronoglot("ask", desk.output, question, "--target=en", "--json") == 0
    best = json.loads(capsysbinary.readouterr().out)["answers"][0]
    assert (best["original"], best["article_id"], best["outlet"]) == (
        SHELTER,
        "dam-8-1",
        "El Valle",
    )
    assert (best["date"], best["is_dated"], best["reports"]) == ("2031-05-08", False, 1)
    assert "families" in best["text"]
    assert best["translator"].startswith("apertium")
    assert files_that_hold(desk.output, "gimnasio") == []


def test_copies_count_once_and_the_day_is_the_events(desk):
    best = ask(desk.output, "When did the mayor resign?", "en")[0]
    assert (best.date, best.is_dated, best.differs) == (dt.date(2031, 5, 12), True, False)
    assert (best.event.articles, best.event.first) == ({"en": 1, "es": 1}, None)


def test_the_day_that_most_reports_give_comes_before_a_namesakes(tmp_path, capsys):
    texts = [
        ("2031-05-03", "The general's daughter, Hanna Brel, died in a raid on 15 April 1986."),
        ("2031-05-20", "General Brel has died of his wounds, state television said."),
        ("2031-05-20", "Brel died on the way to the hospital of Vessa, a doctor said."),
        ("2031-05-20", "El general Brel murió el martes tras ser capturado en Orlu."),
    ]
    articles = [
        article("dam", 2, n, date=day, text=text, language="es" if n == 3 else "en")
        for n, (day, text) in enumerate(texts)
    ]
    desk = Desk(tmp_path, "--dates=2", "--translator=apertium")
    desk.build(articles, "--today=2031-06-01")
    capsys.readouterr()
    assert chronoglot("ask", desk.output, "When did Brel die?", "--target=en") == 0
    assert re.search(r"\d{4}-\d\d-\d\d", capsys.readouterr().out)[0] == "2031-05-20"


def test_a_toll_is_shown_over_time_with_its_outlets(desk, capsys):
    assert chronoglot("ask", desk.output, "How many have died?", "--target=en") == 0
    shown = capsys.readouterr().out
    parts = [
        "The reports differ",
        "05-06",
        "12",
        "Orlu Post",
        "05-09",
        "31 p",
        "El Valle",
        "47",
        "courier.example",
    ]
    places = list(map(shown.index, parts))
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("Why was the mayor of Orlu arrested?", ""),
        ("How much did the new dam cost?", ""),
        ("Why did the mayor of Tarnow resign?", ""),
        ("When did the mayor resign?", "strike"),
        ("who?", ""),
    ],
)
def test_a_near_miss_is_no_answer(desk, capsys, question, topic):
    assert chronoglot("ask", desk.output, question, "--target=es", f"--topic={topic}") == 0
    assert capsys.readouterr().out == "Los artículos no lo dicen.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " ?"}, "The question is empty"),
        ({"question": "why " * 100}, "limit of 300"),
        ({"target": "en,fr"}, "--target en,fr"),
        ({"topic": "dams"}, "--topic dams: name one of dam, strike"),
        ({"output": "nowhere"}, "nowhere has no timeline"),
    ],
)
def test_a_wrong_call_names_its_cause(desk, arguments, message):
    with pytest.raises(InputError, match=message):
        ask(**{"output": desk.output, "question": "Why?", "target": "en"} | arguments)


def test_the_index_follows_the_dossier_and_forgets_with_it(desk, tmp_path):
    def originals():
        searching._index.cache_clear()
        return [
            each.original
            for each in ask(own.output, "Where did the evacuated families sleep?", "es")
        ]

    shutil.copytree(desk.folder, tmp_path / "desk")
    own = Desk(tmp_path / "desk", *desk.flags)
    assert originals()[0] == SHELTER
    for each in own.dossier.glob("index/*/vectors.npy"):
        each.write_bytes(b"")
    assert originals()[0] == SHELTER
    own.change("--forget=dam-8-1")
    assert files_that_hold(own.dossier, "gimnasio") == []
    assert SHELTER not in originals()
    assert len(list(own.dossier.glob("index/*/"))) == 1
