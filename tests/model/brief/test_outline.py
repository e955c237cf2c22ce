"""Titles and phases, and what edits do to them."""

import datetime as dt
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st
from support.article_files import write
from support.long_story import DAYS, long_story

from chronoglot.model.brief.outline import outlined
from chronoglot.model.events.assembly import assemble_timeline, count_days
from chronoglot.model.events.exact_edits import with_exact_edits
from chronoglot.pipelines.dossier.withholding import without_articles
from chronoglot.schemas.articles import Document
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.readers.edits_file import edits_toml, read_edits

BUILT = outlined(long_story())


def edited(*edits):
    return with_exact_edits(BUILT, Edits(edits))


def phase(first, last=None, text=""):
    return Edit(kind="phase", date=DAYS[first], end=last and DAYS[last], text=text, exact=True)


def spans(timeline):
    return [(DAYS.index(each.start), DAYS.index(each.end)) for each in timeline.phases]


def test_the_title_and_the_phases_come_from_the_lines():
    assert BUILT.title == "Orlu: Ivo Karst and trial"
    assert spans(BUILT) == [(0, 5), (6, 11)]
    names = [each.name for each in BUILT.phases]
    assert names == ["Orlu: flood and evacuation", "Ivo Karst: trial and verdict"]


def test_a_topics_name_leads_the_title_if_the_lines_use_it():
    assert outlined(long_story(topic="karst")).title == "Ivo Karst: Orlu and trial"


def test_a_short_story_has_no_phases():
    assert outlined(long_story(entries=BUILT.entries[1:-1])).phases == ()


@pytest.mark.parametrize(
    ("topic", "query", "title"),
    [("all", "", "Chronologie"), ("le_barrage", "", "Le barrage"), ("x", "la  crue", "la crue")],
)
def test_a_title_is_never_empty_and_a_query_is_one(topic, query, title):
    assert (
        assemble_timeline(TimelineRequest(target="fr", query=query), topic, [], []).title == title
    )


def test_outlets_are_counted_by_name_or_else_by_site():
    sources = [
        ("Post", ""),
        ("post", "http://a.org"),
        ("", "https://www.b.org/1"),
        ("", "http://["),
    ]
    documents = [
        Document(id="", topic="", language="en", published=DAYS[0], sentences=(), outlet=o, url=u)
        for o, u in [*sources, ("", "http://b.org/2")]
    ]
    counts = [count for each in documents for count in count_days(each)]
    timeline = assemble_timeline(TimelineRequest(target="en"), "t", counts, [])
    assert timeline.outlets == 2
    assert {each.date for each in timeline.coverage} == {DAYS[0]}


def test_an_edit_of_a_line_leaves_the_names_alone_and_trims_a_span():
    timeline = edited(Edit(kind="drop", date=DAYS[6], exact=True))
    assert [each.name for each in timeline.phases] == [each.name for each in BUILT.phases]
    assert (timeline.title, spans(timeline)) == (BUILT.title, [(0, 5), (7, 11)])


def test_a_name_that_no_line_has_any_more_leaves_the_title_and_the_phases():
    corrections = [
        Edit(
            kind="correct",
            original=line.original,
            text=line.text.replace("Ivo Karst", "him"),
            exact=True,
        )
        for entry in BUILT.entries[6:]
        for line in entry.sentences
    ]
    forgotten = without_articles(BUILT, lambda source: int(source.article_id[1:]) >= 6)
    for timeline in (edited(*corrections), forgotten):
        assert "Karst" not in f"{timeline.title} {timeline.phases}"
        assert timeline.title.startswith("Orlu")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([phase(6, text="In court")], [(0, 5), (6, 11)]),
        ([phase(4, 11, "In court")], [(0, 3), (4, 11)]),
        ([phase(0, 7), phase(8, 11, "In court")], [(0, 7), (8, 11)]),
        ([phase(9, text="In court")], [(0, 5), (6, 8), (9, 11)]),
    ],
)
def test_an_editor_renames_moves_and_adds_phases(edits, expected, tmp_path):
    read = read_edits(write(tmp_path / "edits.toml", edits_toml(edits)))
    timeline = edited(*read)
    assert spans(timeline) == expected
    assert [timeline.phases[n].name for n in (0, -1)] == [BUILT.phases[0].name, "In court"]
    assert timeline.edits == tuple(f"phase {n + 1}" for n in range(len(edits)))


def test_a_phase_that_ends_before_it_begins_is_refused(tmp_path):
    path = write(tmp_path / "e.toml", "[[phase]]\ndate = 2031-05-09\nend = 2031-05-01\n")
    with pytest.raises(InputError, match="phase 1: its end is before its date"):
        read_edits(path)


@given(
    st.sets(st.integers(0, 900), min_size=1, max_size=40), st.sets(st.integers(0, 900), max_size=3)
)
def test_phases_are_in_order_and_hold_every_entry_once(offsets, starts):
    days = [DAYS[0] + dt.timedelta(n) for n in sorted(offsets)]
    entries = tuple(replace(BUILT.entries[n % 12], date=day) for n, day in enumerate(days))
    edits = [
        Edit(kind="phase", date=DAYS[0] + dt.timedelta(n), text="x", exact=True) for n in starts
    ]
    timeline = with_exact_edits(outlined(long_story(entries=entries)), Edits(tuple(edits)))
    held = [day for each in timeline.phases for day in days if each.start <= day <= each.end]
    assert held == days or not (timeline.phases or starts)
    assert all(each.name for each in timeline.phases)
