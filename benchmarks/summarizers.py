"""CPU seconds that each summarizer takes on one very busy day.

OMP_NUM_THREADS=1 python benchmarks/summarizers.py INPUT...
"""

import argparse
import itertools
import time

from chronoglot.model.embedding import DEFAULT_EMBEDDER, load_embedder, resolve_embedder
from chronoglot.model.summarizers import SentencePool, load_summarizer
from chronoglot.model.text.sentences import split_sentences
from chronoglot.schemas.articles import Article
from chronoglot.transforms.readers.planning import read_articles

NAMES = ("textrank-bm25", "corerank", "elsa", "submodular", "centroid-opt", "embeddingrank")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", help="articles on one story, in one language")
    parser.add_argument("--language", default="es")
    parser.add_argument("--sentences", type=int, default=5000)
    args = parser.parse_args()

    articles = (each for each in read_articles(args.inputs) if isinstance(each, Article))
    sentences = (text for each in articles for text in split_sentences(each.text, args.language))
    texts = list(itertools.islice(sentences, args.sentences))
    vectors = load_embedder(resolve_embedder(DEFAULT_EMBEDDER), "cpu", threads=1).embed(texts)
    pool = SentencePool(texts, [args.language] * len(texts), vectors)

    print(f"{len(texts)} sentences; CPU seconds, embedding aside\n{'':<15}best 5   all")
    for name in NAMES:
        summarizer, seconds = load_summarizer(name), []
        for count in (5, len(texts)):
            start = time.process_time()
            ranking = summarizer.rank(pool, count)
            seconds.append(time.process_time() - start)
        print(f"{name:<15}{seconds[0]:6.2f}{seconds[1]:6.2f}  {texts[ranking[0]][:100]}")


if __name__ == "__main__":
    main()
