import logging
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from hypothesis import given, strategies as st

from chronoglot.model.embedding import DEFAULT_EMBEDDER, prepare_embedder, resolve_embedder
from chronoglot.model.runtime import hub as hub_module, resolve_device
from chronoglot.model.runtime.batching import batches
from chronoglot.model.runtime.cache import build_once
from chronoglot.model.runtime.model_files import model_folder, resolve_model
from chronoglot.model.translation import load_translator, plan_translation, prepare_translation
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef

OPUS = "Helsinki-NLP/opus-mt-es-en"

BUILDER = """
import os, sys, time
from chronoglot.model.runtime.cache import build_once
from chronoglot.schemas.models import ModelRef

def build(folder):
    (folder / "first").write_text(str(os.getpid()))
    print("building", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "second").write_text(str(os.getpid()))

folder = build_once(ModelRef("a/b", "1"), "test", build)
print(*(file.read_text() for file in folder.iterdir()))
"""


def start(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )


@pytest.mark.usefixtures("empty_cache")
def test_concurrent_runs_build_once_even_after_a_kill():
    with start(BUILDER, 60) as victim:
        assert victim.stdout.readline() == "building\n"
        runs = [start(BUILDER, 0.3) for _ in range(3)]
        victim.kill()
    printed = [word for run in runs for word in run.communicate()[0].split()]
    assert printed.count("building") == 1
    [builder] = set(printed) - {"building"}
    assert printed.count(builder) == 6
    assert int(builder) in [run.pid for run in runs]


def test_concurrent_conversions_share_one_result(tiny, empty_cache, caplog):
    from concurrent.futures import ThreadPoolExecutor

    plan = plan_translation(str(tiny("marian")), [("es", "en")])
    with caplog.at_level(logging.INFO, "chronoglot"), ThreadPoolExecutor(3) as pool:
        translators = [load_translator(plan, "cpu") for _ in range(3)]
        results = list(pool.map(lambda t: t.translate(["El río subió."], "es", "en"), translators))
    assert results == [["The river rose."]] * 3
    assert len(caplog.messages) == len(list(empty_cache.rglob("model.bin"))) == 1


def test_a_failed_build_leaves_nothing(empty_cache):
    def fill_the_disk(folder):
        (folder / "half").write_text("")
        raise OSError(28, "No space left on device")

    with pytest.raises(ChronoglotError, match=r"No space left on device.*CHRONOGLOT_CACHE"):
        build_once(ModelRef("a/b", "1"), "test", fill_the_disk)
    assert not list(empty_cache.rglob("half"))


def test_a_warm_start_needs_neither_torch_nor_the_hub():
    prepare_embedder(resolve_embedder(DEFAULT_EMBEDDER))
    prepare_translation(plan_translation("google/flan-t5-small", [("fr", "en")]))
    script = """
import sys
from chronoglot.model.embedding import *
from chronoglot.model.translation import *
load_embedder(resolve_embedder(DEFAULT_EMBEDDER), "cpu").embed(["Bonjour."])
plan = plan_translation("google/flan-t5-small", [("fr", "en")])
assert load_translator(plan, "cpu").translate(["Le pont est fermé."], "fr", "en")[0]
print([m for m in ("torch", "transformers", "huggingface_hub", "py3langid") if m in sys.modules])
"""
    assert start(script, HF_HUB_OFFLINE="1").communicate()[0] == "[]\n"


def test_without_a_driver_auto_is_the_cpu_and_cuda_is_refused(monkeypatch):
    monkeypatch.setattr("chronoglot.model.runtime.device._DRIVER", "no-such-library")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert resolve_device("auto") == "cpu"
    with pytest.raises(InputError, match="CUDA was asked for, but this machine has no NVIDIA"):
        resolve_device("cuda")
    with pytest.raises(InputError, match="Unknown device 'gpu'"):
        resolve_device("gpu")


@given(st.lists(st.text("a", max_size=40)), st.integers(1, 100), st.integers(1, 16))
def test_batches_hold_each_item_once_at_a_length_of_its_own(items, budget, step):
    found = list(batches(items, budget, step))
    assert sorted(p for batch in found for p in batch.positions) == list(range(len(items)))
    for batch in found:
        assert len(batch.positions) == 1 or len(batch.positions) * batch.length <= budget
        for position in batch.positions:
            assert len(items[position]) <= batch.length
            assert batch.length == next(batches([items[position]], budget, step)).length


@pytest.fixture
def pickled(tiny, tmp_path):
    import torch
    from safetensors.torch import load_file

    folder = shutil.copytree(tiny("marian"), tmp_path / "pickled")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder


def test_pickles_are_refused_from_folders_and_from_other_publishers(hub, pickled):
    hub.models["someone/model"] = pickled
    for name in (str(pickled), "someone/model"):
        with pytest.raises(InputError, match=r"has no model\.safetensors\. Pickled weights"):
            prepare_translation(plan_translation(name, [("es", "en")]))
    assert not any(path.endswith(".bin") for path in hub.requests)


