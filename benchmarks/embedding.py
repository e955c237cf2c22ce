"""Sentence embedding beside sentence-transformers in fp32, on NTREX.

python benchmarks/embedding.py NTREX.jsonl
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from chronoglot.model.embedding import DEFAULT_EMBEDDER, load_embedder, resolve_embedder
from chronoglot.model.runtime.model_files import model_folder

LANGUAGES = ("en", "es", "fr", "it", "de", "zh")
ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path, help="JSON Lines, with a field per language")
    parser.add_argument("--model", default=DEFAULT_EMBEDDER)
    parser.add_argument("--rows", type=int, default=100, help="each gives six sentences")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    args = parser.parse_args()

    import torch
    from sentence_transformers import SentenceTransformer

    rows = [json.loads(line) for line in args.ntrex.read_bytes().splitlines()]
    rows = rows[:: max(1, len(rows) // args.rows)][: args.rows]
    texts = [row[language] for row in rows for language in LANGUAGES]
    ref = resolve_embedder(args.model)
    torch.set_num_threads(1)
    peer = SentenceTransformer(str(model_folder(ref)), device=args.device)
    systems: dict[str, Callable[[list[str]], Any]] = {
        "chronoglot": load_embedder(ref, args.device, threads=1).embed,
        "sentence-transformers": lambda batch: peer.encode(batch, normalize_embeddings=True),
    }

    clock = time.process_time if args.device == "cpu" else time.perf_counter
    print(
        f"{len(texts)} sentences;", "CPU seconds on one thread" if args.device == "cpu" else "GPU"
    )

    def speed(embed: Callable[[list[str]], Any]) -> float:
        start = clock()
        embed(texts)
        return len(texts) / (clock() - start)

    vectors = [embed(texts) for embed in systems.values()]
    # In turns, because a shared machine's speed drifts.
    speeds = np.median([list(map(speed, systems.values())) for _ in range(ROUNDS)], axis=0)
    for name, median in zip(systems, speeds, strict=True):
        print(f"{name:22} {median:8.1f} sentences/s")
    cosines = np.sum(vectors[0] * vectors[1], axis=1)
    print(f"{speeds[0] / speeds[1]:.2f} times as fast")
    print(f"cosine: mean {cosines.mean():.4f}, lowest {cosines.min():.4f}")


if __name__ == "__main__":
    main()
