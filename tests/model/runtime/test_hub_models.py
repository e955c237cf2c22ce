"""The models that users get from the hub, in the states that they really come in."""

import json
import logging
import shutil
from types import SimpleNamespace

import pytest

from chronoglot.model.embedding import load_embedder, resolve_embedder
from chronoglot.model.runtime import hub as hub_module
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation import (
    load_translator,
    plan_translation,
    prepare_translation,
    stray_languages,
)
from chronoglot.model.translation.families import FAMILIES, Request
from chronoglot.model.translation.neural import converted
from chronoglot.model.translation.planning import M2M100
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

OPUS = "Helsinki-NLP/opus-mt-"
ES_EN = f"{OPUS}es-en"


@pytest.fixture(autouse=True)
def without_apertium(monkeypatch):
    monkeypatch.setenv("APERTIUM_DATADIR", "/no/such/folder")


@pytest.fixture
def old_format(tiny, tmp_path):
    import torch
    from safetensors.torch import load_file

    folder = shutil.copytree(tiny("marian"), tmp_path / "old")
    weights = load_file(folder / "model.safetensors")
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()
    return folder


@pytest.fixture
def conversion(tiny, old_format, tmp_path):
    folder = shutil.copytree(old_format, tmp_path / "conversion")
    shutil.copy(tiny("marian") / "model.safetensors", folder)
    title = "Adding `safetensors` variant of this model"
    return {"title": title, "author": "SFconvertbot", "parent": "a" * 40, "folder": folder}


def the_river(plan):
    return load_translator(plan, "cpu").translate(["El río subió."], "es", "en")


def test_old_weights_load_from_the_hubs_conversion(hub, old_format, conversion):
    hub.models[ES_EN] = old_format
    hub.pull_requests[ES_EN] = [
        SimpleNamespace(**conversion | {"author": "stranger"}, commit="b" * 40),
        SimpleNamespace(**conversion | {"parent": "e" * 40}, commit="c" * 40),
        SimpleNamespace(**conversion, commit="d" * 40),
    ]
    plan = plan_translation("auto", [("es", "en")])
    assert plan.route("es", "en").hops[0].model == ModelRef(ES_EN, "d" * 40)
    assert the_river(plan) == ["The river rose."]
    assert not any(path.endswith(".bin") for path in hub.requests)
    hub.requests.clear()
    assert plan_translation("auto", [("es", "en")]) == plan
    assert hub.requests == []


def test_old_weights_without_a_conversion_give_way_to_the_next_route(
    hub, old_format, tiny, monkeypatch
):
    import torch

    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("The old format was read"))
    hub.models |= {ES_EN: old_format, M2M100: tiny("m2m100")}
    plan = plan_translation("auto", [("es", "en")])
    assert plan.route("es", "en").label == M2M100
    assert the_river(plan) == ["The river rose."]
    [reason] = plan.passed_over
    assert reason.startswith(f"{ES_EN} is passed over.")
    assert "torch's old format" in reason
    with pytest.raises(InputError, match="torch's old format"):
        prepare_translation(plan_translation(ES_EN, [("es", "en")]))


@pytest.mark.parametrize("request_kind", ["discussions", "commits"])
def test_a_hub_that_hangs_on_a_conversion_is_asked_again_by_the_next_run(
    hub, old_format, conversion, monkeypatch, request_kind
):
    hub.models[ES_EN], hub.hangs_on = old_format, request_kind
    hub.pull_requests[ES_EN] = [SimpleNamespace(**conversion, commit="d" * 40)]
    with monkeypatch.context() as patch:
        patch.setattr(hub_module, "_LISTING_SECONDS", 1)
        assert hub_module.find_commit(ES_EN) == hub.commit
    hub.hangs_on = None
    hub_module._outages.clear()
    assert hub_module.find_commit(ES_EN) == "d" * 40


def marian_for(tiny, folder, source, selector):
    shutil.copytree(tiny("marian"), folder)
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": source}))
    vocabulary = (folder / "vocab.json").read_text()
    (folder / "vocab.json").write_text(vocabulary.replace(">>eng<<", selector))
    return folder


@pytest.mark.parametrize(
    ("pair", "name", "declared", "selector"),
    [
        (("tl", "en"), "tl-en", "tgl", ">>eng<<"),
        (("tl", "en"), "tl-en", "fil", ">>eng<<"),
        (("en", "tl"), "en-tl", "eng", ">>tgl_Latn<<"),
        (("de", "no"), "de-no", "deu", ">>nob<<"),
        (("de", "nb"), "de-no", "deu", ">>nob<<"),
        (("nb", "de"), "no-de", "no", ">>deu<<"),
    ],
)
def test_a_language_is_known_by_any_of_its_codes(
    hub, tiny, tmp_path, pair, name, declared, selector
):
    hub.models[OPUS + name] = marian_for(tiny, tmp_path / "model", declared, selector)
    [hop] = plan_translation("auto", [pair]).route(*pair).hops
    assert FAMILIES["marian"].request(hop.model, *pair) == Request(source_tokens=(selector,))


