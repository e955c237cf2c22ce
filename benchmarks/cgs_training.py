"""Trains the small CGS and its five variants on Spanish-to-English silver pairs.

    python benchmarks/cgs_training.py DATA RUNS [--device cuda] [--steps N] [--only RUN ...]

DATA holds ml-crisis/ and ntrex.jsonl. Pairs and checkpoints go to RUNS, where finished work is
kept, and cgs_quality.py then scores them. Making the pairs needs Apertium.
"""

import argparse
import dataclasses
import gzip
import itertools
import json
import time
from pathlib import Path

import torch

from chronoglot.model.cgs.precision import default_precision
from chronoglot.model.cgs.preparation import clues_for_model, hold_out
from chronoglot.model.cgs.silver_pairs import cut_passages, translate_passages
from chronoglot.model.cgs.start import Corpus, Update
from chronoglot.model.cgs.training import train_checkpoint
from chronoglot.model.clues.articles import article_text
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import fingerprint
from chronoglot.model.translation.planning import plan_translation
from chronoglot.model.translation.translator import load_translator
from chronoglot.schemas.articles import Article, Document, Sentence
from chronoglot.schemas.checkpoints import SIZES, VARIANTS, Manifest, Recipe
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.schemas.summaries import ArticleGraph, Pair
from chronoglot.transforms.readers.planning import read_articles

SHORT_STEPS, LONG_STEPS = 400, 3000
TEST_PAIRS = 500
RUNS = {
    "cgs-random": ("cgs", SHORT_STEPS, False),
    **{variant: (variant, SHORT_STEPS, True) for variant in VARIANTS},
    "cgs-long": ("cgs", LONG_STEPS, True),
    "untrained": ("cgs", 0, False),
}
"""The variant, the steps, and whether the embeddings start from the encoder's."""


def passages_of(documents: list[Document]) -> list[Pair]:
    return [pair for document in documents for pair in cut_passages(document, 5, 1)]


def unseen(pairs: list[Pair], training: list[Pair]) -> list[Pair]:
    """One pair for each summary, but none whose sentence a training article also printed."""
    seen = {line for pair in training for line in pair.text.split("\n")}
    fresh = list({pair.extract: pair for pair in pairs if pair.extract not in seen}.values())
    return [fresh[i * len(fresh) // TEST_PAIRS] for i in range(min(TEST_PAIRS, len(fresh)))]


def ntrex_pairs(data: Path) -> list[Pair]:
    """The same task on other news, with people's translations as the references."""
    rows = [json.loads(line) for line in (data / "ntrex.jsonl").read_bytes().splitlines()]
    english = {" ".join(row["es"].split()): row["en"] for row in rows}
    documents = [
        Document(
            id=name,
            topic="",
            language="es",
            published=None,
            sentences=tuple(Sentence(row["es"]) for row in group),
        )
        for name, group in itertools.groupby(rows, lambda row: row["document"])
    ]
    return [dataclasses.replace(p, summary=english[p.extract]) for p in passages_of(documents)]


def make_pairs(data: Path) -> dict[str, list[Pair]]:
    folders = [str(data / "ml-crisis/es" / t) for t in ("egypt", "libya", "syria", "yemen")]
    records = read_articles(folders, ReadOptions(language="es"))
    articles = {fingerprint(record): record for record in records if isinstance(record, Article)}
    documents = [
        clean_article(dataclasses.replace(article, id=key))
        for key, article in sorted(articles.items())
    ]
    translator = load_translator(plan_translation("apertium", [("es", "en")]), "cpu")
    pairs = list(filter(None, translate_passages(passages_of(documents), translator, "en")))
    rest, test = hold_out(pairs, 0.07)
    training, validation = hold_out(rest, 0.05)
    return {
        "training": training,
        "validation": unseen(validation, training)[::2],
        "silver": unseen(test, training),
        "ntrex": unseen(ntrex_pairs(data), training),
    }


def load_pairs(runs: Path) -> dict[str, list[Pair]]:
    parts = json.loads(gzip.decompress((runs / "pairs.json.gz").read_bytes()))
    return {name: [Pair(**row) for row in rows] for name, rows in parts.items()}


def graphs_of(pairs: list[Pair], manifest: Manifest) -> list[ArticleGraph]:
    documents = (clean_article(Article(text=pair.text, language="es")) for pair in pairs)
    return [build_article_graph(clues_for_model(article_text(d), manifest)) for d in documents]


def train(name: str, corpus: Corpus, args: argparse.Namespace) -> None:
    variant, steps, pretrained = RUNS[name]
    steps = args.steps or steps
    shape, schedule = SIZES["small"]
    recipe = Recipe(
        source_language="es",
        target_language="en",
        architecture=dataclasses.replace(shape, variant=variant),
        schedule=dataclasses.replace(schedule, steps=steps),
        precision=default_precision(torch.device(args.device)),
        embeddings=resolve_model(args.encoder) if pretrained else None,
    )
    started, steps_made = time.process_time(), []

    def report(update: Update) -> None:
        if update.loss is not None:
            steps_made.append(update.done)
        if update.validation_loss is not None:
            seconds = time.process_time() - started
            print(f"{name} {update.done} {update.validation_loss:.3f} {seconds:.0f} s", flush=True)

    losses = train_checkpoint(corpus, recipe, str(args.runs / name), args.device, report=report)
    cost = {"cpu_seconds": time.process_time() - started, "resumed_at": steps - len(steps_made)}
    (args.runs / name / "result.json").write_text(json.dumps(cost | {"losses": losses}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--encoder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--steps", type=int, help="instead of each run's own")
    parser.add_argument("--only", nargs="*", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()
    torch.set_num_threads(1)
    if not (file := args.runs / "pairs.json.gz").exists():
        args.runs.mkdir(parents=True, exist_ok=True)
        content = json.dumps(make_pairs(args.data), default=dataclasses.asdict)
        file.write_bytes(gzip.compress(content.encode()))
    pairs = load_pairs(args.runs)
    for name, part in pairs.items():
        print(f"{name}: {len(part)} pairs from {len({p.article_id for p in part})} articles")
    for name in args.only:
        if not (args.runs / name / "result.json").exists():
            train(name, Corpus(pairs["training"], pairs["validation"]), args)


if __name__ == "__main__":
    main()
