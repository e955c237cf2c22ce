import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, strategies as st
from support.cgs import TINY, toy_corpus, toy_pairs, toy_recipe

from chronoglot.model.cgs import checkpoint_files as store
from chronoglot.model.cgs.batches import batch_by_tokens
from chronoglot.model.cgs.checkpoint import load_checkpoint
from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.encoder_input import Example, Source, encode_source
from chronoglot.model.cgs.lexicon import learn_lexicon
from chronoglot.model.cgs.preparation import hold_out
from chronoglot.model.cgs.pretrained import pretrained_embeddings
from chronoglot.model.cgs.trainer import learning_rate
from chronoglot.model.cgs.training import train_checkpoint
from chronoglot.model.cgs.vocabulary import END, learn_vocabulary
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER
from chronoglot.model.runtime.model_files import model_folder, resolve_model
from chronoglot.schemas.checkpoints import Schedule
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.summaries import ArticleClues


@pytest.fixture(scope="module")
def model(checkpoint):
    return load_checkpoint(resolve_checkpoint(checkpoint))


def test_the_lexicon_finds_translations_of_words_that_swap_places():
    nouns, adjectives = range(10, 25), range(25, 40)
    parallel = [([6, 7, n, a, 8], [6, 7, a + 30, n + 30, 8]) for n in nouns for a in adjectives]
    candidates, chances = learn_lexicon(parallel, 70, keep=2)
    for token in (*nouns, *adjectives):
        assert candidates[token, 0] == token + 30
        assert chances[token, 0] > 0.9
    assert (candidates[5, 0], chances[5].tolist()) == (5, [1, 0])
    np.testing.assert_allclose(chances.sum(1), 1, atol=1e-6)


def test_the_naive_strategy_renormalizes_the_top_candidates():
    parallel = [([5], [6])] * 6 + [([5], [7])] * 2 + [([5], [8])]
    candidates, chances = learn_lexicon(parallel, 10, keep=2)
    assert candidates[5].tolist() == [6, 7]
    np.testing.assert_allclose(chances[5], [0.75, 0.25], atol=1e-3)


def test_a_chinese_summary_keeps_its_punctuation():
    text = "大坝开裂了，居民已经撤离。"
    vocabulary = learn_vocabulary(["The dam cracked."], [text], 100)
    assert vocabulary.decode(vocabulary.encode(text)) == text
    with pytest.raises(InputError, match="needs a larger one"):
        learn_vocabulary(["The dam cracked."], [text], 8)


def test_the_model_reads_the_heaviest_vertices_and_their_clues_first(model):
    sentences = ("el faro", "Eso no.", "el molino", "el puente y el faro", "el puerto")
    clues = ("faro", "molino", "puente", "puerto")
    graph = build_article_graph(
        ArticleClues(article_id="", language="es", sentences=sentences, clues=clues)
    )
    source = encode_source(graph, model.vocabulary, dataclasses.replace(TINY, max_sentences=3))
    encode = model.vocabulary.encode
    assert source.tokens.tolist() == [*encode("puente faro"), END, *encode("molino"), END]
    assert [words.tolist() for words in source.sentences] == [
        [*encode(sentences[vertex]), END] for vertex in (0, 2, 3)
    ]
    assert source.adjacent.tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]


@given(st.lists(st.tuples(st.integers(1, 300), st.integers(1, 60)), min_size=1, max_size=60))
def test_batches_hold_every_example_once_within_the_token_budget(sizes):
    examples = [Example(Source(None, (), None, text), [0] * summary) for text, summary in sizes]
    batches = batch_by_tokens(examples, 250, np.random.default_rng(0))
    assert sorted(index for batch in batches for index in batch) == list(range(len(sizes)))
    for batch in batches:
        padded = np.max([sizes[index] for index in batch], axis=0).sum() * len(batch)
        assert padded <= 250 or len(batch) == 1


def test_the_learning_rate_rises_falls_and_cools():
    schedule = Schedule(steps=1000, learning_rate=1, warmup=100, cooldown=0.2)
    rates = [learning_rate(step, schedule) for step in (50, 100, 400, 900)]
    assert rates == pytest.approx([0.5, 1, 0.5, 101 / 200 / 3])


def test_validation_is_split_by_article_whatever_the_order():
    pairs = [dataclasses.replace(p, article_id=str(i % 20)) for i, p in enumerate(toy_pairs())]
    kept, held = hold_out(pairs)
    assert (len(kept), len({pair.article_id for pair in held})) == (95, 1)
    assert set(hold_out(pairs[::-1])[1]) == set(held)
    with pytest.raises(InputError, match="one article"):
        hold_out(held)