def test_bokmal_is_m2m100s_norwegian(hub, tiny):
    hub.models[M2M100] = tiny("m2m100")
    [hop] = plan_translation("auto", [("nb", "en")]).route("nb", "en").hops
    assert FAMILIES["m2m100"].request(hop.model, "nb", "en").source_tokens == ("__no__",)


def test_a_model_without_the_codes_is_passed_over_before_its_weights_come(hub, tiny):
    hub.models |= {f"{OPUS}es-de": tiny("marian"), M2M100: tiny("m2m100")}
    plan = plan_translation("auto", [("es", "de")])
    assert plan.route("es", "de").label == M2M100
    assert plan.passed_over == (
        f"{OPUS}es-de is passed over. It has no codes for Spanish to German.",
    )
    assert not any("es-de" in path and "safetensors" in path for path in hub.requests)


@pytest.mark.parametrize(
    ("articles", "strays"),
    [
        ({"es": 40, "fr": 1}, {"fr"}),
        ({"es": 40, "fr": 2}, set()),
        ({"es": 1, "fr": 1}, set()),
        ({"es": 900, "fr": 9, "it": 10}, {"fr"}),
        ({"es": 90000, "fr": 10}, set()),
        ({}, set()),
    ],
)
def test_which_languages_are_strays(articles, strays):
    assert stray_languages(articles) == strays


def test_a_stray_downloads_nothing_but_uses_what_is_here(hub, tiny):
    hub.models |= {ES_EN: tiny("marian"), M2M100: tiny("m2m100")}
    plan = plan_translation("auto", [("es", "en"), ("af", "en")], strays={"af"})
    assert [route.label for route in plan.routes] == [ES_EN]
    assert "none is downloaded for so few articles" in plan.missing[0].advice
    assert not any(f"{M2M100}/resolve" in path for path in hub.requests)
    plan = plan_translation("auto", [("af", "en"), ("ru", "en")], strays={"af"})
    assert [route.label for route in plan.routes] == [M2M100, M2M100]


def test_an_expired_token_is_named_and_not_remembered(hub, tiny, monkeypatch, caplog):
    monkeypatch.setenv("HF_TOKEN", "expired")
    hub.models[ES_EN], hub.failure = tiny("marian"), 401
    assert hub_module.find_commit(ES_EN) is None
    assert "Renew or unset HF_TOKEN" in caplog.text
    hub.failure = None
    assert hub_module.find_commit(ES_EN) == hub.commit


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize("file", ["model.bin", "source.spm", "shared_vocabulary.json"])
def test_a_truncated_model_is_converted_again(tiny, empty_cache, caplog, file):
    plan = plan_translation(str(tiny("marian")), [("es", "en")])
    folder = converted(plan.routes[0].hops[0])
    cut(folder / file)
    with caplog.at_level(logging.WARNING):
        assert the_river(plan) == ["The river rose."]
    assert caplog.messages == [f"{folder} is damaged or out of date, and is made again."]


@pytest.mark.parametrize("reachable", [True, False])
def test_a_cache_whose_notes_are_of_no_use_is_rebuilt_with_no_download(
    hub, tiny, empty_cache, reachable
):
    hub.models[ES_EN] = tiny("marian")
    plan = plan_translation(ES_EN, [("es", "en")])
    cut(converted(plan.routes[0].hops[0]) / "model.bin")
    shutil.rmtree(next(empty_cache.rglob("sizes")))
    # Release d19d84e noted the names of downloads alone, and in this folder.
    notes = next(empty_cache.rglob("download-sizes"))
    for note in notes.rename(notes.with_name("downloads")).iterdir():
        note.write_text(json.dumps(list(json.loads(note.read_text()))))
    hub.requests.clear()
    hub.failure = None if reachable else 503
    assert the_river(plan) == ["The river rose."]
    assert set(hub.requests) == {f"/api/models/{ES_EN}/revision/main"}


def test_a_truncated_embedder_is_converted_again(empty_cache, tmp_path):
    from support.tiny_models import build_embedder

    ref = resolve_embedder(str(build_embedder(tmp_path / "embedder")))
    before = load_embedder(ref, "cpu").embed(["abc"])
    cut(next(empty_cache.rglob("model.bin")))
    assert (load_embedder(ref, "cpu").embed(["abc"]) == before).all()


def test_a_truncated_download_is_fetched_again(hub, tiny):
    hub.models[ES_EN] = tiny("marian")
    ref = ModelRef(ES_EN, hub.commit)
    weights = model_folder(ref) / "model.safetensors"
    cut(weights)
    model_folder(ref)
    assert weights.read_bytes() == (tiny("marian") / "model.safetensors").read_bytes()
