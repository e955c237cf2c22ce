"""Table 8 of Jiang et al. (2022) on CNN/DailyMail, with the lead and the default beside it.

    python benchmarks/article_summaries.py DATA/cnndm.jsonl [--clues spacy plain] [--moverscore N]

The default's constants were chosen on the first 300 rows, which are therefore left out.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from chronoglot.model.clues.articles import article_text, extract_clues
from chronoglot.model.clues.extractors import resolve_extractor
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.metrics.summaries.scoring import (
    SummaryScorer,
    average,
    by_article_length,
    default_bert,
)
from chronoglot.model.summarizers.articles import ARTICLE_SUMMARIZERS, summarize_article
from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article

TUNING_ROWS = 300
USES_CLUES = ("agc", "agc-lead")


def write_summaries(texts: list[str], choices: list[str]) -> dict[str, list[str]]:
    articles = [article_text(clean_article(Article(text=text, language="en"))) for text in texts]
    systems = {}
    for choice in choices:
        extractor = resolve_extractor("spacy" if choice == "spacy" else "plain", "en")
        extract_clues(articles[0], extractor)
        start = time.process_time()
        graphs = [build_article_graph(extract_clues(article, extractor)) for article in articles]
        print(f"{extractor}: {len(graphs) / (time.process_time() - start):.1f} graphs per CPU s")
        for name in ARTICLE_SUMMARIZERS:
            label = f"{name} ({extractor})" if name in USES_CLUES else name
            systems[label] = [summarize_article(graph, name, 3).summary for graph in graphs]
    return systems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--clues", nargs="+", choices=("spacy", "plain"), default=["spacy", "plain"]
    )
    parser.add_argument("--moverscore", type=int, default=0, metavar="N", help="on N of the rows")
    args = parser.parse_args()
    rows = list(map(json.loads, args.file.read_bytes().splitlines()))[TUNING_ROWS:]
    texts, references = [row["text"] for row in rows], [row["summary"] for row in rows]
    systems = write_summaries(texts, args.clues)
    scorer = SummaryScorer("en")
    mover = SummaryScorer("en", default_bert("en")) if args.moverscore else scorer
    lead = scorer.score(systems["lead"], references)
    print(f"{len(rows)} rows, {mover.signature}")
    for name, summaries in systems.items():
        scores = scorer.score(summaries, references)
        means = average(scores)
        if some := args.moverscore:
            moved = mover.score(summaries[:some], references[:some])
            means["moverscore"] = average(moved)["moverscore"]
        gains = [100 * (a["rougeL"] - b["rougeL"]) for a, b in zip(scores, lead, strict=True)]
        margin = 1.96 * statistics.stdev(gains) / len(gains) ** 0.5
        print(name, *(f"{key} {100 * value:.2f}" for key, value in means.items()), sep=" | ")
        print(f"  ROUGE-L over the lead: {statistics.fmean(gains):+.2f} ± {margin:.2f} (95%)")
        bands = by_article_length(scores, texts)
        print("  By length:", *(f"{b.start}+ {100 * b.scores['rougeL']:.1f}" for b in bands))


if __name__ == "__main__":
    main()
