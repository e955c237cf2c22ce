import dataclasses

import numpy as np
import pytest
import torch
from support.cgs import random_model, toy_corpus, toy_recipe, write_days

from chronoglot.model.cgs.checkpoint import load_checkpoint
from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import Generator, load_generator
from chronoglot.model.cgs.search import beam_search
from chronoglot.model.cgs.training import train_checkpoint
from chronoglot.schemas.checkpoints import VARIANTS

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
]


def summarizes_held_out_pairs(generator):
    pairs = toy_corpus().validation
    days = write_days(generator, [pair.text.split("\n") for pair in pairs])
    return list(days) == [pair.summary for pair in pairs]


@pytest.mark.parametrize("variant", VARIANTS)
def test_fp32_search_gives_the_cpus_tokens(variant):
    network, sources = random_model(variant, vocabulary=1500)
    expected = beam_search(network, sources)
    assert beam_search(network.cuda(), sources) == expected


def test_inference_is_in_bf16(checkpoint):
    generator = load_generator(resolve_checkpoint(checkpoint), "cuda")
    network = generator.model.network
    assert {each.dtype for each in network.parameters()} == {torch.bfloat16}
    assert network.chances.dtype == torch.float32
    assert summarizes_held_out_pairs(generator)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_trains_in_mixed_precision(tmp_path, variant):
    recipe = dataclasses.replace(toy_recipe(variant), precision="bf16")
    losses = train_checkpoint(toy_corpus(), recipe, str(tmp_path), "cuda")
    assert losses[120] < losses[0] / 10
    ref = resolve_checkpoint(tmp_path)
    assert write_days(load_generator(ref, "cuda"), [["Los vecinos pintaron el faro."]])[0]
    if variant == "cgs":
        assert summarizes_held_out_pairs(load_generator(ref, "cpu"))


def test_resuming_is_exact(tmp_path):
    def train(name, steps):
        recipe = dataclasses.replace(toy_recipe(steps=steps), precision="bf16")
        train_checkpoint(toy_corpus(), recipe, str(tmp_path / name), "cuda")
        return resolve_checkpoint(tmp_path / name)

    train("stopped", 40)
    assert train("stopped", 80).manifest.fingerprint == train("whole", 80).manifest.fingerprint


def test_batches_shrink_when_the_gpu_really_runs_out(checkpoint):
    network, sources = random_model("tncls", width=512, inner_width=8192, max_article_tokens=1024)
    long = dataclasses.replace(sources[0], tokens=np.arange(1024, dtype=np.int32) % 300 + 4)
    loaded = load_checkpoint(resolve_checkpoint(checkpoint))
    generator = Generator(dataclasses.replace(loaded, network=network.cuda()), loaded.manifest)
    torch.cuda.empty_cache()
    room = (torch.cuda.memory_reserved() + 2**30) / torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction(room)
    try:
        found = generator.search([long] * 256)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert 1 < generator.batch_size < 128
    assert len(found) == 256
    assert all(found)
