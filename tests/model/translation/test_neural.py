import json
import logging
import shutil

import pytest
from support.tiny_models import FAMILIES, PAIRS, PHRASES, generate

from chronoglot.model.translation import (
    load_translator,
    plan_translation,
    prepare_translation,
    translator as translator_module,
)
from chronoglot.model.translation.decoders import int8_decoder, torch_decoder
from chronoglot.model.translation.families import _best_selector
from chronoglot.model.translation.neural import converted
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import TranslationPlan

FLAN = "google/flan-t5-small"
SPANISH = [phrase["es"] for phrase in PHRASES]
FRENCH = [
    "Le pont est fermé depuis lundi.",
    "La ville a ouvert 40 abris pour les familles.",
    "Le maire a demandé de l'aide au gouvernement après les inondations de la semaine dernière.",
    "Les écoles restent fermées.",
    "Selon la police, qui a parlé aux journalistes mardi matin devant la mairie, les habitants des "
    "quartiers proches de la rivière devront quitter leurs maisons avant la nuit, car le niveau de "
    "l'eau continue de monter et les routes du nord sont déjà coupées.",
]


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_answers_as_transformers_does(tiny, family, capfd):
    plan = plan_translation(str(tiny(family)), PAIRS)
    assert [route.hops[0].engine for route in plan.routes] == [family, family]
    capfd.readouterr()
    translator = load_translator(plan, "cpu")
    results = [translator.translate(SPANISH, *pair) for pair in PAIRS]
    assert capfd.readouterr() == ("", "")
    for (source, target), result in zip(PAIRS, results, strict=True):
        assert result == generate(family, tiny(family), SPANISH, source, target)
        assert result == [phrase[target] for phrase in PHRASES]


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize("family", FAMILIES)
def test_the_decoder_for_gpus_gives_the_same_sentences_on_a_cpu(tiny, family, monkeypatch):
    plan = plan_translation(str(tiny(family)), [("es", "fr")])
    ref = plan.routes[0].hops[0].model
    monkeypatch.setattr(
        "chronoglot.model.translation.neural.int8_decoder",
        lambda folder, beams, threads: torch_decoder(ref, folder, beams, "cpu"),
    )
    results = load_translator(plan, "cpu").translate(SPANISH, "es", "fr")
    assert results == [phrase["fr"] for phrase in PHRASES]


@pytest.fixture(scope="module")
def flan():
    return load_translator(plan_translation(FLAN, [("fr", "en")]), "cpu", threads=1)


def test_flan_t5_translates(flan):
    [english] = flan.translate([FRENCH[3]], "fr", "en")
    assert {"schools", "closed."} <= set(english.lower().split())


def test_no_score_depends_on_batch_company_or_threads(monkeypatch):
    import ctranslate2

    scores = []

    class Scoring(ctranslate2.Translator):
        def translate_batch(self, sources, **options):
            results = super().translate_batch(sources, return_scores=True, **options)
            real = [(s, r) for s, r in zip(sources, results, strict=True) if s[0] != "</s>"]
            scores.extend((source, result.hypotheses, result.scores) for source, result in real)
            return results

    monkeypatch.setattr(ctranslate2, "Translator", Scoring)
    plan = plan_translation(FLAN, [("fr", "en")])
    load_translator(plan, "cpu", threads=2).translate(FRENCH, "fr", "en")
    together = sorted(scores)
    scores.clear()
    alone = load_translator(plan, "cpu", threads=1)
    for text in FRENCH:
        alone.translate([text], "fr", "en")
    assert len(together) == len(FRENCH)
    assert sorted(scores) == together


@pytest.mark.usefixtures("empty_cache")
def test_beam_search_does_not_depend_on_batch_company(tiny):
    hop = plan_translation(str(tiny("marian")), [("es", "en")]).routes[0].hops[0]
    tokens = json.loads((converted(hop) / "shared_vocabulary.json").read_bytes())
    sources = [[*tokens[start : start + 3 + start % 4], "</s>"] for start in range(4, 30)]
    decode = int8_decoder(converted(hop), beams=4, threads=1)
    together = dict(decode(sources, []))
    assert [together[n] for n in range(26)] == [next(decode([s], []))[1] for s in sources]


