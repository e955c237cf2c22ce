"""Running DeBERTa-v3 base in int8 with ONNX Runtime, since CTranslate2 has no DeBERTa.

It reads one pair of texts at a time, with no padding, so a result cannot depend on a batch.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LAYERS, HEADS, WIDTH = 12, 12, 768
MAX_TOKENS = 512
GRAPH, WORD_VECTORS = "model.onnx", "word_vectors.npy"
_BUCKETS = 256


class Deberta:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Pairs are spread over the cores instead. The graph is written already fused.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            str(folder / GRAPH), options, providers=["CPUExecutionProvider"]
        )
        # Two thirds of the weights, of which a run reads a few thousand rows.
        self._word_vectors = np.load(folder / WORD_VECTORS, mmap_mode="r")

    def doubts(self, ids: Sequence[int]) -> tuple[float, NDArray[np.float32]]:
        """The log odds that the second text does not follow from the first.

        Then a row for each token: the log odds that it is to blame, and a score for each fault.
        """
        buckets = position_buckets(len(ids))
        inputs = {
            # Each row has lost its scale, which the first layer norm would take away anyway.
            "words": self._word_vectors[list(ids)].astype(np.float32),
            "first_bucket": np.array([buckets.min()]),
            "end_bucket": np.array([buckets.max() + 1]),
            "buckets": np.tile(buckets - buckets.min(), (HEADS, 1, 1)),
        }
        labels, tokens = self._session.run(None, inputs)
        entailed, neutral, contradicted = labels[0]
        return float(np.logaddexp(neutral, contradicted) - entailed), tokens


def position_buckets(length: int) -> NDArray[np.int64]:
    """For each two tokens, the row of their relative position. Far ones share rows."""
    distance = np.subtract.outer(np.arange(length), np.arange(length))
    near = _BUCKETS // 2
    growth = np.log(np.maximum(abs(distance), near) / near) / np.log((MAX_TOKENS - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    rows = np.where(abs(distance) <= near, distance, far) + _BUCKETS
    buckets: NDArray[np.int64] = rows.clip(0, 2 * _BUCKETS - 1).astype(np.int64)
    return buckets
