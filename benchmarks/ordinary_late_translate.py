"""Late-Translate as a plain script would run it: HeidelTime, and sentence-transformers in fp32.

It is given every reasonable saving: one JVM for all articles, embeddings for the chosen days
only, and Chronoglot's own reader, splitter, summarizer and translator.
"""

import argparse
import datetime as dt
import json
import time
from collections import Counter, defaultdict

from sentence_transformers import SentenceTransformer

from chronoglot.model.dates import load_tagger
from chronoglot.model.embedding import resolve_embedder
from chronoglot.model.ranking import rank_dates
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.summarizers import SentencePool, load_summarizer
from chronoglot.model.text.sentences import split_sentences
from chronoglot.model.translation import load_translator, plan_translation
from chronoglot.schemas.articles import Article
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.planning import read_articles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--target", required=True)
    parser.add_argument("--dates", type=int, required=True)
    parser.add_argument("--sentences", type=int, required=True)
    parser.add_argument("--translator", required=True)
    args = parser.parse_args()

    start, tagger = time.perf_counter(), load_tagger("heideltime")
    published: dict[dt.date, list[tuple[str, str]]] = defaultdict(list)
    references: Counter[tuple[dt.date, dt.date]] = Counter()
    for article in read_articles(args.inputs, ReadOptions()):
        if isinstance(article, Article) and article.date:
            sentences = split_sentences(article.text, article.language)
            published[article.date] += [(text, article.language) for text in sentences]
            for mentions in tagger.tag(sentences, article.language, article.date):
                references.update((article.date, mention.day) for mention in mentions)
    tagged = time.perf_counter()

    scores = rank_dates("in-degree", list(published), references)
    days = sorted(sorted(scores, key=scores.__getitem__, reverse=True)[: args.dates])
    embedder = SentenceTransformer(str(model_folder(resolve_embedder())), device="cpu")
    chosen: dict[str, list[str]] = defaultdict(list)
    for day in days:
        texts, languages = zip(*published[day], strict=True)
        pool = SentencePool(
            texts, languages, embedder.encode(list(texts), normalize_embeddings=True)
        )
        for index in load_summarizer("centroid-opt").rank(pool, args.sentences):
            chosen[languages[index]].append(texts[index])
    summarized = time.perf_counter()

    plan = plan_translation(args.translator, [(language, args.target) for language in chosen])
    translator = load_translator(plan, "cpu")
    for language, own in chosen.items():
        translator.translate(own, language, args.target)
    seconds = {
        f"tag {sum(map(len, published.values()))} sentences": tagged - start,
        f"embed {sum(len(published[day]) for day in days)} sentences": summarized - tagged,
        "translate": time.perf_counter() - summarized,
    }
    print(json.dumps({name: round(value, 1) for name, value in seconds.items()}))


if __name__ == "__main__":
    main()
