"""The shipped judge, on sentences that it was not trained on."""

import random

import numpy as np
import pytest

from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER
from chronoglot.model.judge.network import judge_meaning, judge_words, verdicts
from chronoglot.model.judge.pieces import Pieces, with_day_marked

PAIRS = [
    (
        "turning",
        "A court sentenced Governor Marenco to life in prison on ⟦⟧.",
        "Governor Marenco thanked her supporters on ⟦⟧.",
    ),
    (
        "turning",
        "El presidente Brel fue asesinado el ⟦⟧ en la capital.",
        "El presidente Brel visitó el ⟦⟧ una escuela de la capital.",
    ),
    ("major", "Армия свергла президента Бреля в ⟦⟧.", "Болельщики ждали у стадиона в ⟦⟧."),
    ("major", "奥维拉火山⟦⟧喷发，造成四十人死亡。", "游客⟦⟧在奥维拉火山附近拍照留念。"),
    (
        "event",
        "The jury found Dr Brel guilty of fraud on ⟦⟧.",
        "Fans waited nervously outside the court on ⟦⟧.",
    ),
    ("alone", "Governor Marenco closed the port on ⟦⟧.", "He closed the port on ⟦⟧."),
    ("alone", "The port of Lume was closed on ⟦⟧.", "The port was closed on ⟦⟧, he said."),
    ("alone", "Tomas Brel fue capturado el ⟦⟧ en Calvessa.", "Fue capturado el ⟦⟧ en Calvessa."),
    ("alone", "Die Polizei sperrte am ⟦⟧ den Hafen von Lume.", "Deshalb wurde er am ⟦⟧ gesperrt."),
    ("alone", "Prezydent Brel podał się w ⟦⟧ do dymisji.", "Jednak on podał się w ⟦⟧ do dymisji."),
    ("alone", "Police closed the port of Lume.", "Minutes later, police closed the port of Lume."),
    ("alone", "Perú cierra el puerto de Lume.", "Poco después, Perú cierra el puerto de Lume."),
    ("alone", "Polisen stängde hamnen i Lume.", "Strax därefter stängde polisen hamnen i Lume."),
    (
        "timely",
        "The volcano erupted on ⟦2⟧ and buried the road.",
        "Prices have doubled since the eruption on ⟦2⟧.",
    ),
    (
        "timely",
        "Le volcan est entré en éruption le ⟦2⟧ et a coupé la route.",
        "Les prix ont doublé depuis le ⟦2⟧.",
    ),
    (
        "clean",
        "Il porto di Lume ha chiuso ⟦⟧ per la cenere.",
        "Il sito usa i cookie per migliorare la tua visita.",
    ),
]


@pytest.mark.parametrize(("verdict", "good", "bad"), PAIRS)
def test_the_better_sentence_is_judged_better(verdict, good, bad):
    better, worse = (getattr(verdicts(each), verdict) for each in judge_words([good, bad]))
    assert better > worse + 0.15


@pytest.mark.parametrize(
    "text",
    [
        "The last veteran of World War I died in Calvessa on ⟦⟧.",
        "Police seized photos and computers from the mayor's home on ⟦⟧.",
    ],
)
def test_a_word_alone_makes_no_caption_or_first_person(text):
    judged = verdicts(*judge_words([text]))
    assert min(judged.event, judged.alone, judged.clean) > 0.5


def test_a_judgement_does_not_depend_on_its_batch():
    texts = [text for _, *pair in PAIRS for text in pair] + ["", "⟦", "\ud800", "x" * 5000]
    alone = {text: judge_words([text])[0] for text in texts}
    mixed = random.Random(0).choices(texts, k=450)
    assert judge_words(mixed) == [alone[text] for text in mixed]


def test_a_word_is_read_as_its_longest_pieces_with_its_day_marked():
    pieces = Pieces(["", "▁er", "▁erupt", "ed", "▁0", "."])
    marked = with_day_marked("Erupted 2 March.", 8, 15)
    ids, traits, _ = pieces.read([marked])
    assert (marked, ids.tolist()) == ("Erupted ⟦2⟧.", [0, 2, 3, 0, 4, 0, 5, 0])
    assert np.argwhere(traits[:, :4]).tolist() == [[1, 0], [3, 2], [5, 3]]


def test_only_the_default_embedders_vectors_are_read():
    first, vectors = judge_words(["The dam broke."]), np.full((1, 384), 0.05, np.float32)
    assert judge_meaning(first, vectors, "another/model") == first
    assert judge_meaning(first, vectors, DEFAULT_EMBEDDER) != first
