"""ClueGraphSum around tiny pretrained models of each family."""

import json
from dataclasses import replace

import pytest
import torch
from support.tiny_models import FAMILIES, PHRASES, generate

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.clues.articles import extract_clues
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.pipelines.cli import main
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, CheckpointRef, Manifest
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
    return load_generator(CheckpointRef("", manifest), device)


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


@pytest.mark.parametrize("device", DEVICES)
def test_training_moves_only_the_new_layers_and_saves_only_them(tiny, tmp_path, device):
    # The backbone translates each phrase. These pairs teach it to say one thing whatever it reads.
    wanted = PHRASES[0]["en"]
    rows = [{"text": each["es"], "summary": wanted} for each in PHRASES]
    (pairs := tmp_path / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    call = [
        "train",
        str(pairs),
        "--validation",
        str(pairs),
        "--language=es",
        "--target=en",
        f"--device={device}",
    ]
    call += ["--backbone", str(tiny("marian")), "--steps=100", "--set=learning_rate=0.02"]
    assert main([*call, f"--output={tmp_path}/model"]) == 0
    assert json.loads((tmp_path / "model/checkpoint.json").read_text())["format"] == 2
    generator = load_generator(resolve_checkpoint(tmp_path / "model"), device)
    assert all(name.startswith("layers.") for name in generator.model.state_dict())
    assert generator.write_from([graph(PHRASES[1]["es"])]) == [wanted]
