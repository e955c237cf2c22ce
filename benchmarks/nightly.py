"""The cost of a night with 1% new articles, beside that of the first night.

    python benchmarks/nightly.py ML_CRISIS [--times 10] [--commit a09985f] [--quick]

ML_CRISIS is the data set's folder. The new articles are drawn from all days and topics, which
disturbs more of a timeline than one day's news does.
"""

import argparse
import functools
import random
import shutil
import tempfile
from pathlib import Path

from scale_corpus import Cost, copies, measure, release, write_json_lines

_FEW = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ml_crisis", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--commit", help="run the code of this commit instead")
    parser.add_argument("--quick", action="store_true", help="stop before reading it all again")
    args = parser.parse_args()
    articles = list(copies(args.ml_crisis, args.times))
    new = set(random.Random(0).sample(range(len(articles)), len(articles) // 100))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = functools.partial(measure, code=args.commit and release(args.commit, folder))
        (inputs := folder / "in").mkdir()
        write_json_lines(inputs / "old.jsonl", (a for n, a in enumerate(articles) if n not in new))
        first = run(inputs, folder / "first", "--store", folder / "store")
        stored = sum(path.stat().st_size for path in folder.glob("store/**/*.parquet"))
        print(f"first night: {first}; the store takes {stored / 1e6:.0f} MB", flush=True)

        def night(label: str, path: Path) -> Cost:
            store = shutil.copytree(folder / "store", folder / "tonight's store")
            for each in folder.glob("first*"):
                shutil.copytree(each, folder / f"{label}{each.suffix}")
            cost = run(path, folder / label, "--store", store)
            shutil.rmtree(store)
            shares = f"{cost.elapsed / first.elapsed:.0%}, {cost.cpu / first.cpu:.0%} of the CPU"
            print(f"{label}: {cost}; {shares}\n  stages {cost.report['seconds']}", flush=True)
            return cost

        write_json_lines(inputs / "new.jsonl", (articles[n] for n in sorted(new)))
        nights = [night("1% new, in a new file", inputs)]
        # The same few articles at any --times, so that only the store's size differs.
        few = write_json_lines(folder / "few.jsonl", articles[:_FEW])
        night(f"{_FEW} stored articles alone", few)
        if args.quick:
            return
        rewritten = write_json_lines(folder / "all.jsonl", articles)
        nights.append(night("1% new, all through one file", rewritten))
        scratch = run(inputs, folder / "scratch")
        print(f"with no store: {scratch}")
        if any(each.timelines != scratch.timelines for each in nights):
            raise SystemExit("The timelines differ.")
        print(f"All {len(scratch.timelines)} timelines equal those made from scratch.")


if __name__ == "__main__":
    main()
