"""Checkpoints of format 1, written here as that release wrote them, must open and mean the same.

No weights are committed, so a formula fills tensors of the recorded names and shapes.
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

STORED = Path(__file__).parent / "format-1/checkpoints"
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
