"""Classic timeline ROUGE beside tilse's original Perl scorer: agreement and speed.

python benchmarks/scoring.py DATASET

Each reference timeline is scored against the next one of its topic.
"""

import argparse
import itertools
import os
import time

from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.pipelines.evaluation.datasets import load_dataset
from chronoglot.schemas.scores import VARIANTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", help="Timeline17 or ML-Crisis")
    parser.add_argument("--pairs", type=int, default=3, help="spread evenly over the data set")
    args = parser.parse_args()

    from tilse.data.timelines import GroundTruth, Timeline
    from tilse.evaluation.rouge import TimelineRougeEvaluator

    pairs = [
        (a, b) for a, b in itertools.pairwise(load_dataset(args.dataset)) if a.topic == b.topic
    ]
    pairs = pairs[:: max(1, len(pairs) // args.pairs)][: args.pairs]
    peer = TimelineRougeEvaluator({"rouge_1", "rouge_2"}, rouge_computation="original")
    our_seconds = peer_seconds = difference = 0.0
    for predicted, task in pairs:
        start = cpu_seconds()
        theirs = peer.evaluate_all(
            Timeline(predicted.reference), GroundTruth([Timeline(task.reference)])
        )
        middle = cpu_seconds()
        ours = score_timeline(
            predicted.reference,
            [task.reference],
            task.target,
            "classic",
            measures=("rouge1", "rouge2"),
        )
        our_seconds += cpu_seconds() - middle
        peer_seconds += middle - start
        for (variant, scores), n, part in itertools.product(
            zip(VARIANTS, theirs.values(), strict=True), (1, 2), ("precision", "recall")
        ):
            gap = abs(ours[variant][f"rouge{n}"][part] - scores[f"rouge_{n}"][part])
            difference = max(difference, gap)
        print(f"{task.topic}: {predicted.request.dates} days against {task.request.dates}")

    print(f"CPU seconds: tilse {peer_seconds:.2f}, chronoglot {our_seconds:.3f}")
    print(f"{peer_seconds / our_seconds:.0f} times faster; largest difference {difference:.1e}")


def cpu_seconds() -> float:
    """Of this process and of the Perl processes that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


if __name__ == "__main__":
    main()
