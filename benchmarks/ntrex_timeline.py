"""How close a timeline's unwarned lines come to people's English, and how many lines are warned.

python benchmarks/ntrex_timeline.py ntrex.jsonl

Sixty NTREX articles, in es, fr, it and de in turn, each get a day of their own and one line.
"""

import argparse
import datetime as dt
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from sacrebleu.metrics.chrf import CHRF

from chronoglot.pipelines import build_timelines

LANGUAGES = ("es", "fr", "it", "de")
ARTICLES = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path, help="JSON Lines, with a field per language")
    parser.add_argument("--skip", type=int, default=0, help="articles to pass over first")
    parser.add_argument("--translator", default="auto")
    parser.add_argument("--show", action="store_true", help="print every line")
    args = parser.parse_args()

    documents = defaultdict(list)
    for row in map(json.loads, args.ntrex.read_bytes().splitlines()):
        documents[row["document"]].append(row)
    chosen = list(documents)[args.skip :][:ARTICLES]
    articles = [
        {
            "id": name,
            "language": (language := LANGUAGES[number % len(LANGUAGES)]),
            "date": str(dt.date(2015, 1, 7) + dt.timedelta(weeks=3 * number)),
            "text": "\n".join(row[language] for row in documents[name]),
        }
        for number, name in enumerate(chosen)
    ]
    [timeline] = build_timelines(
        articles,
        "en",
        topic="ntrex",
        dates=ARTICLES,
        sentences=1,
        more=0,
        translator=args.translator,
    )
    chrf, scores = CHRF(beta=2), defaultdict(list)
    for line in (line for entry in timeline.entries for line in entry.sentences):
        row = max(
            documents[line.article_id],
            key=lambda row: chrf.sentence_score(line.original, [row[line.language]]).score,
        )
        score = chrf.sentence_score(line.text, [row["en"]]).score
        scores["warned" if line.warning else "unwarned"].append(score)
        if args.show:
            print(f"{score:3.0f} {line.text} [{line.warning}]\n    {row['en']}")
    total = sum(map(len, scores.values()))
    for kind, each in scores.items():
        print(f"{kind}: {len(each)} of {total} ({len(each) / total:.0%}), chrF {fmean(each):.1f}")


if __name__ == "__main__":
    main()
