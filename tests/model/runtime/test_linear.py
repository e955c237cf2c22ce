import os
import subprocess
import sys

import pytest
import torch

from chronoglot.model.runtime import linear
from chronoglot.model.runtime.linear import float_linear, int8_linear, quantize_weight


@pytest.fixture
def matrices():
    torch.manual_seed(0)
    rows, weight = torch.randn(150, 2112), torch.randn(600, 2112)
    rows[:, 5] *= 300
    weight[:, 5] /= 300
    return rows, weight


@pytest.mark.parametrize("levels", [None, 63, 0], ids=["this processor", "7 bits", "no oneDNN"])
def test_int8_is_close_despite_an_outlier_and_ignores_other_rows(matrices, monkeypatch, levels):
    if levels is not None:
        chosen = min(levels, linear._onednn_levels())
        monkeypatch.setattr(linear, "_onednn_levels", lambda: chosen)
    rows, weight = matrices
    layer, exact = int8_linear(*quantize_weight(weight)), rows @ weight.T
    together = layer(rows)
    assert (together - exact).norm() / exact.norm() < 0.25
    for some in (slice(0, 1), slice(3, 10), slice(100, 133)):
        assert torch.equal(layer(rows[some]), together[some])


@pytest.mark.slow
def test_a_processor_without_vnni_does_not_overflow():
    script = """
import torch
from chronoglot.model.runtime.linear import int8_linear, quantize_weight
rows, weight = torch.randn(40, 512), torch.randn(128, 512)
error = int8_linear(*quantize_weight(weight))(rows) - rows @ weight.T
print(float(error.norm() / (rows @ weight.T).norm()))
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert float(subprocess.check_output([sys.executable, "-c", script], env=environment)) < 0.02


def test_the_layer_for_gpus_multiplies_any_number_of_rows(matrices):
    rows, weight = matrices
    assert torch.allclose(float_linear(weight)(rows), rows @ weight.T, atol=1e-2)
