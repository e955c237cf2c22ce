"""The built-in tagger in many languages, with and without our file for each, and the detector.

    python benchmarks/world_dates.py FOLDER [--errors LANG]

FOLDER holds <language>.jsonl, an article a line: id, published, text, days and doubtful days.
Errors are shown for half of the articles. Never read the other half when writing rules.
"""

import argparse
import datetime as dt
import json
import statistics
import zlib
from pathlib import Path
from typing import Any

from chronoglot.model.dates.builtin import ArticleReader
from chronoglot.model.dates.language import Language, language_from, load_language
from chronoglot.model.text.language import detect_language
from chronoglot.model.text.sentences import split_sentences


def is_held_out(row: dict[str, Any]) -> bool:
    return zlib.crc32(row["id"].encode()) % 2 == 1


def f1(rows: list[dict[str, Any]], language: Language, shows_errors: bool = False) -> float:
    right = total = 0
    for row in rows:
        reader = ArticleReader(language, dt.date.fromisoformat(row["published"]))
        found = {
            str(mention.day): text[max(0, mention.start - 50) : mention.end + 40]
            for text in split_sentences(row["text"], row["language"])
            for mention in reader.read(text)
        }
        days, true = (set(each) - set(row["doubtful"]) for each in (found, row["days"]))
        right, total = right + 2 * len(days & true), total + len(days) + len(true)
        for day in sorted(days ^ true) if shows_errors else ():
            print(row["id"], row["published"], day, found.get(day, "missed"))
    return right / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--errors", metavar="LANG")
    args = parser.parse_args()
    table = {}
    for path in sorted(args.folder.glob(f"{args.errors or '*'}.jsonl")):
        code, rows = path.stem, list(map(json.loads, path.read_text("utf-8").splitlines()))
        if args.errors:
            f1([row for row in rows if not is_held_out(row)], load_language(code), True)
        detected = [detect_language(row["text"].partition("\n")[0]) for row in rows]
        table[code] = (
            f1(rows, load_language(code)),
            f1(list(filter(is_held_out, rows)), load_language(code)),
            f1(rows, language_from(code, {})),
            statistics.mean(each == {"nb": "no"}.get(code, code) for each in detected),
        )
    table["mean"] = tuple(map(statistics.mean, zip(*table.values(), strict=True)))
    print("language, F1, F1 held out, F1 with no file, headlines detected")
    for code, scores in table.items():
        print(code, *(f"{score:.2f}" for score in scores))


if __name__ == "__main__":
    main()