def test_a_publishers_pickle_may_hold_only_weights(hub, pickled, tmp_path):
    import torch

    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": Payload()}, pickled / "pytorch_model.bin")
    hub.models[OPUS] = pickled
    with pytest.raises(InputError, match=f"Cannot load the model {OPUS}"):
        prepare_translation(plan_translation(OPUS, [("es", "en")]))
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("empty_cache")
def test_an_index_cannot_lead_to_a_pickle(pickled):
    (pickled / "model-1.safetensors").write_text("")
    index = '{"metadata": {}, "weight_map": {"model.shared.weight": "pytorch_model.bin"}}'
    (pickled / "model.safetensors.index.json").write_text(index)
    with pytest.raises(InputError, match="points to weights other than"):
        prepare_translation(plan_translation(str(pickled), [("es", "en")]))


def test_a_worker_needs_only_the_plan(hub, pickled, tmp_path, monkeypatch, caplog, capfd):
    hub.models[OPUS] = pickled
    plan = plan_translation("auto", [("es", "en")])
    monkeypatch.setenv("CHRONOGLOT_CACHE", str(tmp_path / "worker"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "its downloads"))
    hub.requests.clear()
    capfd.readouterr()
    with caplog.at_level(logging.INFO):
        results = load_translator(plan, "cpu").translate(["El río subió."], "es", "en")
    assert results == ["The river rose."]
    assert caplog.messages == [f"Downloading {OPUS}, once", f"Converting {OPUS}, once"]
    assert capfd.readouterr() == ("", "")
    assert {path for path in hub.requests if hub.commit not in path} == {
        f"/api/models/{OPUS}/revision/main"
    }


def test_a_mirror_that_lists_only_main_serves_the_model(hub, pickled):
    hub.models[OPUS], hub.lists_only_main = pickled, True
    folder = model_folder(resolve_model(OPUS))
    assert (folder / "config.json").read_bytes() == (pickled / "config.json").read_bytes()


def test_mains_files_never_stand_in_for_an_older_commits(hub, pickled):
    hub.models[OPUS], hub.lists_only_main = pickled, True
    with pytest.raises(ChronoglotError, match=f"Cannot download {OPUS}.*404.*{'b' * 40}"):
        model_folder(ModelRef(OPUS, "b" * 40))


@pytest.mark.usefixtures("empty_cache")
def test_a_folder_is_known_by_its_content(tiny, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny("t5"), tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    ref = resolve_model("copy")
    assert ref == ModelRef(str(folder), resolve_model(str(tiny("t5"))).revision)
    with (folder / "model.safetensors").open("ab") as weights:
        weights.write(b"\0")
    with pytest.raises(ChronoglotError, match="differs from the one seen at launch"):
        model_folder(ref)
    shutil.rmtree(folder)
    with pytest.raises(ChronoglotError, match=r"is missing\. Every worker needs it"):
        model_folder(ref)


def test_wrong_names_are_explained(hub, tmp_path):
    for name, message in [
        ("./absent", "There is no model folder './absent'"),
        (str(tmp_path), "it has no config.json"),
        ("someone/typo", "'someone/typo' is neither a folder nor a model that the hub will serve"),
        ("a b/c/d", "neither a folder nor a model"),
    ]:
        with pytest.raises(InputError, match=message):
            resolve_model(name)


def test_a_commit_is_kept_and_a_refusal_expires(hub, tmp_path, monkeypatch):
    assert hub_module.find_commit("a/b") is None
    hub.models["a/b"] = tmp_path
    assert hub_module.find_commit("a/b") is None
    assert len(hub.requests) == 1
    later = time.time() + 8 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert hub_module.find_commit("a/b") == "a" * 40
    hub.commit = "b" * 40
    assert resolve_model("a/b").revision == "a" * 40
    assert resolve_model("a/b@v2") == ModelRef("a/b", "b" * 40)


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_is_asked_once_and_not_remembered(hub, tiny, status):
    hub.models[OPUS], hub.failure = tiny("marian"), status
    plan = plan_translation("auto", [("zh", "en"), ("ru", "en")])
    assert "connect to the model hub" in plan.missing[0].advice
    assert len(hub.requests) == 1
    with pytest.raises(ChronoglotError, match="is not cached, and the model hub cannot be reached"):
        resolve_model(OPUS)
    hub.failure = None
    hub_module._outages.clear()
    assert plan_translation("auto", [("es", "en")]).routes[0].label == OPUS


def test_a_hub_that_never_answers_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(hub_module, "_ANSWER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(ChronoglotError, match=r"cannot be reached \(.*timed out"):
            resolve_model(OPUS)
