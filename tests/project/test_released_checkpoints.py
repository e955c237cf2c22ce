"""The checkpoints of each release must open, and write what they wrote.

Format 1's weights are not committed, so a formula fills tensors of the recorded names and shapes.
"""

import hashlib
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from support.cgs import write_days

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import load_generator

RELEASED = Path(__file__).with_name("released")
STORED = RELEASED / "d19d84e/checkpoints"
TEXT = ["Los vecinos visitaron el puente y el faro.", "Los bomberos cerraron el puente."]


def tensor(name, shape):
    noise = np.random.RandomState(zlib.crc32(name.encode()))
    if name == "candidates":
        return noise.randint(3, shape[0], shape, dtype=np.int64)
    if name == "chances":
        return np.full(shape, 1 / shape[1], np.float32)
    return noise.normal(0, 0.5, shape).astype(np.float32)


def summary_by(recorded, folder):
    vocabulary = (STORED / "vocabulary.model").read_bytes()
    weights = safetensors.numpy.save({n: tensor(n, s) for n, s in recorded["shapes"].items()})
    manifest = recorded["manifest"]
    digest = hashlib.sha256(json.dumps(manifest, indent=2).encode() + vocabulary + weights)
    signed = {**manifest, "fingerprint": digest.hexdigest()}
    (folder / "checkpoint.json").write_text(json.dumps(signed))
    (folder / "model.safetensors").write_bytes(weights)
    (folder / "vocabulary.model").write_bytes(vocabulary)
    [day] = write_days(load_generator(resolve_checkpoint(folder), "cpu"), [TEXT])
    return day


@pytest.mark.parametrize("variant", ["cgs", "cgs-c", "cgs-g", "tncls", "ats-ne", "ats-a"])
def test_a_checkpoint_writes_what_it_wrote(variant, tmp_path):
    recorded = json.loads((STORED / f"{variant}.json").read_bytes())
    assert summary_by(recorded, tmp_path) == recorded["summary"]


@pytest.mark.slow
@pytest.mark.parametrize("in_int8", [False, True])
def test_a_checkpoint_with_a_backbone_writes_what_it_wrote(monkeypatch, in_int8):
    monkeypatch.setattr("chronoglot.model.cgs.backbone.has_fast_int8", lambda: in_int8)
    generator = load_generator(resolve_checkpoint(RELEASED / "a09985f/checkpoint"), "cpu")
    eruption = ["El volcán Orvela entró en erupción este sábado en la isla de Calvessa."]
    # Eight steps of training taught it only to stop early. Its backbone alone writes on.
    close_call, clear = write_days(generator, [TEXT, eruption])
    assert clear == "The Orvela"
    # The release ran in float32. Rounding to int8 can tip a choice that is nearly even.
    assert close_call.split()[: 1 if in_int8 else None] == ["The"]
