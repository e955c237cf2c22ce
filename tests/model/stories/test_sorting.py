import random

import numpy as np
import pytest
from scipy import sparse

from chronoglot.model.stories.continuity import continued
from chronoglot.model.stories.keys import countries, sound, spelling
from chronoglot.model.stories.neighbours import dots, nearest, unit_rows
from chronoglot.model.stories.sketches import sketch
from chronoglot.model.stories.sorting import Sorting
from chronoglot.model.text.words import runs
from chronoglot.schemas.stories import Sketch, Story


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


def follow(before, *now, tonight=()):
    """Each letter is an article."""
    blank = {"name": "", "terms": (), "first_day": None, "last_day": None, "articles": {}}
    stories = [Story(id=f"new{n}", **blank) for n in range(len(now))]
    homes = {article: name for name, articles in before.items() for article in articles}
    return continued(stories, now, homes, tonight)


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ({"x": "abc"}, ["pqrs", "abcd"], [("new0", (), ()), ("x", (), ())]),
        ({"x": "abcde"}, ["abc", "dez"], [("x", (), ()), ("new1", ("x",), ())]),
        ({"x": "abc", "y": "de"}, ["abcde"], [("x", (), ("y",))]),
        ({"x": "abcde", "y": "fghij"}, ["abcdef", "ghij"], [("x", (), ()), ("y", (), ())]),
        ({"new0": "abc"}, ["pqr"], [("new0x", (), ())]),
    ],
    ids=["grows", "splits", "merges", "one stray changes sides", "an id is not reused"],
)
def test_ids_from_night_to_night(before, now, expected):
    assert [(s.id, s.split_from, s.merged) for s in follow(before, *now)] == expected


def test_a_second_run_of_a_night_still_reports_its_merge():
    first = follow({"x": "abc", "y": "de"}, "abcde")
    assert follow({"x": "abcde"}, "abcde", tonight=first) == first
