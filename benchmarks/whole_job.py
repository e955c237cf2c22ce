"""Times whole commands, start-up included, beside Late-Translate run the ordinary way.

    python benchmarks/whole_job.py ML_CRISIS [--no-peer]

Each of Chronoglot's commands runs once to fill the model cache, and then three times.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

_RUNS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """Of the largest process."""
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.gigabytes:.2f} GB"


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as logged:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *command], stdout=printed, stderr=logged)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            logged.seek(0)
            sys.exit(logged.read())
        printed.seek(0)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6, printed.read())


def chronoglot(label: str, arguments: list[str]) -> float:
    runs = []
    for _ in range(1 + _RUNS):
        with tempfile.TemporaryDirectory() as folder:
            output = f"{folder}/out"
            cost = measure(
                ["-m", "chronoglot.pipelines", "timeline", *arguments, "--output", output]
            )
            runs.append((cost, json.loads(Path(output, "run.json").read_bytes())))
    median = statistics.median_low(cost.seconds for cost, _ in runs[1:])
    cost, report = next(run for run in runs if run[0].seconds == median)
    print(f"{label}: {cost}\n  steps {report['elapsed']}\n  stages {report['seconds']}")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ml_crisis", type=Path)
    parser.add_argument("--no-peer", action="store_true", help="the peer takes many minutes")
    args = parser.parse_args()

    sample = resources.files("chronoglot.pipelines") / "data/sample/articles.jsonl"
    libya = [str(args.ml_crisis / code / "libya") for code in ("es", "fr", "it")]
    libya += ["--dates", "22", "--sentences", "2"]
    spanish = [*libya, "--target", "es", "--translator", "apertium"]
    chronoglot("The sample into en", [str(sample), "--target", "en"])
    chronoglot("Libya into en", [*libya, "--target", "en"])
    ours = chronoglot("Libya into es with Apertium", spanish)
    if not args.no_peer:
        peer = measure([str(Path(__file__).with_name("ordinary_late_translate.py")), *spanish])
        print(f"The same the ordinary way: {peer}\n  {peer.printed.strip()}")
        print(f"{peer.seconds / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
