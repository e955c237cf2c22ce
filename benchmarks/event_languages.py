"""How often a line's event names exactly the languages that reported it.

    python benchmarks/event_languages.py ntrex.jsonl

Three NTREX articles share each day. Each is in es, fr and it, and every second one in en too.
"""

import argparse
import datetime as dt
import json
from collections import defaultdict
from pathlib import Path

from chronoglot.pipelines import build_timelines
from chronoglot.transforms.exports.facts import is_missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path, help="JSON Lines, with a field per language")
    parser.add_argument("--days", type=int, default=20)
    parser.add_argument("--skip", type=int, default=0, help="articles to pass over first")
    parser.add_argument("--show", action="store_true", help="print the wrong lines")
    args = parser.parse_args()

    documents = defaultdict(list)
    for row in map(json.loads, args.ntrex.read_bytes().splitlines()):
        documents[row["document"]].append(row)
    names = list(documents)[args.skip :][: 3 * args.days]
    truth = {
        name: {"es", "fr", "it"} | ({"en"} if n % 2 else set()) for n, name in enumerate(names)
    }
    articles = [
        {
            "id": f"{name} {language}",
            "language": language,
            "date": str(dt.date(2015, 1, 7) + dt.timedelta(weeks=3 * (number // 3))),
            "text": "\n".join(row[language] for row in documents[name]),
        }
        for number, name in enumerate(names)
        for language in truth[name]
    ]
    shape = {"dates": 2 * args.days, "sentences": 3, "more": 0}
    [timeline] = build_timelines(articles, "en", topic="ntrex", translator="apertium", **shape)
    lines = [(entry, line) for entry in timeline.entries for line in entry.sentences]
    right = false_marks = 0
    for entry, line in lines:
        expected = truth[line.article_id.rpartition(" ")[0]]
        right += (is_right := set(line.event.articles) == expected)
        false_marks += "en" in expected and is_missed(line, entry, timeline)
        if args.show and not is_right:
            print(
                entry.date,
                line.published,
                dict(line.event.articles),
                sorted(expected),
                line.original,
            )
    print(f"{right} of {len(lines)} lines ({right / len(lines):.0%}); {false_marks} false marks")


if __name__ == "__main__":
    main()
