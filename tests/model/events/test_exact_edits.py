"""Edits that change only what they name."""

from dataclasses import replace

import pytest
from support.article_files import write
from support.rendered_timelines import may, sentence

from chronoglot.model.events.exact_edits import with_exact_edits
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.timelines import Coverage, Entry, Event, Source, Timeline
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms.exports.facts import provenance
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.readers.edits_file import edits_toml, read_edits

FLOOD, MAYOR = Event("flood", {"en": 2}), Event("mayor", {"es": 1}, unreported=True)
BROKE, BURST = (sentence(f"The Orlu dam {verb}.", event=FLOOD) for verb in ("broke", "gave way"))
BOATS, SPARE = sentence("Boats came."), sentence("A judge opened an inquiry.")
QUIT = sentence("He quit.", "Dimitió ella.", "es", event=MAYOR, warning=Concern.WHO.about())
BUILT = Timeline(
    topic="dam",
    language="en",
    entries=(
        Entry(date=may(5), score=2, sentences=(BROKE, BOATS), more=(BURST,), major=True),
        Entry(date=may(12), score=1, sentences=(QUIT,)),
    ),
    spares=(Entry(date=may(19), score=0, sentences=(SPARE,)),),
    coverage=(Coverage(may(5), "en", 3),),
)


def edit(kind, line=None, day=None, **fields):
    named = {"original": line.original, "article_id": line.article_id} if line else {}
    held = {"line": line, "articles": 3} if kind == "pin" and line else {}
    return Edit(kind=kind, date=day and may(day), exact=True, **named | held | fields)


def edited(*edits, built=BUILT):
    return with_exact_edits(built, Edits(edits))


def told(timeline):
    return {each.date.day: [line.text for line in each.sentences] for each in timeline.entries}


AS_BUILT = told(BUILT)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([edit("drop", BROKE)], AS_BUILT | {5: [BOATS.text]}),
        ([edit("drop", day=5)], {12: [QUIT.text]}),
        ([edit("drop", QUIT)], {5: AS_BUILT[5]}),
        ([edit("pin", SPARE, 19)], AS_BUILT | {19: [SPARE.text]}),
        ([edit("pin", day=19, text="Mine.")], AS_BUILT | {19: ["Mine."]}),
        ([edit("pin", day=20)], AS_BUILT),
        ([edit("pin", BURST, 5)], AS_BUILT | {5: [BROKE.text, BOATS.text, BURST.text]}),
        (
            [edit("pin", BURST, 5, replaces=(BROKE.original,))],
            AS_BUILT | {5: [BURST.text, BOATS.text]},
        ),
        ([edit("pin", BOATS, 5, first=True)], AS_BUILT | {5: [BOATS.text, BROKE.text]}),
        (
            [edit("pin", QUIT, 11), edit("correct", QUIT, text="She quit.")],
            {5: AS_BUILT[5], 11: ["She quit."]},
        ),
        ([edit("pin", BOATS, 6), edit("drop", BOATS)], AS_BUILT | {5: [BROKE.text]}),
        ([edit("pin", day=12, text="Mine."), edit("drop", day=12)], {5: AS_BUILT[5]}),
    ],
)
def test_an_edit_changes_only_what_it_names(edits, expected):
    assert told(edited(*edits)) == expected


def test_a_held_line_outlasts_the_news_and_its_event_is_told_once():
    held = edit("pin", BROKE, 5, replaces=(BROKE.original,))
    retold = Entry(date=may(5), score=2, sentences=(BOATS, BURST))
    [entry] = edited(held, built=replace(BUILT, entries=(retold,))).entries
    assert (entry.sentences, entry.more) == ((BOATS, BROKE), (BURST,))
    assert told(edited(held, built=replace(BUILT, entries=()))) == {5: [BROKE.text]}


def test_a_held_line_loses_its_marks_once_nobody_knows_them_to_be_true():
    alone = replace(BUILT, entries=())
    later = replace(alone, coverage=(Coverage(may(5), "en", 4),))
    events = (
        edited(edit("pin", QUIT, 12), built=each).entries[0].sentences[0].event
        for each in (alone, later)
    )
    assert [each.unreported for each in events] == [True, False]


def test_a_check_is_of_one_wording():
    checks = (edit("check", QUIT, text=text) for text in ("He quit.", "He resigned."))
    assert [edited(each).entries[1].sentences[0].warning for each in checks] == ["", QUIT.warning]


def test_a_checked_line_that_has_no_translation_is_not_called_translated():
    german = sentence("Er ging.", language="de", warning=Concern.NO_TRANSLATOR.about())
    built = replace(BUILT, entries=(Entry(date=may(5), score=1, sentences=(german,)),))
    [line] = edited(edit("check", german, text=german.text), built=built).entries[0].sentences
    assert (line.warning, provenance(line, Wording("en"))) == ("", "Written in German")


def test_a_key_event_and_a_title():
    timeline = edited(edit("key", day=12), edit("key", day=5, major=False), edit("title", text="A"))
    assert ([each.major for each in timeline.entries], timeline.title) == ([False, True], "A")


def test_edits_come_back_from_their_file(tmp_path):
    undated = Source("a9", "fr", None, headline='Un "barrage"\\')
    line = replace(QUIT, published=None, extra={"desk": "Paris"})
    line = replace(line, event=replace(MAYOR, first=undated, reports=(undated,), unreported=False))
    edits = (
        edit("pin", line, 12, replaces=("a", "b"), first=True, topic="dam", target="en"),
        Edit(kind="drop", date=may(3)),
        edit("correct", QUIT, text="She quit."),
        edit("check", QUIT, text="He quit."),
        edit("key", day=5, major=False),
        edit("title", text="Orlu"),
    )
    path = write(tmp_path / "edits.toml", edits_toml(edits))
    assert read_edits(path) == tuple(replace(each, number=1) for each in edits)
