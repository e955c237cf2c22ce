import random

import numpy as np
import pytest
from scipy import sparse

from chronoglot.model.stories.keys import countries, sound, spelling
from chronoglot.model.stories.neighbours import dots, nearest, strongest, unit_rows
from chronoglot.model.stories.sketches import features, sketch
from chronoglot.model.stories.sorting import Sorting, clearly_several
from chronoglot.model.text.words import runs
from chronoglot.schemas.stories import Sketch


def test_a_name_has_one_form_across_languages():
    assert set(map(sound, ["Gaddafi", "Kadhafi", "Gheddafi", "Qaddafi", "Каддафи"])) == {"ktf"}
    assert set(map(spelling, ["Moubarak", "Mubarak", "Мубарака"])) == {"mubar"}
    assert sound("Ali") == ""


@pytest.mark.parametrize(
    ("language", "text", "codes"),
    [
        ("en", "Libyan rebels met in South Korea, not in the south.", ["LY", "KR"]),
        ("es", "El gobierno sirio y Estados Unidos", ["SY", "US"]),
        ("ru", "Переговоры в Египте и Сирии", ["SY"]),
        ("zh", "埃及总统访问日本", ["EG", "JP"]),
    ],
)
def test_countries(language, text, codes):
    assert set(countries(runs(text), language)) >= set(codes)
    assert len(set(countries(runs(text), language))) <= 2


def test_each_vector_finds_its_twin():
    vectors = sparse.random(300, 5000, 0.01, "csr", np.float32, rng=np.random.default_rng(0))
    twins = unit_rows(sparse.vstack([vectors, vectors]).tocsr())
    rows, columns = nearest(twins, twins, 2)
    assert set(zip(rows, columns, strict=True)) >= {(n, n + 300) for n in range(300)}
    assert dots(twins, twins, rows, columns) == pytest.approx(1, abs=1e-4)


def test_a_story_of_five_is_found_among_hundreds(document):
    dice = random.Random(0)

    def names(number):
        return ["".join(dice.choices("bdklmnprstaeiou", k=8)).title() for _ in range(number)]

    documents = []
    for story, size in enumerate([300, 80, 5]):
        cast = names(12)
        for n in range(size):
            text = f"Talks went on with {' and '.join(dice.sample(cast, 6) + names(3))} at length."
            documents.append(document(text, day=1 + n % 28, id=f"{story} {n}"))
    sketches = sorted(map(sketch, documents), key=Sketch.order)
    sorting = Sorting(sketches)
    found = [[sketches[n].article_id[0] for n in group] for group in sorting.groups]
    assert found == [["0"] * 300, ["1"] * 80, ["2"] * 5]


def invented(dice, number):
    return ["".join(dice.choices("bdklmnprstaeiou", k=8)) for _ in range(number)]


@pytest.fixture
def coverage(document):
    """Sketches of articles that name all of `chief`, among words of their own phase."""

    def sketches(label, size, chief, language="en"):
        dice = random.Random(label)
        words = invented(dice, 14)
        for n in range(size):
            body = " ".join(dice.sample(words, 8) + invented(dice, 8))
            text = f"The {' and '.join(chief)} had {body}."
            yield sketch(document(text, 1 + n % 28, language, id=f"{label}{n}"))

    return lambda *how: list(sketches(*how))


def test_a_sketch_starts_with_its_headline(document):
    text = "Rain fell on the dam all night. The rain then moved east, and more rain followed."
    made = sketch(document(text, title="Valdora floods"))
    first = np.frombuffer(made.features, np.uint32)[: made.in_headline]
    assert set(first) == set(features("Valdora floods", "en"))
    assert sketch(document(text)).in_headline == 0


def test_phases_that_share_only_a_name_are_one_story(coverage):
    pile = coverage("a", 15, ["Marenco"]) + coverage("A", 12, ["Marenco"])
    for label, name in zip("bcd", ["Tolvik", "Brusca", "Dellamy"], strict=True):
        pile += coverage(label, 14, [name])
    sorting = Sorting(sketches := sorted(pile, key=Sketch.order))
    found = [{sketches[n].article_id[0] for n in group} for group in sorting.groups]
    assert sorted(map(sorted, found)) == [["A", "a"], ["b"], ["c"], ["d"]]


@pytest.mark.parametrize(
    ("size", "chief", "language", "stories"),
    [
        (12, ["Tolvik", "Brusca"], "en", 2),
        (12, ["Tolvik", "Brusca"], "es", 2),
        (12, ["Marenco", "Valdora"], "en", 0),
        (12, ["Marenco", "Valdora"], "es", 0),
        (5, ["Tolvik", "Brusca"], "en", 0),
        (12, ["Толвик", "Бруска"], "ru", 0),
    ],
    ids=["another", "another, abroad", "a phase", "a phase, abroad", "strays", "another script"],
)
def test_only_a_clear_case_is_several_stories(coverage, size, chief, language, stories):
    pile = coverage("a", 40, ["Marenco", "Valdora"]) + coverage("b", size, chief, language)
    assert len(clearly_several(pile)) == stories
    assert clearly_several(pile[::-1]) == clearly_several(pile)


def test_nothing_is_not_several_stories():
    assert clearly_several([]) == []


@pytest.mark.parametrize(
    ("row", "kept"),
    [
        ([3, 0, -1, 2], [0, 3]),
        ([1, 7, 3, 6, 2, 5, 4], [1, 2, 3, 5, 6]),
        ([1, 1, 1, 1, 1, 1], [1, 2, 3, 4, 5]),
        ([2, 2, 1, 1, 1, 1, 1], [0, 1, 2, 4, 5]),
        ([0, 0], []),
    ],
)
def test_a_row_keeps_its_five_strongest_with_ties_settled_as_ever(row, kept):
    assert strongest(sparse.csr_matrix(np.array([row], np.float32)), 5).indices.tolist() == kept
