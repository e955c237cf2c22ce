"""Counts how `summarize` ends, over many runs. Start it on a busy machine, where races show.

    python benchmarks/clean_exits.py LOG [--runs 200]

Each run adds a line of JSON to LOG, and a later call goes on from there.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

_ARTICLE = {
    "date": "2031-05-05",
    "language": "en",
    "text": "The dam broke on Monday. Water covered the lower town. The mayor asked for help.",
}
_SUMMARIZE = "summarize article.jsonl --target=en --summarizer=lead --clues=plain --output=out"
_PATIENCE = 600


def one_run() -> dict[str, object]:
    command = [sys.executable, "-m", "chronoglot.pipelines", *_SUMMARIZE.split()]
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "article.jsonl").write_text(json.dumps(_ARTICLE))
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=_PATIENCE
            )
            status, said = str(done.returncode), done.stderr if done.returncode else ""
        except subprocess.TimeoutExpired:
            status, said = "hung", ""
    seconds = round(time.perf_counter() - start, 1)
    return {"status": status, "seconds": seconds, "load": round(os.getloadavg()[0]), "said": said}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()
    args.log.touch()
    runs = list(map(json.loads, args.log.read_text().splitlines()))
    while len(runs) < args.runs:
        runs.append(one_run())
        with args.log.open("a") as log:
            print(json.dumps(runs[-1]), file=log)
    statuses = Counter(run["status"] for run in runs)
    print(f"{statuses['0']} of {len(runs)} runs ended cleanly. By status: {dict(statuses)}")
    return int(statuses["0"] < len(runs))


if __name__ == "__main__":
    raise SystemExit(main())
