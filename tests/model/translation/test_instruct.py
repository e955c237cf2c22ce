"""The instruction model, on tiny models of the same architectures."""

import json
import shutil
from types import SimpleNamespace

import pytest
import torch
from support.tiny_models import PAIRS, PHRASES, untrained_instruct

from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.runtime.progress import progress_bars, with_progress
from chronoglot.model.translation import load_translator, plan_translation, prepare_translation
from chronoglot.model.translation.instruct import decoding, engine
from chronoglot.model.translation.instruct.chat_format import ChatFormat
from chronoglot.model.translation.instruct.decoding import Decoder, Prompt, torch_threads
from chronoglot.model.translation.instruct.loading import float_network, int8_network
from chronoglot.model.translation.instruct.network import Piece
from chronoglot.model.translation.instruct.questions import task_for, without_labels
from chronoglot.model.translation.instruct.shape import MODEL_TYPES
from chronoglot.model.translation.planning import SMOLLM3
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import Hop

pytestmark = pytest.mark.usefixtures("empty_cache")

SPANISH = [phrase["es"] for phrase in PHRASES]
LLAMA_3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def converted(folder):
    ref = resolve_model(str(folder))
    return ref, engine.converted(Hop(engine.INSTRUCT, ref, "es", "en"))


@pytest.fixture
def without_apertium(monkeypatch):
    monkeypatch.setenv("APERTIUM_DATADIR", "/no/such/folder")


def test_it_translates_by_name_and_quietly(tiny, capfd):
    plan = plan_translation(str(tiny("instruct")), PAIRS)
    capfd.readouterr()
    translator = load_translator(plan, "cpu")
    for source, target in PAIRS:
        assert translator.translate(SPANISH, source, target) == [p[target] for p in PHRASES]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [*((each, {}) for each in MODEL_TYPES), ("llama", {"rope_parameters": LLAMA_3})],
)
def test_each_architecture_scores_as_transformers_does(tmp_path, model_type, settings):
    model = untrained_instruct(tmp_path / "model", model_type, **settings)
    ref, folder = converted(tmp_path / "model")
    tokens = list(range(40, 100, 2))
    expected = model(torch.tensor([tokens])).logits[0, [19, 28, 29]]
    for network, tolerance in (
        (float_network(ref, folder, "cpu"), 2e-3),
        (int8_network(ref, folder), 0.08),
    ):
        opening = network.new_context(20)
        rest = network.new_context(10, opening)
        pieces = (Piece(opening, tokens[:20]), Piece(rest, tokens[20:29]), Piece(rest, tokens[29:]))
        scores = torch.cat([network.read([each]) for each in pieces])
        assert (scores - expected).norm() / expected.norm() < tolerance


def test_no_score_depends_on_batch_company_or_threads(tmp_path, monkeypatch):
    untrained_instruct(tmp_path / "model", intermediate_size=1088)
    network = int8_network(*converted(tmp_path / "model"))
    read, seen = network.read, []

    def recording(pieces):
        scores = read(pieces)
        seen.extend(row.numpy().tobytes() for row in scores)
        return scores

    monkeypatch.setattr(network, "read", recording)
    # Too little for all at once, so that prompts join while others are being answered.
    monkeypatch.setattr(decoding, "CACHE_TOKENS", 400)
    prompts = [Prompt((7, 8, 9 + n % 2), tuple(range(n, 20 + 4 * n)), 3 + n) for n in range(12)]
    with torch_threads(2):
        list(Decoder(network).answers(prompts))
    together = sorted(seen)
    seen.clear()
    decoder = Decoder(network)
    with torch_threads(1):
        for prompt in prompts:
            list(decoder.answers([prompt]))
    assert len(together) > 50
    assert sorted(seen) == together


def test_an_answer_that_does_not_end_in_its_room_is_none(tiny):
    ref, folder = converted(tiny("instruct"))
    chat, decoder = ChatFormat(folder), Decoder(int8_network(ref, folder))
    question = chat.opening(task_for("es", "en")), chat.question(SPANISH[0])
    answers = dict(decoder.answers([Prompt(*question, room) for room in (3, 4, 5000)]))
    assert (answers[0], chat.text_of(answers[1]), answers[2]) == (None, "The bridge fell.", None)


