"""Three jobs, each run in turn by an earlier commit and by this checkout.

    python benchmarks/against_release.py ML_CRISIS TIMELINE17 [--commit d19d84e] [--runs 3]

Each figure is the median of the runs. The sample runs once more, first, to fill the model cache.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from importlib import resources
from pathlib import Path

from scale_corpus import Cost, copies, release, run_command, write_json_lines

_TOPICS = 100


def outside_the_models(cost: Cost) -> float:
    stages = cost.report["seconds"]
    return cost.elapsed - stages.get("embed", 0) - stages.get("translate", 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ml_crisis", type=Path)
    parser.add_argument("timeline17", type=Path)
    parser.add_argument("--commit", default="d19d84e")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--jobs", nargs="+", default=["sample", "annotate", "topics"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spanish = [each for each in copies(args.ml_crisis, 1) if each.language == "es"]
        dealt = (replace(each, topic=f"t{n % _TOPICS}") for n, each in enumerate(spanish))
        topics = write_json_lines(folder / "topics.jsonl", dealt)
        sample = resources.files("chronoglot.pipelines") / "data/sample/articles.jsonl"
        jobs: dict[str, tuple[list[object], Callable[[Cost], float], str]] = {
            "sample": (["timeline", sample, "--target=en"], outside_the_models, "s, models aside"),
            "annotate": (["annotate", args.ml_crisis, args.timeline17], lambda c: c.cpu, "CPU s"),
            "topics": (["timeline", topics, "--target=es"], lambda c: c.cpu, "CPU s"),
        }
        codes = (release(args.commit, folder), None)
        for job in args.jobs:
            words, figure, unit = jobs[job]
            runs = [
                [
                    figure(run_command(folder / f"{job}-{run}-{side}", *words, code=code))
                    for side, code in enumerate(codes)
                ]
                for run in range(args.runs + (job == "sample"))
            ]
            before, now = map(statistics.median, zip(*runs[-args.runs :], strict=True))
            print(
                f"{job}: {before:.1f} then, {now:.1f} now ({unit}): {now / before:.2f}", flush=True
            )


if __name__ == "__main__":
    main()
