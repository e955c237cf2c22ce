"""Writing DeBERTa-v3 base, with our tuning added, as an ONNX graph in int8. It needs no torch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.linalg import hadamard

from chronoglot.model.faithfulness.deberta import GRAPH, HEADS, LAYERS, WIDTH, WORD_VECTORS

Floats = NDArray[np.float32]

_FUSED = "com.microsoft"
_EPSILON = 1e-7
# Without VNNI, x86 adds two products of 255 and a weight in 16 bits. Larger weights overflow.
_LARGEST_WEIGHT = 64
_ROWS_AT_ONCE = 10_000
# Rotating both factors leaves a product as it is, and spreads each outlier over a block.
_BLOCK = 32
_ROTATION: Floats = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)


def convert(weights_file: Path, tuning_file: Path, output: Path) -> None:
    weights = _Weights(weights_file, tuning_file)
    np.save(output / WORD_VECTORS, weights.word_vectors())
    model = helper.make_model(
        _Graph(weights).build(),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    # Weights in a file of their own are mapped into memory, not parsed.
    onnx.save(model, output / GRAPH, save_as_external_data=True, location="weights.bin")


class _Weights:
    def __init__(self, weights_file: Path, tuning_file: Path) -> None:
        self._file: Any = safe_open(weights_file, "numpy")
        self._tuning = {name: t.astype(np.float32) for name, t in load_file(tuning_file).items()}

    def __getitem__(self, name: str) -> Floats:
        if name in self._tuning:
            return self._tuning[name]
        is_head = name.startswith(("pooler.", "classifier."))
        tensor: Floats = self._file.get_tensor(name if is_head else f"deberta.{name}")
        layer = name.removesuffix(".weight")
        if f"{layer}.up" in self._tuning:
            return tensor + self._tuning[f"{layer}.up"] @ self._tuning[f"{layer}.down"]
        return tensor.astype(np.float32)

    def word_vectors(self) -> NDArray[np.int8]:
        table = self._file.get_tensor("deberta.embeddings.word_embeddings.weight")
        parts = np.array_split(table, range(_ROWS_AT_ONCE, len(table), _ROWS_AT_ONCE))
        return np.concatenate([_quantized(part.astype(np.float32), 127)[0] for part in parts])

    def positions(self) -> Floats:
        rows = self["encoder.rel_embeddings.weight"]
        centred = rows - rows.mean(axis=1, keepdims=True)
        normal: Floats = centred / np.sqrt(centred.var(axis=1, keepdims=True) + _EPSILON)
        return normal * self["encoder.LayerNorm.weight"] + self["encoder.LayerNorm.bias"]


def _quantized(rows: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and a scale for each row."""
    scales = np.maximum(abs(rows).max(axis=1), 1e-12) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    """Each method adds nodes, and returns the name of its result."""

    def __init__(self, weights: _Weights) -> None:
        self._weights, self._positions = weights, weights.positions()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> onnx.GraphProto:
        states = self._norm("embeddings", "words")
        for number in range(LAYERS):
            states = self._layer(f"encoder.layer.{number}", states)
        first = self._add("Gather", states, np.array([0]))
        pooled = self._add("Gelu", self._exact_linear("pooler.dense", first), domain=_FUSED)
        outputs = [self._exact_linear("classifier", pooled), self._exact_linear("doubt", states)]
        inputs = {"words": TensorProto.FLOAT} | dict.fromkeys(
            ["first_bucket", "end_bucket", "buckets"], TensorProto.INT64
        )
        return helper.make_graph(
            self._nodes,
            "deberta",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )

    def _layer(self, name: str, states: str) -> str:
        heard = self._attention(f"{name}.attention.self", states)
        [heard] = self._linears([f"{name}.attention.output.dense"], heard)
        states = self._norm(f"{name}.attention.output", self._add("Add", states, heard))
        [wide] = self._linears([f"{name}.intermediate.dense"], states)
        [narrow] = self._linears([f"{name}.output.dense"], self._add("Gelu", wide, domain=_FUSED))
        return self._norm(f"{name}.output", self._add("Add", states, narrow))

    def _attention(self, name: str, states: str) -> str:
        """A score is the sum of word to word, word to position, and position to word."""
        projections = [f"{name}.{kind}_proj" for kind in ("query", "key", "value")]
        query, key, value = map(self._by_head, self._linears(projections, states))
        to_words = self._add("FusedMatMul", query, key, domain=_FUSED, transB=1)
        to_positions = self._add("MatMul", query, self._projected_positions(f"{name}.key_proj"))
        to_positions = self._add("GatherElements", to_positions, "buckets", axis=2)
        from_positions = self._add(
            "FusedMatMul",
            self._projected_positions(f"{name}.query_proj"),
            key,
            domain=_FUSED,
            transA=1,
            transB=1,
        )
        from_positions = self._add("GatherElements", from_positions, "buckets", axis=1)
        scores = self._add("Sum", to_words, to_positions, from_positions)
        scores = self._add("Mul", scores, np.float32((3 * WIDTH / HEADS) ** -0.5))
        heard = self._add("MatMul", self._add("Softmax", scores), value)
        heard = self._add("Transpose", heard, perm=[1, 0, 2])
        return self._add("Reshape", heard, np.array([-1, WIDTH]))

    def _by_head(self, rows: str) -> str:
        split = self._add("Reshape", rows, np.array([-1, HEADS, WIDTH // HEADS]))
        return self._add("Transpose", split, perm=[1, 0, 2])

    def _projected_positions(self, name: str) -> str:
        """They are the same for any text, so the graph only cuts out those that are in reach."""
        rows = self._positions @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        by_head = rows.T.reshape(HEADS, WIDTH // HEADS, -1)
        return self._add("Slice", by_head, "first_bucket", "end_bucket", np.array([2]))

    def _linears(self, names: list[str], rows: str) -> list[str]:
        """Each token has its own scale. A few have outliers that would flatten all the others."""
        blocks = self._add("Reshape", rows, np.array([0, -1, _BLOCK]))
        rows = self._add("Reshape", self._add("MatMul", blocks, _ROTATION), np.array([0, -1]))
        largest = self._add("ReduceMax", self._add("Abs", rows), axes=[1])
        step, zero = np.float32(1 / 127), np.uint8(128)
        whole = self._add("QuantizeLinear", self._add("Div", rows, largest), step, zero)
        results = []
        for name in names:
            weight = self._weights[f"{name}.weight"]
            rotated = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape)
            matrix, scales = _quantized(rotated, _LARGEST_WEIGHT)
            product = self._add(
                "MatMulIntegerToFloat", whole, matrix.T, step, scales, zero, domain=_FUSED
            )
            product = self._add("Mul", product, largest)
            results.append(self._add("Add", product, self._weights[f"{name}.bias"]))
        return results

    def _exact_linear(self, name: str, rows: str) -> str:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._add("Gemm", rows, weight, bias, transB=1)

    def _norm(self, name: str, rows: str) -> str:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._add("LayerNormalization", rows, weight, bias, epsilon=_EPSILON)

    def _add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a result, or else a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"result {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