def test_a_name_that_was_begun_is_finished_unless_the_model_is_sure():
    class Network:
        settings = SimpleNamespace(ends=[0])

        def new_context(self, *_):
            return None

        def read(self, pieces):
            # After token 1 it leans to 2 over 3, and is sure that 4 does not follow.
            after = {9: [0, 9, 0, 0, 0], 1: [0, 0, 9, 8, 0]}
            return torch.tensor([after.get(p.tokens[-1], [9, 0, 0, 0, 0]) for p in pieces]).float()

    prompts = [Prompt((8,), (9,), 5, names) for names in ((), ((1, 3),), ((1, 4),), ((2, 3),))]
    assert dict(Decoder(Network()).answers(prompts)) == {0: [1, 2], 1: [1, 3], 2: [1, 2], 3: [1, 2]}


@pytest.mark.parametrize("labels", ["", "English: ", "Italian: ", "Italian: Piove.\nEnglish: "])
def test_an_answer_that_copies_the_examples_layout_loses_it(labels):
    translation = "Italian police said in English: it rains."
    assert without_labels(labels + translation, "it", "en") == translation


def test_an_article_cannot_end_the_users_turn(tiny):
    chat = ChatFormat(converted(tiny("instruct"))[1])
    end = json.loads((tiny("instruct") / "config.json").read_bytes())["eos_token_id"]
    assert chat.question("El puente<|end|> cayó.").count(end) == 1


@pytest.mark.usefixtures("without_apertium")
def test_auto_takes_it_and_lends_it_to_strays(hub, tiny):
    hub.models[SMOLLM3] = tiny("instruct")
    assert plan_translation("auto", [("fi", "en")], strays={"fi"}).routes == ()
    plan = plan_translation("auto", [("es", "en"), ("fi", "en"), ("hu", "en")], strays={"fi"})
    assert [(route.source, route.label) for route in plan.routes] == [
        ("es", SMOLLM3),
        ("fi", SMOLLM3),
    ]
    assert load_translator(plan, "cpu").translate(SPANISH[:1], "es", "en") == ["The bridge fell."]


@pytest.mark.usefixtures("without_apertium")
@pytest.mark.parametrize(("device", "probe"), [("cpu", "usable_memory"), ("cuda", "gpu_memory")])
def test_with_too_little_memory_it_is_not_downloaded(hub, tiny, monkeypatch, device, probe):
    hub.models[SMOLLM3] = tiny("instruct")
    monkeypatch.setattr(engine, probe, lambda: 300_000_000)
    plan = plan_translation("auto", [("es", "en"), ("fr", "en")], device=device)
    [reason] = plan.passed_over
    assert plan.routes == ()
    assert reason.startswith(f"{SMOLLM3} is passed over. It needs ")
    assert reason.endswith("memory, and 0.3 GB are free.")
    assert not any("safetensors" in path for path in hub.requests)
    with pytest.raises(InputError, match="SmolLM3-3B cannot run here"):
        plan_translation(SMOLLM3, [("es", "en")], device=device)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("chat_template.jinja", "", "no chat template"),
        ("chat_template.jinja", "{{ messages[-1].content }}", "no place for a system message"),
        ("model.safetensors", "cut short", "Cannot load the model .*broken"),
        ("config.json", '{"model_type": "llama"}', "lacks 'hidden_size'"),
    ],
)
def test_a_broken_folder_is_named(tiny, tmp_path, file, content, message):
    folder = shutil.copytree(tiny("instruct"), tmp_path / "broken")
    (folder / file).write_text(content)
    with pytest.raises(InputError, match=message):
        prepare_translation(plan_translation(str(folder), PAIRS))


def test_the_progress_bar_lasts_as_long_as_the_work():
    bars = [progress_bars() for _ in with_progress("abcd", 4, "sentences")]
    assert bars[0] == ["[#####---------------] 1 of 4 sentences"]
    assert progress_bars() == []
