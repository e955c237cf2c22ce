"""How often a line's event names exactly the languages that reported it.

    python benchmarks/event_languages.py DATA

First, three NTREX articles share each day. Each is in es, fr and it, and every other in en.
Then the same articles, on their own days, are given in each of some pairs of other languages.
"""

import argparse
import datetime as dt
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from chronoglot.pipelines import build_timelines
from chronoglot.transforms.exports.facts import is_missed

PAIRS = [("ar", "he"), ("ru", "pl"), ("ja", "tr")]
DAYS = 20


def report(articles: Sequence[dict[str, str]], target: str) -> None:
    truth = defaultdict(set)
    for each in articles:
        truth[each["id"]].add(each["language"])
    named = [{**each, "id": f"{each['id']} {each['language']}"} for each in articles]
    shape = {"dates": 2 * DAYS, "sentences": 3, "more": 0}
    [timeline] = build_timelines(named, target, topic="ntrex", translator="apertium", **shape)
    lines = [(entry, line) for entry in timeline.entries for line in entry.sentences]
    right = false_marks = 0
    for entry, line in lines:
        expected = truth[line.article_id.rpartition(" ")[0]]
        right += line.event is not None and set(line.event.articles) == expected
        false_marks += target in expected and is_missed(line, entry, timeline)
    languages = ", ".join(sorted({each["language"] for each in articles}))
    print(f"{languages}: {right} of {len(lines)} lines; {false_marks} false marks", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only-pairs", action="store_true", help="these need no translator")
    args = parser.parse_args()

    def rows(name: str) -> list[dict[str, str]]:
        return list(map(json.loads, (args.data / name).read_bytes().splitlines()))

    documents = defaultdict(list)
    for row in rows("ntrex.jsonl"):
        documents[row["document"]].append(row)
    articles = [
        {
            "id": name,
            "language": language,
            "date": str(dt.date(2015, 1, 7) + dt.timedelta(weeks=3 * (number // 3))),
            "text": "\n".join(row[language] for row in documents[name]),
        }
        for number, name in enumerate(list(documents)[: 3 * DAYS])
        for language in ("es", "fr", "it", "en")[: 3 + number % 2]
    ]
    if not args.only_pairs:
        report(articles, "en")
    for pair in PAIRS:
        both = [row for code in pair for row in rows(f"world-dates/{code}.jsonl")]
        fields = ("id", "language", "text")
        report([{"date": r["published"], **{k: r[k] for k in fields}} for r in both], pair[0])


if __name__ == "__main__":
    main()
