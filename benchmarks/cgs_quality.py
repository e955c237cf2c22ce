"""Scores the checkpoints of cgs_training.py on held-out pairs, beside Pipe-ST.

    python benchmarks/cgs_quality.py RUNS [--device cuda] [--moverscore RUN ...] [--examples RUN]

Pipe-ST needs Apertium. Each system's summaries are kept in RUNS, and are not made twice.
"""

import argparse
import functools
import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from cgs_training import RUNS, graphs_of, load_pairs

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.metrics.summaries.scoring import SummaryScorer, average, default_bert
from chronoglot.model.summarizers.articles import summarize_article
from chronoglot.model.summarizers.cross_lingual import translate_summaries
from chronoglot.model.text.documents import clean_article
from chronoglot.model.translation.planning import plan_translation
from chronoglot.schemas.articles import Article
from chronoglot.schemas.checkpoints import SIZES, Manifest
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.cache.translations import cached_translator

TESTS = ("silver", "ntrex")
MOVERSCORE_EVERY = 5
System = Callable[[list[Pair]], list[str]]


def generate(folder: Path, device: str, pairs: list[Pair]) -> list[str]:
    generator = load_generator(resolve_checkpoint(folder), device)
    graphs = graphs_of(pairs, generator.manifest)
    return generator.write_from(graphs)


def pipe_st(summarizer: str, pairs: list[Pair]) -> list[str]:
    manifest = Manifest(source_language="es", target_language="en", architecture=SIZES["small"][0])
    extracts = [summarize_article(graph, summarizer, 1) for graph in graphs_of(pairs, manifest)]
    translator = cached_translator(plan_translation("apertium", [("es", "en")]), "cpu")
    return [each.summary for each in translate_summaries(extracts, translator, "en")]


def summaries_of(name: str, system: System, runs: Path) -> dict[str, list[str]]:
    if not (file := runs / f"{name}.summaries.json").exists():
        pairs = load_pairs(runs)
        file.write_text(json.dumps({test: system(pairs[test]) for test in TESTS}))
    summaries: dict[str, list[str]] = json.loads(file.read_text())
    return summaries


def show_examples(system: System) -> None:
    """The first three sentences of each of the bundled sample's first five Spanish articles."""
    lines = (files("chronoglot.pipelines") / "data/sample/articles.jsonl").read_bytes().splitlines()
    passages = []
    for row in [row for row in map(json.loads, lines) if row.get("language") == "es"][:5]:
        sentences = clean_article(Article(text=row["text"], language="es")).sentences
        passages.append(" ".join([each.text for each in sentences if not each.flaw][:3]))
    pairs = [Pair(text=passage, summary="") for passage in passages]
    for row in zip(passages, pipe_st("agc", pairs), system(pairs), strict=True):
        print("\nPassage: {}\nPipe-ST: {}\nModel: {}".format(*row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--moverscore", nargs="*", default=[], help="on every fifth pair")
    parser.add_argument("--examples", metavar="RUN")
    args = parser.parse_args()
    trained = [name for name in RUNS if (args.runs / name / "result.json").exists()]
    systems: dict[str, System] = {
        **{name: functools.partial(generate, args.runs / name, args.device) for name in trained},
        **{f"pipe-st-{each}": functools.partial(pipe_st, each) for each in ("agc", "lead")},
    }
    pairs, scorer = load_pairs(args.runs), SummaryScorer("en")
    mover = SummaryScorer("en", default_bert("en")) if args.moverscore else scorer
    print(f"{mover.signature}\nsystem | validation loss | CPU s | " + " | ".join(TESTS))
    for name, system in systems.items():
        cells = [name, "", ""]
        if name in trained:
            result = json.loads((args.runs / name / "result.json").read_text())
            cells[1:] = f"{min(result['losses'].values()):.2f}", f"{result['cpu_seconds']:.0f}"
        for test, summaries in summaries_of(name, system, args.runs).items():
            references = [pair.summary for pair in pairs[test]]
            scores = average(scorer.score(summaries, references))
            if name in args.moverscore:
                rows = mover.score(summaries[::MOVERSCORE_EVERY], references[::MOVERSCORE_EVERY])
                scores["moverscore"] = average(rows)["moverscore"]
            cells.append(" / ".join(f"{100 * score:.1f}" for score in scores.values()))
        print(" | ".join(cells), flush=True)
    if args.examples:
        show_examples(systems[args.examples])


if __name__ == "__main__":
    main()
