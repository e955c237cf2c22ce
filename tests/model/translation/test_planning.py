import dataclasses
import json
import pickle

import pytest

from chronoglot.model.translation import plan_translation, planning
from chronoglot.model.translation.apertium import installed_modes
from chronoglot.model.translation.planning import M2M100, SMOLLM3

OPUS = "Helsinki-NLP/opus-mt-"
needs_apertium = pytest.mark.skipif(not installed_modes(), reason="needs Apertium")


@pytest.fixture(autouse=True)
def every_model_works(monkeypatch):
    """These tests are of the order alone. test_hub_models.py has the models that fail."""
    for proof in ("_accepts", "_loads"):
        monkeypatch.setattr(planning._Planner, proof, lambda *_: True)


@pytest.mark.parametrize(
    ("served", "pair", "label"),
    [
        ([f"{OPUS}it-es", f"{OPUS}it-en", f"{OPUS}en-es", M2M100], "it es", f"{OPUS}it-es"),
        ([f"{OPUS}it-en", f"{OPUS}en-es", M2M100], "it es", f"{OPUS}it-en + {OPUS}en-es"),
        ([f"{OPUS}ROMANCE-en", M2M100], "pt en", f"{OPUS}ROMANCE-en"),
        ([f"{OPUS}it-en", M2M100, SMOLLM3], "it es", M2M100),
        ([M2M100, SMOLLM3], "es en", M2M100),
        ([SMOLLM3], "es en", SMOLLM3),
        ([SMOLLM3], "zh en", SMOLLM3),
        ([SMOLLM3], "en zh", SMOLLM3),
        ([SMOLLM3], "zh de", f"{SMOLLM3} zh>en>de"),
        pytest.param([], "it en", "apertium it>es>en", marks=needs_apertium),
    ],
)
def test_auto_takes_the_best_that_is_there(hub, tmp_path, served, pair, label):
    hub.models.update(dict.fromkeys(served, tmp_path))
    plan = plan_translation("auto", [tuple(pair.split())])
    assert plan.route(*pair.split()).label == label
    hub.requests.clear()
    assert plan_translation("auto", [tuple(pair.split())]) == plan
    assert hub.requests == []


@needs_apertium
@pytest.mark.parametrize(("model", "stand_ins"), [(M2M100, ["apertium es>en"]), (SMOLLM3, [])])
def test_apertium_stands_in_for_all_but_an_instruction_model(hub, tmp_path, model, stand_ins):
    hub.models[model] = tmp_path
    routes = plan_translation("auto", [("es", "en")]).routes
    assert [route.label for route in routes] == [model, *stand_ins]


def test_a_pair_without_a_translator_gets_advice(hub, monkeypatch):
    monkeypatch.setenv("PATH", "")
    plan = plan_translation("auto", [("zh", "en"), ("fr", "it"), ("en", "en"), ("zh", "en")])
    assert plan.routes == ()
    assert plan.route("zh", "en") is None
    named = f"pass --translator with a hub id or folder of a model for it, such as {M2M100}."
    assert [lack.advice for lack in plan.missing] == [
        "No translator from French to Italian: install Apertium "
        f"(apt install apertium cg3 apertium-fr-es apertium-spa-ita), or {named}",
        f"No translator from Chinese to English: {named}",
    ]


def test_a_plan_travels_to_workers_and_into_json(hub, tmp_path):
    hub.models[SMOLLM3] = tmp_path
    plan = plan_translation("auto", [("es", "en"), ("zh", "en")])
    assert pickle.loads(pickle.dumps(plan)) == plan
    route, *_ = json.loads(json.dumps(dataclasses.asdict(plan)))["routes"]
    assert route["hops"][0]["model"] == {"name": SMOLLM3, "revision": hub.commit}
