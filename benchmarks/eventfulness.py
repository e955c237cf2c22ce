"""Fits the direction, in the default embedder's space, of sentences that editors put on timelines.

    python benchmarks/eventfulness.py entity-timelines.jsonl cnndm.jsonl [--write FILE]

The editors' sentences are about 34 people, none of whom is a topic that Chronoglot is scored on.
Ordinary news sentences stand against them. Names are a poor guide, so whole topics are held out.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from chronoglot.model.embedding import DEFAULT_EMBEDDER, load_embedder, resolve_embedder
from chronoglot.model.text.flaws import find_flaw
from chronoglot.model.text.sentences import split_sentences

ORDINARY = 3000
PENALTY = 3e-4

Floats = NDArray[np.float64]


def fit(chosen: Floats, ordinary: Floats) -> Floats:
    """Logistic regression in which both sides weigh the same. The last number is the intercept."""
    sides = [np.c_[chosen, np.ones(len(chosen))], -np.c_[ordinary, np.ones(len(ordinary))]]

    def loss(w: Floats) -> tuple[float, Floats]:
        value = sum(np.logaddexp(0, -side @ w).mean() for side in sides)
        slope = sum(expit(-side @ w) @ side / len(side) for side in sides)
        return value + PENALTY * w @ w, 2 * PENALTY * w - slope

    return minimize(loss, np.zeros(sides[0].shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timelines", type=Path)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--write", type=Path)
    args = parser.parse_args()

    entries = [json.loads(line) for line in args.timelines.read_bytes().splitlines()]
    entries = [each for each in entries if each["sentences"]]
    texts = (json.loads(line)["text"] for line in args.articles.read_bytes().splitlines())
    news = [each for text in texts for each in split_sentences(text, "en") if not find_flaw(each)]
    embed = load_embedder(resolve_embedder(), "auto").embed
    chosen = np.array(embed([each["sentences"][0] for each in entries]), np.float64)
    ordinary = np.array(embed(random.Random(0).sample(news, ORDINARY)), np.float64)

    held = np.isin(topics := [each["topic"] for each in entries], sorted(set(topics))[::4])
    trial = fit(chosen[~held], ordinary[ORDINARY // 4 :])[:-1]
    order = (chosen[held] @ trial)[:, None] > ordinary[: ORDINARY // 4] @ trial
    print(f"{len(entries)} editors' sentences. Held-out area under the curve: {order.mean():.3f}")
    if args.write:
        *direction, intercept = fit(chosen, ordinary).round(2).tolist()
        rows = (", ".join(map(str, direction[n : n + 12])) for n in range(0, len(direction), 12))
        head = f'embedder = "{DEFAULT_EMBEDDER}"\nintercept = {intercept}\ndirection = [\n'
        body = "".join(f"  {row},\n" for row in rows)
        args.write.write_text(f"# Written by benchmarks/eventfulness.py.\n{head}{body}]\n")


if __name__ == "__main__":
    main()
