import numpy as np
import pytest
import torch
from support.tiny_models import FAMILIES, PAIRS, PHRASES, build_embedder

from chronoglot.model.embedding import load_embedder, resolve_embedder
from chronoglot.model.runtime import resolve_device
from chronoglot.model.translation import load_translator, plan_translation

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
    pytest.mark.usefixtures("empty_cache"),
]


def test_auto_takes_the_gpu():
    assert resolve_device("auto") == "cuda"


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta", "mpnet"])
def test_vectors_match_the_cpu_and_ignore_batch_company(tmp_path, architecture):
    ref = resolve_embedder(str(build_embedder(tmp_path / "model", architecture, dense=True)))
    texts = [f"day {number} " + "rain " * (number % 17) for number in range(600)]
    embedder = load_embedder(ref, "cuda")
    vectors = embedder.embed(texts)
    assert np.sum(vectors * load_embedder(ref, "cpu").embed(texts), axis=1).min() > 0.999
    alone = np.concatenate([embedder.embed([text]) for text in texts[::7]])
    assert np.array_equal(alone, vectors[::7])


@pytest.mark.parametrize("family", [*FAMILIES, "instruct"])
def test_translations_are_right_and_ignore_batch_company(tiny, family):
    plan = plan_translation(str(tiny(family)), PAIRS)
    translator = load_translator(plan, "cuda")
    spanish = [phrase["es"] for phrase in PHRASES]
    for source, target in PAIRS:
        assert translator.translate(spanish, source, target) == [p[target] for p in PHRASES]
    # The model never saw these, so its choices are close and rounding could tip them.
    unseen = [f"{first[:cut]} {last}" for first in spanish for last in spanish for cut in (5, 9)]
    jobs = [(text, plan.routes[0]) for text in unseen]
    together = translator.unguarded(jobs)
    assert any(together)
    assert [translator.unguarded([job])[0] for job in jobs] == together
