import shutil

import pytest
from hypothesis import given, settings, strategies as st

from chronoglot.model.translation import load_translator, plan_translation
from chronoglot.model.translation.apertium import installed_modes
from chronoglot.model.translation.apertium_stream import run_stages
from chronoglot.schemas.errors import ChronoglotError

MODES = {mode.file.stem: mode for mode in installed_modes()}
pytestmark = pytest.mark.skipif(
    not {"spa-eng", "eng-spa", "ita-spa", "spa-ita"} <= set(MODES), reason="needs Apertium's pairs"
)


def translate(texts, source="es", target="en", threads=1):
    plan = plan_translation("apertium", [(source, target)])
    return load_translator(plan, "cpu", threads).translate(texts, source, target)


def test_a_pivot_through_spanish():
    assert translate(["Il gatto mangia il pane."], "it", "en") == ["The cat eats the bread."]


def test_output_reads_cleanly_and_syntax_stays_text():
    expected = {
        "el gato de Zorblat come pan": "The cat of Zorblat eats bread",
        "El gato [negro] come <b>pan</b> {hoy}.": "The cat [black] eats <b>bread</b> {today}.",
        "con #gato y @gato en https://a.org/casa": "With #gato and @gato in https://a.org/casa",
        "El gato\0come\npan.": "The cat eats bread.",
        "El perro \\ ^ $ come.": "The dog \\ ^ $ eats.",
        "el gato come ^": "The cat eats ^",
        "": None,
        "Der Fluss stieg in der Nacht weiter, und die Schulen blieben zu.": None,
    }
    assert dict(zip(expected, translate(list(expected)), strict=True)) == expected


def test_marks_of_phrases_are_removed():
    [italian] = translate(["Se espera que el río suba."], "es", "it")
    assert "fiume" in italian
    assert "#" not in italian


def test_one_sentence_does_not_change_the_next():
    # "near" has a mix of readings that the English tagger was not trained on.
    texts = [
        "The boat is near the bridge.",
        "Zorblats worried about the river.",
        "The big",
        "house",
    ]
    texts += ["Mr Quux said that the frobs closed.", "There is fear among some blorgs in town."]
    stages = MODES["eng-spa"].stages
    assert run_stages(stages, texts) == [run_stages(stages, [text])[0] for text in texts]


def test_the_constraint_grammar_forgets_the_sentence_before():
    # After "primo", one cg-proc for both would read "secondo" in another way.
    texts = ["Il primo ponte è crollato.", "I feriti sono nel secondo ospedale della valle."]
    stages = MODES["ita-spa"].stages
    assert run_stages(stages, texts) == [run_stages(stages, [text])[0] for text in texts]


def test_many_sentences_keep_their_order_across_threads():
    results = translate([f"El pueblo tiene {n} casas." for n in range(2, 452)], threads=2)
    assert results == [f"The village has {n} houses." for n in range(2, 452)]


@settings(max_examples=3)
@given(st.lists(st.text("[]\\^$/<>@#*{}~+|_. añ中\0\n😀", max_size=30), min_size=60, max_size=60))
def test_no_text_disturbs_its_neighbours(noise):
    texts = [text for junk in noise for text in (junk, "El gato come pan.")]
    assert translate(texts)[1::2] == ["The cat eats bread."] * 60


def test_without_cg3_italian_is_missing_and_says_why(tmp_path, monkeypatch):
    plan = plan_translation("apertium", [("it", "es")])
    programs = {stage[0] for stage in MODES["ita-spa"].stages} - {"cg-proc"} | {"apertium"}
    for program in programs:
        (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert plan_translation("apertium", [("it", "en")]).missing[0].advice == (
        "No translator from Italian to English: Apertium's ita-spa needs the program cg-proc "
        "(install the package cg3)."
    )
    with pytest.raises(ChronoglotError, match="ita-spa needs the program cg-proc"):
        load_translator(plan, "cpu").translate(["Ciao."], "it", "es")


@pytest.fixture
def add_stage(tmp_path, monkeypatch, empty_cache):
    """Install spa-eng alone, with a shell script as its last stage."""

    def install(script):
        stage = tmp_path / "stage"
        stage.write_text(f"#!/bin/sh\n{script}\n")
        stage.chmod(0o755)
        (tmp_path / "modes").mkdir(exist_ok=True)
        mode = f"{MODES['spa-eng'].file.read_text().strip()} | '{stage}'"
        (tmp_path / "modes/spa-eng.mode").write_text(mode)
        monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))

    return install


def test_a_mode_that_silently_prints_nothing_is_not_planned(add_stage):
    add_stage("cat >/dev/null")
    [lack] = plan_translation("apertium", [("es", "en")]).missing
    assert "spa-eng is broken" in lack.advice
    assert "0 of 1 sentences came back" in lack.advice


def test_a_sentence_that_a_stage_swallows_costs_only_itself(add_stage):
    add_stage("grep -zav dog; true")
    assert translate(["El perro come.", "El gato come."]) == [None, "The cat eats."]


def test_a_worker_with_other_modes_stops(add_stage):
    plan = plan_translation("apertium", [("es", "en"), ("en", "es")])
    add_stage("cat")
    translator = load_translator(plan, "cpu")
    with pytest.raises(ChronoglotError, match="spa-eng differs from the version seen at launch"):
        translator.translate(["Hola."], "es", "en")
    with pytest.raises(ChronoglotError, match="eng-spa is not installed"):
        translator.translate(["Hello."], "en", "es")