def test_what_cannot_be_translated_whole_is_refused(flan):
    too_many_tokens = " ".join(f"pont{number}" for number in range(200))
    texts = ["", " \n", too_many_tokens, "pont " * 1000, FRENCH[0] + "\ud800\0"]
    assert [result is None for result in flan.translate(texts, "fr", "en")] == [True] * 4 + [False]
    assert flan.translate([], "fr", "en") == []


def test_a_pair_without_a_route_gives_none_and_the_same_language_its_text(flan):
    assert flan.translate(["Hola."], "es", "en") == [None]
    assert flan.translate(["hello"], "en", "en") == ["hello"]


def test_pairs_that_a_named_model_lacks_are_missing(tiny):
    assert plan_translation(FLAN, [("zh", "en")]).missing[0].advice == (
        f"No translator from Chinese to English: {FLAN} does not serve this pair; "
        "try --translator auto."
    )
    plan = plan_translation(str(tiny("marian")), [("es", "de"), ("it", "en"), ("es", "en")])
    assert [(lack.source, lack.target) for lack in plan.missing] == [("es", "de"), ("it", "en")]


def test_marian_is_asked_for_the_usual_script():
    selectors = [">>cmn<<", ">>cmn_Hant<<", ">>cmn_Hans<<", ">>yue<<", ">>pt_BR<<", ">>pt<<"]
    assert [_best_selector(selectors, code) for code in ("zh", "pt", "de")] == [
        ">>cmn_Hans<<",
        ">>pt<<",
        None,
    ]


@pytest.mark.usefixtures("empty_cache")
def test_models_convert_once_load_lazily_and_make_room(tiny, monkeypatch, caplog):
    routes = [
        plan_translation(str(tiny(family)), [pair]).routes[0]
        for family, pair in zip(("marian", "t5"), PAIRS, strict=True)
    ]
    plan = TranslationPlan(tuple(routes))
    with caplog.at_level(logging.INFO, "chronoglot"):
        prepare_translation(plan)
        prepare_translation(plan)
    assert caplog.messages == [f"Converting {each.hops[0].model.name}, once" for each in routes]

    loads = []
    monkeypatch.setattr(
        "chronoglot.model.translation.neural.int8_decoder",
        lambda *args: loads.append(args) or int8_decoder(*args),
    )
    monkeypatch.setattr(translator_module, "_MAX_LOADED_MODELS", 1)
    translator = load_translator(plan, "cpu")
    counts = [len(loads)]
    for target in ("en", "en", "fr", "en"):
        assert translator.translate(SPANISH[:1], "es", target) == [PHRASES[0][target]]
        counts.append(len(loads))
    assert counts == [0, 1, 1, 2, 3]


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", '{"model_type": "gpt2"}', "a model of type 'gpt2'. Supported translators"),
        ("config.json", '{"model_type": "mbart"}', "an mBART model, but not mBART-50"),
        ("config.json", "{", "config.json of .* is not valid JSON"),
        ("config.json", "[]", "config.json of .* does not hold a JSON object"),
        ("adapter_config.json", "{}", "points to weights other than"),
        ("model.safetensors", "cut short", "Cannot load the model .*broken"),
    ],
)
def test_a_broken_folder_is_named(tiny, tmp_path, file, content, message):
    folder = shutil.copytree(tiny("t5"), tmp_path / "broken")
    (folder / file).write_text(content)
    with pytest.raises(InputError, match=message):
        prepare_translation(plan_translation(str(folder), PAIRS))


@pytest.mark.usefixtures("empty_cache")
def test_missing_weights_are_not_made_up(tiny, tmp_path):
    from safetensors.numpy import load_file, save_file

    weights = shutil.copytree(tiny("t5"), tmp_path / "gap") / "model.safetensors"
    save_file({k: v for k, v in load_file(weights).items() if ".wo." not in k}, weights)
    with pytest.raises(InputError, match=r"its weights lack decoder\.block\.0.*wo\.weight"):
        prepare_translation(plan_translation(str(weights.parent), PAIRS))
