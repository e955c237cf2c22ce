import dataclasses
import runpy
from pathlib import Path

import pytest
import torch
from support.cgs import random_model, toy_corpus, toy_pairs, write_days

from chronoglot.model.cgs import generation, search
from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.cgs.search import beam_search
from chronoglot.model.cgs.vocabulary import END
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.schemas.checkpoints import VARIANTS
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.summaries import ArticleClues

plain_search = runpy.run_path(Path(__file__).parents[3] / "benchmarks/cgs_plain_search.py")[
    "plain_search"
]


@pytest.fixture
def generator(checkpoint):
    return load_generator(resolve_checkpoint(checkpoint), "cpu")


@pytest.mark.parametrize("vocabulary", [40, 1500])
@pytest.mark.parametrize("variant", VARIANTS)
def test_same_tokens_as_the_plain_search(variant, vocabulary):
    network, sources = random_model(variant, vocabulary=vocabulary)
    lengths = set()
    for eagerness in (0, 2.5, 4):
        network.output_bias.data[END] = eagerness
        found = beam_search(network, sources)
        assert found == [plain_search(network, source) for source in sources]
        lengths.update(map(len, found))
    assert len(lengths) > 1


@pytest.mark.parametrize("rules", [{"WIDTH": 1}, {"WIDTH": 7, "LENGTH_PENALTY": 2, "NO_REPEAT": 2}])
def test_other_widths(rules, monkeypatch):
    for name, value in rules.items():
        monkeypatch.setattr(search, name, value)
    network, sources = random_model("cgs", norm_first=False)
    expected = [plain_search(network, source) for source in sources]
    assert beam_search(network, sources) == expected


def test_a_model_that_loves_one_token_cannot_loop():
    network, sources = random_model("tncls")
    network.output_bias.data[[7, END]] = torch.tensor([30.0, -30.0])
    (tokens,) = beam_search(network, sources[:1])
    runs = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
    assert len(tokens) == 16
    assert (7, 7, 7) in runs
    assert len(set(runs)) == len(runs)


def test_the_papers_width_and_length_penalty():
    assert search.WIDTH == 4
    assert search.penalty(7) == pytest.approx(2**0.6)


def test_it_learns_to_summarize_held_out_texts_in_the_other_language(generator):
    pairs = toy_corpus().validation
    days = write_days(generator, [pair.text.split("\n") for pair in pairs])
    assert list(days) == [pair.summary for pair in pairs]


@pytest.mark.parametrize("sentences", [(), ("Eso no es.",)])
def test_an_article_with_no_clue_still_gets_a_summary(generator, sentences):
    article = ArticleClues(article_id="a", language="es", sentences=sentences, clues=())
    graph = build_article_graph(article)
    (summary,) = generator.write_from([graph])
    assert summary


def test_batches_shrink_when_memory_runs_out(generator, monkeypatch):
    network, sources = random_model("cgs")
    generator.model = dataclasses.replace(generator.model, network=network)
    expected, sizes, room = generator.search(sources), [], 2

    def cramped(network, batch):
        sizes.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return beam_search(network, batch)

    monkeypatch.setattr(generation, "beam_search", cramped)
    assert generator.search(sources) == expected == beam_search(network, sources)
    assert sizes == [6, 3, 1, 1, 1, 1, 1, 1]
    room = 0
    with pytest.raises(ChronoglotError, match="too little free memory for even one article"):
        generator.search(sources)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_gpus_bf16_weights_also_run_on_a_cpu(generator, monkeypatch, variant):
    monkeypatch.setattr(generation, "default_precision", lambda device: "bf16")
    network, sources = random_model(variant)
    halved = generation.Generator(
        dataclasses.replace(generator.model, network=network), generator.manifest
    )
    assert network.embedding.weight.dtype == torch.bfloat16
    assert all(halved.search(sources))
    (day,) = write_days(
        generation.Generator(generator.model, generator.manifest), [[toy_pairs()[0].extract]]
    )
    assert day == "The fishermen repaired the bridge."
