"""Linear layers in which a row's result does not depend on the other rows.

On a CPU they are in int8, with a scale for each row. Sums of integers are exact in any order, so
neither the batch nor the number of threads can change a bit.
"""

import functools
import platform
from collections.abc import Callable

import torch
from torch import Tensor

Rowwise = Callable[[Tensor], Tensor]
"""Takes and gives rows of float32."""

ROTATION_BLOCK = 64
_INT8, _INT7 = 127, 63
# float32 adds integers exactly up to 2**24. These two keep every sum below that.
_BEFORE_ROTATION, _EXACT_COLUMNS = 2**24 // ROTATION_BLOCK - 1, 1024
# Elementwise steps are three times as fast on a block that stays in the processor's cache.
_BLOCK_VALUES = 200_000
_PORTABLE_ROWS, _GPU_ROWS = 256, 128


def quantize_weight(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The int8 matrix and the scale of each of its rows, as `int8_linear` takes them."""
    values, scales = _in_int8(weight, Tensor.float, weight.shape[1], _INT8)
    # Rotating both sides multiplies their product by the block's size.
    return values, scales.flatten() / ROTATION_BLOCK


def int8_linear(weight: Tensor, scales: Tensor, before: Rowwise = Tensor.float) -> Rowwise:
    """`before`, such as a norm or an activation, is applied to the rows first."""
    levels, width = _onednn_levels(), weight.shape[1]
    multiply = _onednn(weight, scales, levels) if levels else _portable(weight, scales)

    def apply(rows: Tensor) -> Tensor:
        values, row_scales = _in_int8(rows, before, width, levels or _INT8)
        return multiply(values).mul_(row_scales)

    return apply


def has_fast_int8() -> bool:
    """Otherwise `int8_linear` saves memory, and costs time."""
    return bool(_onednn_levels())


def float_linear(weight: Tensor, before: Rowwise = Tensor.float) -> Rowwise:
    """A GPU chooses its kernels by shape, so rows always go in tiles of one size."""

    def apply(rows: Tensor) -> Tensor:
        padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % _GPU_ROWS))
        tiles = torch.split(padded, _GPU_ROWS)
        products = [before(tile).to(weight.dtype) @ weight.T for tile in tiles]
        return torch.cat(products)[: len(rows)].float()

    return apply


def _in_int8(rows: Tensor, before: Rowwise, width: int, levels: int) -> tuple[Tensor, Tensor]:
    values, scales = torch.empty(len(rows), width, dtype=torch.int8), torch.empty(len(rows), 1)
    step = max(1, _BLOCK_VALUES // width)
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        values[block], scales[block] = _quantized(before(rows[block]), levels)
    return values, scales


def _quantized(rows: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """Whole numbers within `levels` of zero, and each row's scale.

    A few of a language model's activations are hundreds of times the others, and would leave them
    no bits. A Hadamard rotation spreads those out (Ashkboos et al., "QuaRot", 2024).
    """
    fine, fine_scales = _rounded(rows, _BEFORE_ROTATION)
    values, scales = _rounded(_rotated(fine.view(-1, ROTATION_BLOCK)).view(rows.shape), levels)
    return values, scales * fine_scales


def _rotated(blocks: Tensor) -> Tensor:
    if not _onednn_levels():
        return blocks @ _hadamard()
    # The same whole numbers, twice as fast as through MKL on AMD's processors.
    rotated: Tensor = torch.ops.mkldnn._linear_pointwise(blocks, _hadamard(), None, "none", [], "")
    return rotated


def _rounded(rows: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    peaks = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    scales = peaks.clamp_(min=1e-20) / levels
    return (rows * scales.reciprocal()).round_(), scales


@functools.cache
def _hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < ROTATION_BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix


def _onednn(weight: Tensor, scales: Tensor, levels: int) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.onednn.qlinear_prepack(weight, [64, weight.shape[1]])
    no_offset, ones, zero = torch.zeros(1, dtype=torch.long), torch.ones(len(weight)), levels + 1
    plain_output: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")

    def sums(unsigned: Tensor, bias: Tensor | None) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 0, packed, ones, no_offset, bias, *plain_output
        )
        return product

    # With signed inputs, oneDNN can fall to a reference kernel that is 1,000 times slower. Told
    # where their zero is, it would work out this correction anew in every call.
    correction = -sums(torch.full((1, weight.shape[1]), zero, dtype=torch.uint8), None)[0]
    return lambda values: sums(values.view(torch.uint8).add_(zero), correction).mul_(scales)


def _portable(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """The same integers, through the float32 kernels that every processor has."""

    def multiply(values: Tensor) -> Tensor:
        product = torch.zeros(len(values), len(weight))
        for start in range(0, weight.shape[1], _EXACT_COLUMNS):
            columns = slice(start, start + _EXACT_COLUMNS)
            inputs = values[:, columns].float()
            tiles = torch.split(weight[:, columns], _PORTABLE_ROWS)
            product += torch.cat([inputs @ tile.float().T for tile in tiles], dim=1)
        return product.mul_(scales)

    return multiply


@functools.cache
def _onednn_levels() -> int:
    """The range of inputs that oneDNN multiplies exactly here, or 0 if it cannot be used.

    Without VNNI it adds products in 16 bits, which inputs of 8 bits silently overflow.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return 0
    weight = torch.full((64, 256), _INT8, dtype=torch.int8)
    for levels in (_INT8, _INT7):
        largest = torch.full((16, 256), levels, dtype=torch.int8)
        try:
            product = _onednn(weight, torch.ones(64), levels)(largest)
        except (AttributeError, RuntimeError):
            return 0
        if (product == 256 * levels * _INT8).all():
            return levels
    return 0
