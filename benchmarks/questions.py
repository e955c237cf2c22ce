"""How often `chronoglot ask` finds a right sentence, beside plain search with the embedder.

    python benchmarks/questions.py OUTPUT QUESTIONS.jsonl [--baseline TOPICS] [--whole]

OUTPUT is a build of the questions' topics, and questions on others are passed over. A sentence is
right if it matches all of a question's `matches`. With none, the articles hold no answer.
benchmarks/more_questions.jsonl has model-labelled ones on ML-Crisis, Timeline17's mj and zh-news.
Nothing is translated. Delete OUTPUT.dossier/index first, to time the first question.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from chronoglot.model.embedding import load_embedder, resolve_embedder
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.asking.scope import Scope
from chronoglot.pipelines.asking.searching import find_answers
from chronoglot.pipelines.dossier.between_builds import dossier_of
from chronoglot.pipelines.dossier.dossier import Dossier

Search = Callable[[str], list[str]]

# Plain search finds nothing below this. It is the least best cosine of a question with an answer.
_LEAST_COSINE = 0.58


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--baseline", default="", help="the topics to embed whole, with commas")
    parser.add_argument("--whole", action="store_true", help="search all topics' articles at once")
    args = parser.parse_args()
    dossier = Dossier(dossier_of(args.output, None), "", is_lasting=True)
    questions = list(map(json.loads, args.questions.read_text("utf-8").splitlines()))
    print("| Topic | Search | Right among 3 | No answer to none | First, s | Later, s | CPU s |")
    print("|---|---|---|---|---|---|---|")
    for topic, record in {each.topic: each for each in dossier.manifest.timelines}.items():
        if own := [each for each in questions if each["topic"] == topic]:
            scope = Scope.of(dossier, [] if args.whole else [record])
            print(f"| {topic} | ask | {_row(_asking(scope), own)} |", flush=True)
            if topic in args.baseline.split(","):
                print(f"| {topic} | embeddings | {_row(_plain_search(scope), own)} |", flush=True)


def _asking(scope: Scope) -> Search:
    return lambda question: [each.sentence.text for each in find_answers(scope, question)]


def _plain_search(scope: Scope) -> Search:
    embedder, texts, vectors = load_embedder(resolve_embedder(), "cpu"), list[str](), []

    def search(question: str) -> list[str]:
        if not vectors:
            sentences = (s for each in scope.articles() for s in clean_article(each).sentences)
            texts.extend(dict.fromkeys(each.text for each in sentences if not each.flaw))
            vectors.append(embedder.embed(texts))
        cosines = vectors[0] @ embedder.embed([question])[0]
        return [texts[n] for n in np.argsort(-cosines)[:3]] * bool(cosines.max() >= _LEAST_COSINE)

    return search


def _row(search: Search, questions: Sequence[dict[str, Any]]) -> str:
    hits, silences, seconds, work = [], [], [], []
    for each in questions:
        start, used = time.perf_counter(), time.process_time()
        found = search(each["question"])[:3]
        seconds.append(time.perf_counter() - start)
        work.append(time.process_time() - used)
        if patterns := each["matches"]:
            hits.append(any(all(re.search(p, text, re.I) for p in patterns) for text in found))
        else:
            silences.append(not found)
    later, later_work = (statistics.median(each[1:] or each) for each in (seconds, work))
    counts = " | ".join(f"{sum(each)} of {len(each)}" for each in (hits, silences))
    return f"{counts} | {seconds[0]:.1f} | {later:.2f} | {work[0]:.1f}, {later_work:.2f}"


if __name__ == "__main__":
    main()
