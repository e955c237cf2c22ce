"""Which lines an edit names."""

import datetime as dt
from dataclasses import replace

import pytest

from chronoglot.schemas.edits import Edit, Edits

DAY = dt.date(2031, 5, 5)
LINE = 'Soldiers took 1,200 residents of "Orlu" to a school by boat on Monday.'
CHINESE = "士兵周一用船把三百名奥尔卢居民送到了学校。"


def withholds(dropped, line):
    return Edits((Edit(kind="drop", original=dropped, article_id="a"),)).withholds(line, "b", DAY)


@pytest.mark.parametrize(
    "copy",
    [
        LINE.replace("a school", "aschool"),
        LINE.upper(),
        "Soldiers took 1200 residents of «Orlu» to a school, by boat, on Monday",
        f"ORLU, May 5 (Wire) - {LINE}",
        f"5 May 2031: {LINE}",
        f"5 May {LINE}",
        f"{LINE[:-1]}, officials said.",
        LINE.replace("Soldiers", "Sodliers"),
        LINE.replace("school", "shool"),
        LINE.replace("Monday", "Mondey"),
    ],
)
def test_a_copy_is_withheld_whichever_was_dropped(copy):
    assert withholds(LINE, copy)
    assert withholds(copy, LINE)


@pytest.mark.parametrize(
    ("dropped", "line", "is_copy"),
    [
        (f"ORLU (Wire) - {LINE}", f"BRENN (Post) — {LINE}", True),
        (LINE, f"Witnesses said that {LINE}", True),
        (CHINESE, f"据报道，{CHINESE}", True),
        (CHINESE, CHINESE.replace("三", "四"), False),
        (CHINESE, CHINESE.replace("用", "未用"), False),
        (LINE, LINE.replace("1,200", "1,300"), False),
        (LINE, LINE.replace("1,200", "12.00"), False),
        (LINE, LINE.replace("Monday", "Tuesday"), False),
        (LINE, f"It is not true that {LINE}", False),
        (f"Not so: {LINE}", LINE, False),
        ("The dam is now safe, they said.", "The dam is not safe, they said.", False),
        ("The repair cost two million.", "The repair cost two billion.", False),
        ("200 people fled the valley.", "1,200 people fled the valley.", False),
        ("The cost of repairs rose to 20.", "The cost of repairs rose to 20 million.", False),
        (
            "About 200 Orlu residents fled the town.",
            "About 300 Orlu residents fled the town.",
            False,
        ),
        ("It broke.", "It broke the record for rain.", False),
    ],
)
def test_what_is_a_copy(dropped, line, is_copy):
    assert withholds(dropped, line) == is_copy


def test_an_article_or_a_day_is_withheld_whole():
    later = dt.date(2031, 5, 6)
    edits = Edits((Edit(kind="drop", article_id="a"), Edit(kind="drop", date=later)))
    asked = [("a", DAY), ("b", later), ("b", DAY)]
    assert [edits.withholds(LINE, *each) for each in asked] == [True, True, False]


def test_an_id_follows_the_content_and_not_the_place():
    edit = Edit(kind="pin", number=1, date=DAY, text="A.")
    assert replace(edit, number=2).id == edit.id
    others = [replace(edit, text="B."), replace(edit, topic="t"), replace(edit, kind="correct")]
    assert len({each.id for each in (edit, *others)}) == 4


def test_a_line_is_named_as_it_is_shown_with_its_dates():
    original = "The colonel [Brandt] fled Orlu yesterday, as his deputy did last year."
    shown = original.replace("yesterday", "yesterday [4 May]").replace("year", "year [2030]")
    assert withholds(shown, original)
    assert Edit(kind="pin", original=shown).quotes(original)
    assert not withholds("The colonel did [not] flee Orlu.", "The colonel did flee Orlu.")