@pytest.mark.parametrize("last_write", range(2, 14, 2))
def test_a_run_stopped_between_any_two_files_resumes_exactly(tmp_path, monkeypatch, last_write):
    recipe, writes = toy_recipe(steps=9, validate_every=3, batch_tokens=900), []
    whole = train_checkpoint(toy_corpus(), recipe, str(tmp_path / "whole"))

    def failing(*arguments):
        write(*arguments)
        writes.append(arguments)
        if len(writes) == last_write:
            raise KeyboardInterrupt

    write = Folder.write
    monkeypatch.setattr(Folder, "write", failing)
    with pytest.raises(KeyboardInterrupt):
        train_checkpoint(toy_corpus(), recipe, str(tmp_path / "stopped"))
    updates = []
    resumed = train_checkpoint(
        toy_corpus(), recipe, str(tmp_path / "stopped"), report=updates.append
    )
    assert resumed == whole
    first_step = next(each.done for each in updates if each.loss is not None)
    assert first_step - 1 == (3 if last_write >= 10 else 0)
    saved = load_checkpoint(resolve_checkpoint(tmp_path / "stopped")).manifest
    assert saved == resolve_checkpoint(tmp_path / "whole").manifest


def test_another_run_is_not_mistaken_for_this_one(checkpoint, tmp_path):
    corpus = toy_corpus()
    with pytest.raises(InputError, match="differs in: seed, data"):
        train_checkpoint(
            dataclasses.replace(corpus, training=corpus.training[1:]),
            toy_recipe(seed=1),
            checkpoint,
        )
    shutil.copytree(checkpoint, tmp_path / "copy", ignore=shutil.ignore_patterns("training"))
    with pytest.raises(InputError, match="already holds a checkpoint"):
        train_checkpoint(corpus, toy_recipe(), str(tmp_path / "copy"))


def test_mixed_precision_learns_and_keeps_fp32_weights(tmp_path):
    recipe = dataclasses.replace(toy_recipe(steps=20), precision="bf16")
    mixed = train_checkpoint(toy_corpus(), recipe, str(tmp_path / "mixed"))
    full = train_checkpoint(toy_corpus(), toy_recipe(steps=0), str(tmp_path / "full"))
    assert mixed[0] != full[0]
    assert mixed[0] == pytest.approx(full[0], rel=0.02)
    assert mixed[20] < mixed[0] / 2
    saved = safetensors.torch.load_file(tmp_path / "mixed" / store.WEIGHTS)
    assert {x.dtype for x in saved.values() if x.is_floating_point()} == {torch.float32}


def test_divergence_is_an_error_and_the_checkpoint_stays_sound(tmp_path):
    with pytest.raises(ChronoglotError, match="diverged at step"):
        train_checkpoint(toy_corpus(), toy_recipe(learning_rate=1e30), str(tmp_path))
    assert load_checkpoint(resolve_checkpoint(tmp_path)).manifest.steps == 0


def test_pretrained_embeddings_put_translations_near_each_other(model):
    start = model.network.embedding.weight
    folder = model_folder(resolve_model(DEFAULT_EMBEDDER))
    rows = pretrained_embeddings(folder, model.vocabulary, start)
    english = ["bridge", "market", "soldiers"]
    theirs = rows[model.vocabulary.encode(" ".join(english))]
    ours = rows[model.vocabulary.encode("puente mercado soldados")]
    assert (ours @ theirs.T).argmax(1).tolist() == [0, 1, 2]
    assert torch.equal(rows[: END + 1], start[: END + 1])


@pytest.fixture
def copy(checkpoint, tmp_path):
    return Path(shutil.copytree(checkpoint, tmp_path / "copy"))


def test_a_checkpoint_is_three_files_that_work_from_any_fsspec_address(copy, model):
    for name in (store.MANIFEST, store.WEIGHTS, store.VOCABULARY):
        Folder("memory://models/tiny").write(name, (copy / name).read_bytes())
    loaded = load_checkpoint(resolve_checkpoint("memory://models/tiny/"))
    torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())
    assert (loaded.manifest.source_language, loaded.manifest.target_language) == ("es", "en")


def test_a_checkpoint_loads_from_the_hubs_cache(copy, model, tmp_path, monkeypatch):
    repository, commit = tmp_path / "hub/models--newsroom--tiny", "a" * 40
    shutil.copytree(copy, repository / "snapshots" / commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    ref = resolve_checkpoint(f"newsroom/tiny@{commit}")
    assert ref.on_hub
    assert load_checkpoint(ref).manifest == model.manifest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "has format 4, and this version reads up to 3"),
        ({"architecture": {"width": 10**9}}, "width must be from 1 to 4096"),
        ({"architecture": {"variant": "gpt"}}, "variant 'gpt' is not one of cgs, "),
        ({"colour": "red"}, "is not a checkpoint's manifest"),
        ({"source_language": ["es"]}, "is not a checkpoint's manifest"),
        ({"target_language": "fr"}, "do not match its fingerprint"),
    ],
)
def test_a_bad_manifest_is_refused(copy, change, message):
    manifest = copy / store.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_checkpoint(resolve_checkpoint(copy))


def test_weights_that_changed_after_launch_are_refused(copy):
    ref = resolve_checkpoint(copy)
    (copy / store.WEIGHTS).write_bytes((copy / store.WEIGHTS).read_bytes()[:-4])
    with pytest.raises(InputError, match="do not match its fingerprint"):
        load_checkpoint(ref)
    with pytest.raises(InputError, match=r"is not a checkpoint: it has no checkpoint\.json"):
        resolve_checkpoint(copy / "training")
