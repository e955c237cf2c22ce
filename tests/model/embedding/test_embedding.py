import json

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from support.tiny_models import build_embedder

from chronoglot.model.embedding import DEFAULT_EMBEDDER, load_embedder, resolve_embedder
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.errors import InputError

TEXTS = [
    "The bridge collapsed on Monday.",
    "El puente se derrumbó el lunes.",
    "桥在星期一倒塌了。",
    "Die Bank senkte ihren Zinssatz.",
    "La banca ha tagliato i tassi.",
    "",
    "  The river rose, and the town was cut off. " * 40,
]


@pytest.fixture(scope="module")
def minilm():
    return load_embedder(resolve_embedder(DEFAULT_EMBEDDER), "cpu", threads=1)


def cosines(folder, vectors):
    peer = SentenceTransformer(str(folder), device="cpu")
    expected = peer.encode(TEXTS, normalize_embeddings=True)
    # An untrained model's vectors are all alike, so check that what tells them apart agrees too.
    assert np.corrcoef([(v - v.mean(axis=0)).ravel() for v in (vectors, expected)])[0, 1] > 0.9
    return np.sum(vectors * expected, axis=1)


def test_the_default_model_agrees_with_sentence_transformers(minilm):
    vectors = minilm.embed(TEXTS)
    assert (vectors.shape, vectors.dtype) == ((7, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-6)
    assert cosines(model_folder(resolve_embedder(DEFAULT_EMBEDDER)), vectors).mean() > 0.995


def test_translations_lie_closer_than_other_news(minilm):
    vectors = minilm.embed(TEXTS)
    similarity = vectors @ vectors[0]
    assert similarity[1:3].min() > 0.8
    assert similarity[3:5].max() < 0.4


def test_no_bit_depends_on_batch_company_or_threads(minilm):
    texts = TEXTS + [f"On day {n}, {'very ' * (n % 3)}few boats left." for n in range(60)]
    together = load_embedder(resolve_embedder(DEFAULT_EMBEDDER), "cpu", threads=2).embed(texts * 2)
    alone = np.concatenate([minilm.embed([text]) for text in texts])
    assert np.array_equal(together, np.concatenate([alone, alone]))


def test_odd_input(minilm):
    assert minilm.embed([]).shape == (0, 384)
    assert np.isfinite(minilm.embed(["a\ud800b", "\0", "x" * 2_000_000])).all()


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    "options",
    [
        {"pooling": "cls", "dense": True},
        {"pooling": "max", "prompt": "query. "},
        {"architecture": "xlm-roberta"},
        {"architecture": "distilbert"},
        {"architecture": "mpnet"},
    ],
    ids=str,
)
def test_other_models_agree_with_sentence_transformers(tmp_path, options):
    folder = build_embedder(tmp_path / "model", **options)
    vectors = load_embedder(resolve_embedder(str(folder)), "cpu").embed(TEXTS)
    assert cosines(folder, vectors).min() > 0.995


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "weightedmean"}, "pooling 'weightedmean'"),
        (
            "1_Pooling/config.json",
            {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": True},
            r"pooling 'cls\+max'. Supported: cls, max, mean",
        ),
        ("modules.json", [], "not a sentence-transformers model"),
        ("modules.json", [{"type": "a.LSTM", "path": ""}], "uses the modules LSTM"),
        ("config.json", {"auto_map": {"AutoModel": "own.Model"}}, "code .* is never run"),
    ],
)
def test_a_model_that_cannot_be_reproduced_is_refused(tmp_path, file, content, message):
    folder = build_embedder(tmp_path / "model")
    (folder / file).write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        resolve_embedder(str(folder))
