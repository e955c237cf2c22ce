"""How well `chronoglot stories` sorts, how well `--query` finds, and what a large pile costs.

    python benchmarks/stories.py DATA [--only sort|query] [--sizes 10000 100000]

DATA holds ml-crisis/, t17/, entities/ and zh-stories.jsonl.gz.
"""

import argparse
import datetime as dt
import gzip
import itertools
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
from scale_corpus import run_command, varied, write_json_lines

from chronoglot.schemas.articles import Article
from chronoglot.schemas.timeline_json import read_timeline
from chronoglot.transforms.readers.planning import read_articles

_SAME = {"egyptianprotest": "egypt", "libyawar": "libya", "syriancrisis": "syria"}
_QUERIES = {"Yemen uprising Saleh": "yemen", "Libya war Gaddafi": "libya", "swine flu": "h1n1"}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w{3,}")


def labelled(path: Path) -> list[Article]:
    found = (each for each in read_articles(path) if isinstance(each, Article))
    return [
        replace(each, id=f"{path.name}-{n}", topic=_SAME.get(each.topic, each.topic))
        for n, each in enumerate(found)
    ]


def chinese(path: Path) -> list[Article]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [
            Article(
                id=row["id"],
                topic=row["story"],
                text=f"{row['title']}\n{row['text']}",
                date=dt.date.fromisoformat(row["date"]),
            )
            for row in map(json.loads, lines)
        ]


def bcubed(found: Mapping[str, str], true: Mapping[str, str]) -> tuple[float, float]:
    """Precision and recall. An article in no story is a story of its own."""
    pairs = Counter((story or name, true[name]) for name, story in found.items())
    sizes = Counter(story or name for name, story in found.items())
    true_sizes = Counter(true[name] for name in found)
    return (
        sum(n * n / sizes[story] for (story, _), n in pairs.items()) / len(found),
        sum(n * n / true_sizes[story] for (_, story), n in pairs.items()) / len(found),
    )


def pile(articles: Sequence[Article], folder: Path) -> Path:
    return write_json_lines(folder / "pile.jsonl", (replace(a, topic="") for a in articles))


def sort(
    label: str, articles: Sequence[Article], folder: Path, watched: Sequence[str] = ()
) -> None:
    cost = run_command(folder / label, "stories", pile(articles, folder))
    rows = pq.read_table(cost.output / "stories").to_pylist()
    found, true = {r["article_id"]: r["story"] for r in rows}, {a.id: a.topic for a in articles}
    precision, recall = bcubed(found, true)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{label}: BCubed F1 {f1:.3f} (P {precision:.3f}, R {recall:.3f}); {cost}", flush=True)
    for topic in watched:
        own = Counter(story for name, story in found.items() if true[name] == topic)
        [(story, number)] = own.most_common(1)
        size = sum(each == story for each in found.values())
        print(f"  {topic}: {number} of {own.total()} in {story or 'none'}, which has {size}")


def ask(articles: Sequence[Article], folder: Path) -> None:
    path, true = pile(articles, folder), {each.id: each.topic for each in articles}
    for query, topic in _QUERIES.items():
        flags = ("--query", query, "--target=en", "--translator=apertium")
        output = run_command(folder / topic, "timeline", path, *flags).output
        entries = read_timeline(output / "all/en/timeline.json").entries
        lines = [true[each.article_id] == topic for entry in entries for each in entry.sentences]
        rows = map(json.loads, (output / "skipped.jsonl").read_bytes().splitlines())
        lost = sum(
            true.get(row["reason"].split()[2]) == topic for row in rows if "query" in row["reason"]
        )
        total = sum(each == topic for each in true.values())
        print(f"{query}: {sum(lines)} of {len(lines)} lines, {total - lost} of {total} articles")


def parallel_worlds(articles: Sequence[Article]) -> Iterator[Article]:
    """Copies without end, each with names and years of its own."""
    for world in itertools.count():
        letters = "abcdefghijklmnopqrstuvwxyz"
        cipher = str.maketrans(letters, "".join(random.Random(world).sample(letters, 26)))
        for each in articles:
            text = _NAME.sub(
                lambda name, to=cipher: name[0].lower().translate(to).title(), each.text[:4000]
            )
            day = each.date and each.date - dt.timedelta(400 * world)
            yield varied(replace(each, text=text, date=day, topic=f"{each.topic}-{world}"), world)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("sort", "query"))
    parser.add_argument("--sizes", type=int, nargs="+", default=[])
    args = parser.parse_args()
    crisis, t17 = labelled(args.data / "ml-crisis"), labelled(args.data / "t17")
    mixed = crisis[::2] + t17[::5]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in args.sizes:
            path = pile(list(itertools.islice(parallel_worlds(mixed), size)), folder)
            print(run_command(folder / str(size), "stories", path), flush=True)
        if not args.sizes and args.only != "query":
            sort("mixed", mixed, folder)
            sort("Chinese", chinese(args.data / "zh-stories.jsonl.gz"), folder)
            entities = labelled(args.data / "entities")
            five = [each for each in t17 if each.topic == "haiti"][:5]
            others = [each for each in mixed if each.topic != "haiti"]
            watched = ["haiti", *sorted({each.topic for each in entities})]
            sort("small and long", others + five + entities, folder, watched)
        if not args.sizes and args.only != "sort":
            ask(mixed, folder)


if __name__ == "__main__":
    main()
