"""Jobs, each run in turn by an earlier commit and by this checkout.

    python benchmarks/against_release.py ML_CRISIS TIMELINE17 [--commit a09985f] [--runs 3]

Each figure is the median of the runs, after one that fills the model cache.
"""

import argparse
import functools
import random
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scale_corpus import Cost, copies, measure, release, run_command, write_json_lines

_TOPICS = 100


def one_topics_night(timeline17: Path, folder: Path, code: Path | None) -> Cost:
    """Timeline17 is built, and then again with 1% more articles, all on one of its topics."""
    articles = list(copies(timeline17, 1))
    own = [n for n, each in enumerate(articles) if each.topic == articles[0].topic]
    new = set(random.Random(0).sample(own, len(articles) // 100))
    (inputs := folder / "in").mkdir(parents=True)
    write_json_lines(inputs / "old.jsonl", (a for n, a in enumerate(articles) if n not in new))
    measure(inputs, folder / "out", "--store", folder / "store", code=code)
    write_json_lines(inputs / "new.jsonl", (articles[n] for n in sorted(new)))
    return measure(inputs, folder / "out", "--store", folder / "store", code=code)


def command(*words: object) -> Callable[[Path, Path | None], Cost]:
    return lambda folder, code: run_command(folder, *words, code=code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ml_crisis", type=Path)
    parser.add_argument("timeline17", type=Path)
    parser.add_argument("--commit", default="a09985f")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--jobs", nargs="+", default=["libya", "topics", "night"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spanish = [each for each in copies(args.ml_crisis, 1) if each.language == "es"]
        dealt = (replace(each, topic=f"t{n % _TOPICS}") for n, each in enumerate(spanish))
        topics = write_json_lines(folder / "topics.jsonl", dealt)
        libya = [args.ml_crisis / code / "libya" for code in ("es", "fr", "it")]
        jobs = {
            "libya": command(
                "timeline", *libya, "--dates=22", "--target=es", "--translator=apertium"
            ),
            "topics": command("timeline", topics, "--target=es"),
            "night": functools.partial(one_topics_night, args.timeline17),
        }
        codes = (release(args.commit, folder), None)
        for side, code in enumerate(codes):
            jobs["libya"](folder / f"warm-{side}", code)
        for job in args.jobs:
            runs = [
                [jobs[job](folder / f"{job}-{run}-{side}", code) for side, code in enumerate(codes)]
                for run in range(args.runs)
            ]
            for unit in ("elapsed", "cpu"):
                before, now = (
                    statistics.median(getattr(each, unit) for each in side)
                    for side in zip(*runs, strict=True)
                )
                print(f"{job}, {unit}: {before:.1f} s then, {now:.1f} now: {now / before:.2f}")


if __name__ == "__main__":
    main()
