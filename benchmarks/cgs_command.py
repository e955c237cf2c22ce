"""The shipped ClueGraphSum as a user gets it, beside extraction and an earlier release's.

    python benchmarks/cgs_command.py DATA WORK [--sets cnn ntrex] [--systems cgs agc-lead release]

WORK is what cgs_pairs.py wrote.
"""

import argparse
import json
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from cgs_pairs import TEST_SETS, test_pairs
from cgs_scores import report
from scale_corpus import release, run_command

from chronoglot.schemas.summaries import Pair

SYSTEMS = ("cgs", "agc-lead", "release")


def summaries(pairs: list[Pair], system: str, output: Path, args: argparse.Namespace) -> list[str]:
    if not (output / "summaries").exists():
        with tempfile.TemporaryDirectory() as name:
            articles = Path(name, "articles.jsonl")
            rows = ({"id": each.article_id, "text": each.text} for each in pairs)
            articles.write_text("".join(json.dumps(row) + "\n" for row in rows))
            code = release(args.commit, Path(name)) if system == "release" else None
            flags = ["--language=es", "--target=en", f"--translator={args.translator}"]
            flags += ["--clues=plain", f"--summarizer={'cgs' if code else system}"]
            print(f"{system}: {run_command(output, 'summarize', articles, *flags, code=code)}")
    found = {row["article_id"]: row for row in pq.read_table(output / "summaries").to_pylist()}
    own = sum(row["generated"] and not row["warning"] for row in found.values())
    warned = sum(bool(row["warning"]) for row in found.values())
    print(f"{system}: of {len(pairs)}, {own} are written and unwarned, and {warned} are warned")
    return [found.get(each.article_id, {"summary": ""})["summary"] for each in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", choices=TEST_SETS, default=TEST_SETS)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--every", type=int, default=1, help="take every Nth article")
    parser.add_argument("--commit", default="a09985f")
    parser.add_argument("--translator", default="apertium")
    args = parser.parse_args()
    for name in args.sets:
        pairs = test_pairs(name, args.data, args.work)[:: args.every]
        written = {
            each: summaries(pairs, each, args.work / f"{name}-{each}", args)
            for each in args.systems
        }
        report(written, pairs, ["agc-lead", "release"])


if __name__ == "__main__":
    main()
