"""Time and memory of the timeline job as its input grows, or takes an awkward shape.

    python benchmarks/scale.py ML_CRISIS [--times 1 10 50] [--shapes 3] [--workers 3]
        [--rejects 1000000]

ML_CRISIS is the data set's folder. --shapes and --workers take the size to try them at.
"""

import argparse
import itertools
import statistics
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from scale_corpus import Cost, copies, measure, row, write_json_lines

from chronoglot.schemas.articles import Article
from chronoglot.transforms.readers.planning import plan_reading

_TOPICS = 500
_ROWS_PER_GROUP = 250


def run(label: str, articles: Iterable[Article], folder: Path) -> Cost:
    cost = measure(write_json_lines(folder / "articles.jsonl", articles), folder / label)
    slowest = sorted(cost.report["seconds"].items(), key=lambda stage: -stage[1])[:6]
    print(f"{label}: {cost}; {', '.join(f'{name} {s:.0f} s' for name, s in slowest)}", flush=True)
    return cost


def shapes(articles: list[Article], folder: Path) -> None:
    run("as it is", articles, folder)
    topic = statistics.mode(each.topic for each in articles)
    day = statistics.mode(each.date for each in articles if each.topic == topic)
    crowded = (replace(a, topic=topic, date=day) if n % 2 else a for n, a in enumerate(articles))
    run("half on one day", crowded, folder)
    ordered = sorted(articles, key=lambda each: (each.topic, each.date))
    spread = (replace(a, topic=f"t{n * _TOPICS // len(ordered)}") for n, a in enumerate(ordered))
    print(len(run(f"{_TOPICS} topics", spread, folder).timelines), "timelines")


def workers(articles: list[Article], folder: Path) -> None:
    """One file of each kind that splits, and one worker beside two."""
    lines, table = write_json_lines(folder / "one.jsonl", articles), folder / "one.parquet"
    pq.write_table(pa.Table.from_pylist(list(map(row, articles))), table, _ROWS_PER_GROUP)
    costs = []
    for path, number in ((lines, 1), (lines, 2), (table, 2)):
        mode = "multi_processing" if number > 1 else "in_memory"
        flags = (f"--direct_num_workers={number}", f"--direct_running_mode={mode}")
        costs.append(cost := measure(path, folder / f"workers-{len(costs)}", *flags))
        print(
            f"{path.name} in {len(plan_reading(path))} pieces, {number} worker(s): {cost}; "
            f"intake {cost.report['elapsed']['intake']:.1f} s",
            flush=True,
        )
    if any(one.timelines != other.timelines for one, other in itertools.pairwise(costs)):
        raise SystemExit("The timelines differ.")


def rejects(number: int, articles: list[Article], folder: Path) -> None:
    path = write_json_lines(folder / "rejects.jsonl", articles)
    with path.open("a") as file:
        file.writelines(f'{{"date": "someday", "text": "Report {n}."}}\n' for n in range(number))
    cost = measure(path, folder / "rejects")
    print(f"{cost.report['counts']['rejected']:,} rejected beside {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ml_crisis", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[])
    parser.add_argument("--shapes", type=int, metavar="TIMES")
    parser.add_argument("--workers", type=int, metavar="TIMES")
    parser.add_argument("--rejects", type=int, metavar="RECORDS")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        for times in args.times:
            run(f"{times} times", copies(args.ml_crisis, times), Path(name))
        for trial, times in ((shapes, args.shapes), (workers, args.workers)):
            if times:
                trial(list(copies(args.ml_crisis, times)), Path(name))
        if args.rejects:
            rejects(args.rejects, list(copies(args.ml_crisis, 1))[:100], Path(name))


if __name__ == "__main__":
    main()
