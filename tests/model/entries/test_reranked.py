"""Which of a day's sentences is shown, when a scripted translator gets some of them wrong."""

import datetime as dt
from dataclasses import replace

import pytest

from chronoglot.model.entries.in_order import write_in_order
from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.events.line_selection import choose_lines
from chronoglot.model.faithfulness.entailment_model import resolve_entailment_model
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.pipelines.runtime.models import choose_models
from chronoglot.schemas.candidates import Candidate, ChosenDay
from chronoglot.schemas.models import Hop, ModelRef, Route
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import Event
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms.cache.translations import cached_translator

FLOOD, FLOOD_EN = "El río inundó 18 casas el martes.", "The river flooded 18 houses on Tuesday."
ARMY, ARMY_EN = "El ejército cerró el puente.", "The army closed the bridge."
RETOLD, RETOLD_EN = "El agua entró en el barrio.", "The water entered the neighbourhood."
SIX, MONDAY = FLOOD_EN.replace("18", "six"), FLOOD_EN.replace("Tuesday", "Monday")


@pytest.fixture(scope="module")
def told(embed):
    checker = resolve_entailment_model()
    routes = [Route("es", "en", (Hop("marian", ModelRef(n, ""), "es", "en"),)) for n in "AB"]
    plan = replace(choose_models([], []).translation, routes=tuple(routes), checker=checker)
    features = dict.fromkeys(["told", "detail", "headline"], 0.0)

    def tell(texts, first, second=None, write=write_reranked, events=(), **shape):
        asked, script = [], {routes[0]: first, routes[1]: second or {}}

        def drafts(segments):
            asked.extend(text for text, route in segments if route == routes[0])
            return [script[route].get(text, []) for text, route in segments]

        candidates = tuple(
            Candidate(
                text=text,
                language=language,
                article_id=f"{n}",
                url="",
                published=None,
                position=0,
                event=Event(id=events[n] if events else f"{n}", articles={}, first=None),
                merit=1 - n / 50,
                features=features | {"kept": 1.0},
                vector=embed([text])[0],
            )
            for n, (text, language) in enumerate(texts)
        )
        request = TimelineRequest(target="en", **{"sentences": 1, "more": 0} | shape)
        day = ChosenDay(request=request, topic="t", date=dt.date(2024, 3, 5), score=1, length=1)
        translator = replace(cached_translator(plan, "cpu"), drafts=drafts)
        [summary] = write([choose_lines(candidates, day)], LoadedModels(translator))
        return [(each.text, each.translator, each.warning) for each in summary.sentences], asked

    return tell


BOTH = [(FLOOD, "es"), (ARMY, "es")]


def test_a_sound_first_sentence_is_all_that_is_translated(told):
    assert told(BOTH, {FLOOD: [FLOOD_EN]}) == ([(FLOOD_EN, "A", "")], [FLOOD])


def test_the_next_beam_is_taken(told):
    assert told(BOTH, {FLOOD: [SIX, FLOOD_EN]})[0] == [(FLOOD_EN, "A", "")]


def test_then_the_next_translator(told):
    assert told(BOTH[:1], {FLOOD: [SIX, MONDAY]}, {FLOOD: [FLOOD_EN]})[0] == [(FLOOD_EN, "B", "")]


def test_then_another_report_of_the_same_event(told):
    script = {FLOOD: [SIX], RETOLD: [RETOLD_EN], ARMY: [ARMY_EN]}
    lines, asked = told([*BOTH, (RETOLD, "es")], script, events=["flood", "army", "flood"])
    assert (lines, asked) == ([(RETOLD_EN, "A", "")], [FLOOD, RETOLD])


@pytest.mark.parametrize("other", [(ARMY, "es"), (ARMY_EN, "en")])
def test_a_doubtful_line_does_not_give_way_to_a_lesser_event(told, other):
    lines, _ = told([BOTH[0], other], {FLOOD: [SIX], ARMY: [ARMY_EN]}, more=2)
    assert lines == [(SIX, "A", "A number may be wrong: 18, six")]


def test_a_sentence_with_no_translation_gives_way_to_one_that_can_be_read(told):
    assert told(BOTH, {ARMY: [ARMY_EN]})[0] == [(ARMY_EN, "A", "")]


def test_a_sentence_in_the_readers_language_needs_no_translation(told):
    assert told([(FLOOD_EN, "en"), BOTH[0]], {}) == ([(FLOOD_EN, "", "")], [])


def test_with_nothing_better_the_line_is_warned(told):
    assert told(BOTH[:1], {FLOOD: [SIX]})[0] == [(SIX, "A", "A number may be wrong: 18, six")]


def test_with_no_translation_the_original_is_shown(told):
    assert told(BOTH[:1], {})[0] == [(FLOOD, "", Concern.FAILED)]
    russian = "Армия закрыла мост."
    assert told([(russian, "ru")], {})[0] == [(russian, "", Concern.NO_TRANSLATOR)]


def test_a_doubtful_second_sentence_is_left_out(told):
    script = {FLOOD: [FLOOD_EN], ARMY: ["The army did not close the bridge."]}
    assert told(BOTH, script, sentences=2)[0] == [(FLOOD_EN, "A", "")]
    assert len(told(BOTH, script | {ARMY: [ARMY_EN]}, sentences=2)[0]) == 2


def test_the_papers_methods_keep_their_choice_and_warn(told):
    lines, _ = told(BOTH, {FLOOD: [MONDAY], ARMY: [ARMY_EN]}, write=write_in_order)
    assert lines == [(MONDAY, "A", "A day or month may be wrong: martes, Monday")]
