import datetime as dt
import random
from dataclasses import replace

import pytest

from chronoglot.model.stories.continuity import Registry, continued
from chronoglot.schemas.stories import Story

MARCH = dt.date(2024, 3, 1)
UPRISING = ("Peru", "Ilda Marenco", "protests", "army")


def story(name, articles, terms=(), day=0):
    first = MARCH + dt.timedelta(day)
    return Story(
        id=name,
        name=f"{name}'s name",
        terms=terms,
        first_day=first,
        last_day=first + dt.timedelta(6),
        articles={"en": len(articles)},
    )


def registry_of(before, terms=()):
    """Each letter is an article."""
    stories = [story(name, articles, terms) for name, articles in before.items()]
    return Registry().after(stories, list(before.values()))


def follow(registry, *now, tonight=()):
    stories = [story(f"new{n}", articles) for n, articles in enumerate(now)]
    return continued(stories, now, registry, tonight)


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ({"x": "abc"}, ["pqrs", "abcd"], [("new0", (), ()), ("x", (), ())]),
        ({"x": "abcde"}, ["abc", "dez"], [("x", (), ()), ("new1", ("x",), ())]),
        ({"x": "abc", "y": "de"}, ["abcde"], [("x", (), ("y",))]),
        ({"x": "abcde", "y": "fghij"}, ["abcdef", "ghij"], [("x", (), ()), ("y", (), ())]),
        ({"x": "abcde"}, ["apqr"], [("new0", (), ())]),
        ({"new0": "abc"}, ["pqr"], [("new0x", (), ())]),
    ],
    ids=["grows", "splits", "merges", "a stray moves", "a stray brings no id", "no id is reused"],
)
def test_ids_from_build_to_build(before, now, expected):
    assert [(s.id, s.split_from, s.merged) for s in follow(registry_of(before), *now)] == expected


def test_names_stay_until_a_large_part_leaves_or_joins():
    registry = registry_of({"x": "abcdefghijklmn", "y": "uvwx"})
    assert follow(registry, "abcdefghijklmnopq")[0].name == "x's name"
    assert follow(registry, "abcdefghijkl", "mn")[0].name == "x's name"
    assert follow(registry, "abcdefgh", "ijklmn")[0].name == "new0's name"
    assert follow(registry, "abcdefghijklmnuvwx")[0].name == "new0's name"


def test_a_new_language_gets_a_name_and_the_others_keep_theirs():
    registry = Registry().after([replace(story("x", "ab"), names={"en": "Dam"})], ["ab"])
    grown = replace(story("new", "abc"), names={"en": "Flood", "es": "Presa"})
    assert continued([grown], ["abc"], registry)[0].names == {"en": "Dam", "es": "Presa"}


def test_a_story_that_missed_a_build_gets_its_id_back():
    registry = registry_of({"x": "abc", "y": "def"})
    registry = registry.after(follow(registry, "defg"), ["defg"])
    assert [each.id for each in follow(registry, "defg", "abcz")] == ["y", "x"]


def test_a_merge_is_reported_on_its_night_only():
    registry = registry_of({"x": "abc", "y": "de"})
    first = follow(registry, "abcde")
    registry = registry.after(first, ["abcde"])
    assert follow(registry, "abcde", tonight=first) == first
    assert follow(registry, "abcde")[0].merged == ()


@pytest.mark.parametrize(
    ("terms", "day", "expected"),
    [
        (("Marenco", "Peru", "curfew", "elections"), 7, "x"),
        (UPRISING, 66, "x"),
        (UPRISING, 67, "new"),
        (("Chile", "Tomas Brusca", "protests", "army"), 7, "new"),
        (("protests", "army", "Chile", "Ilda Marenco"), 7, "new"),
        (("Peru", "earthquake", "Tolvik"), 7, "new"),
    ],
    ids=["next week", "a pause", "too late", "abroad", "abroad, with a guest", "only the country"],
)
def test_a_story_of_new_articles_keeps_the_id_of_one_that_it_continues(terms, day, expected):
    registry = registry_of({"x": "abc"}, UPRISING)
    assert continued([story("new", "pqr", terms, day)], ["pqr"], registry)[0].id == expected


def test_articles_have_the_first_claim_to_an_id():
    now = [story("one", "pqrs", UPRISING), story("two", "abc")]
    found = continued(now, ["pqrs", "abc"], registry_of({"x": "abc"}, UPRISING))
    assert [each.id for each in found] == ["one", "x"]


@pytest.mark.parametrize("seed", range(30))
def test_ids_are_distinct_and_ignore_order(seed):
    dice = random.Random(seed)

    def parts():
        letters = "".join(dice.sample("abcdefghijklmnopqr", 12))
        return [letters[start : start + 4] for start in (0, 4, 8)]

    registry = registry_of(dict(zip("xyz", parts(), strict=True)), UPRISING)
    members = parts()
    now = [story("x", each, dice.choice([(), UPRISING])) for each in members]
    found = continued(now, members, registry)
    backwards = Registry(*(dict(reversed(m.items())) for m in (registry.stories, registry.homes)))
    assert continued(now[::-1], [each[::-1] for each in members[::-1]], backwards) == found[::-1]
    assert len({each.id for each in found}) == 3
