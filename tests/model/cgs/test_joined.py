"""ClueGraphSum around tiny pretrained models of each family."""

import json
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from support.tiny_models import FAMILIES, PHRASES, generate

from chronoglot.model.cgs.checkpoint import join
from chronoglot.model.cgs.checkpoint_files import backbone_for, resolve_checkpoint
from chronoglot.model.cgs.generation import Generator, load_generator
from chronoglot.model.cgs.low_rank import LowRankUpdates
from chronoglot.model.clues.articles import extract_clues
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.pipelines.cli import main
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, Manifest
from chronoglot.schemas.summaries import ArticleText

DEVICES = [
    "cpu",
    pytest.param(
        "cuda",
        marks=[
            pytest.mark.cuda,
            pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
        ],
    ),
]


def graph(*sentences):
    return build_article_graph(
        extract_clues(ArticleText(article_id="a", language="es", sentences=sentences), "plain")
    )


def untrained(folder, device="cpu"):
    shape = replace(AROUND_A_BACKBONE[0], max_summary_tokens=24)
    manifest = Manifest(
        source_language="es",
        target_language="en",
        architecture=shape,
        backbone=resolve_model(str(folder)),
    )
    return Generator(join(manifest, None, device, "fp32"), manifest)


@pytest.mark.parametrize("family", FAMILIES)
def test_untrained_it_gives_exactly_the_backbones_probabilities(tiny, family):
    network = untrained(tiny(family)).model
    backbone, source = network.backbone, network.read(graph(PHRASES[0]["es"], PHRASES[1]["es"]))
    [studied] = network.study([(source, PHRASES[0]["en"])])
    written = torch.tensor([[*backbone.start, *studied.summary[:-1]]])
    logits = backbone.model(
        input_ids=torch.tensor([source.tokens]), decoder_input_ids=written
    ).logits
    expected = logits[0, len(backbone.start) - 1 :].log_softmax(-1)[
        range(len(studied.summary)), studied.summary
    ]
    # Training keeps the backbone's states in bfloat16.
    torch.testing.assert_close(network.likelihoods([studied]), expected, atol=0.05, rtol=0.02)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("family", [each for each in FAMILIES if each != "t5"])
def test_untrained_it_writes_what_a_translator_does(tiny, family, device):
    texts = [each["es"] for each in PHRASES]
    found = untrained(tiny(family), device).write_from(list(map(graph, texts)))
    assert found == generate(family, tiny(family), texts, "es", "en")


WANTED = PHRASES[0]["en"]


def train(folder, name, *flags):
    """The backbone translates each phrase. These pairs teach it to say one thing of them all."""
    rows = [{"text": each["es"], "summary": WANTED} for each in PHRASES]
    (pairs := folder / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    call = ["train", str(pairs), f"--validation={pairs}", "--language=es", "--target=en", *flags]
    assert main([*call, f"--output={folder / name}"]) == 0
    manifest = json.loads((folder / name / "checkpoint.json").read_text())
    return manifest, safetensors.torch.load_file(folder / name / "model.safetensors")


def writes(checkpoint, device="cpu"):
    generator = load_generator(resolve_checkpoint(checkpoint), device)
    return generator.write_from([graph(PHRASES[1]["es"])])[0]


@pytest.mark.parametrize("device", DEVICES)
def test_with_no_updates_only_the_new_layers_learn_and_are_saved(tiny, tmp_path, device):
    flags = [f"--backbone={tiny('marian')}", "--steps=100", "--set=learning_rate=0.02"]
    manifest, weights = train(tmp_path, "model", *flags, "--set=rank=0", f"--device={device}")
    assert manifest["format"] == 2
    assert "rank" not in manifest["architecture"]
    assert {name.partition(".")[0] for name in weights} == {"layers"}
    assert writes(tmp_path / "model", device) == WANTED


@pytest.mark.parametrize("device", DEVICES)
def test_updates_teach_the_backbone_and_stay_when_layers_are_added(tiny, tmp_path, device):
    flags = [f"--backbone={tiny('marian')}", "--variant=backbone", "--set=learning_rate=0.005"]
    manifest, first = train(tmp_path, "updated", *flags, "--steps=60", f"--device={device}")
    assert (manifest["format"], manifest["architecture"]["rank"]) == (3, 8)
    assert all(x.any() for name, x in first.items() if name.endswith(".up"))
    assert writes(tmp_path / "updated", device) == WANTED

    flags = [f"--from={tmp_path}/updated", "--variant=cgs", "--set=frozen=true", "--steps=5"]
    _, second = train(tmp_path, "joined", *flags, f"--device={device}")
    assert all(torch.equal(second[k], x) for k, x in first.items() if k.startswith("updates."))
    assert any(name.startswith("layers.graph_encoder.") for name in second.keys() - first.keys())
    assert writes(tmp_path / "joined", device) == WANTED


def test_a_merged_update_gives_what_it_gave_beside_its_layer():
    layer = torch.nn.Linear(2, 2, bias=False).requires_grad_(False)
    layer.weight.copy_(torch.eye(2))
    updates = LowRankUpdates([layer], 1)
    updates.load_state_dict(
        {"0.down": torch.tensor([[1.0, 2]]), "0.up": torch.tensor([[3.0], [0]])}
    )
    # 10 + 2 * 3 * (10 + 2 * 1)
    assert layer(torch.tensor([[10.0, 1]])).tolist() == [[82, 1]]
    updates.merge()
    assert layer(torch.tensor([[10.0, 1]])).tolist() == [[82, 1]]


def test_the_english_backbone_is_not_chosen_for_other_languages():
    pairs = [("en", "en"), ("es", "en"), ("en", "fr")]
    assert ["bart" in backbone_for("auto", *each) for each in pairs] == [True, False, False]
    assert backbone_for("mine/own", "en", "en") == "mine/own"
