"""What the clue and graph layers add to a pretrained backbone, and how fast it decodes.

    python benchmarks/cgs_backbone.py cnndm.jsonl WORK [--train 400] [--test 80] [--device cuda]

Apertium puts the articles into Spanish. Their English highlights are the references.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch

from chronoglot.model.cgs.checkpoint import load_joined
from chronoglot.model.cgs.checkpoint_files import starting_point
from chronoglot.model.cgs.generation import Generator
from chronoglot.model.cgs.joined import JoinedNetwork, Reading
from chronoglot.model.cgs.start import pair_graphs, study_pairs
from chronoglot.model.cgs.trainer import Trainer
from chronoglot.model.metrics.summaries.scoring import SummaryScorer
from chronoglot.model.text.sentences import split_sentences
from chronoglot.model.translation import load_translator, plan_translation
from chronoglot.model.translation.neural import converted
from chronoglot.pipelines import cli
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, CheckpointRef, Manifest
from chronoglot.schemas.models import Hop
from chronoglot.schemas.summaries import Pair

SENTENCES_TRANSLATED = 25


def spanish_pairs(file: Path, work: Path) -> list[Pair]:
    if not (saved := work / "spanish.jsonl").exists():
        rows = list(map(json.loads, file.read_bytes().splitlines()))
        plan = plan_translation("apertium", [("en", "es")])
        texts = [split_sentences(row["text"], "en")[:SENTENCES_TRANSLATED] for row in rows]
        jobs = [(sentence, plan.routes[0]) for text in texts for sentence in text]
        done = iter(load_translator(plan, "cpu").unguarded(jobs))
        for row, text in zip(rows, texts, strict=True):
            row["text"] = "\n".join(drafts[0] for _ in text if (drafts := next(done)))
        saved.write_text("".join(json.dumps(row) + "\n" for row in rows))
    rows = list(map(json.loads, saved.read_bytes().splitlines()))
    return [Pair(text=row["text"], summary=row["summary"], article_id=row["id"]) for row in rows]


def by_command(test: Sequence[Pair], work: Path, summarizer: str) -> list[str]:
    records = ({"id": each.article_id, "text": each.text, "language": "es"} for each in test)
    (work / "test.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    flags = ["--target=en", "--translator=apertium", "--clues=plain", f"--summarizer={summarizer}"]
    cli.main(["summarize", f"{work}/test.jsonl", *flags, f"--output={work}/{summarizer}"])
    rows = {
        row["article_id"]: row for row in pq.read_table(work / summarizer / "summaries").to_pylist()
    }
    print(
        f"{summarizer}: {sum(row['generated'] for row in rows.values())} of {len(rows)} generated"
    )
    return [rows[each.article_id]["summary"] for each in test]


def compare_speed(network: JoinedNetwork, manifest: Manifest, sources: Sequence[Reading]) -> None:
    """All three are greedy, in one batch, with the same limit on length."""
    import ctranslate2

    backbone, most = network.backbone, network.shape.max_summary_tokens
    tokens, present = backbone.padded([each.tokens for each in sources])
    pieces = [backbone.tokenizer.convert_ids_to_tokens(each.tokens) for each in sources]
    folder = converted(Hop("t5", manifest.backbone, "es", "en"))
    int8 = ctranslate2.Translator(str(folder), intra_threads=torch.get_num_threads())
    peers = {
        "CGS": lambda: network.search(sources),
        "generate": lambda: backbone.model.generate(
            tokens, attention_mask=present, max_new_tokens=most, no_repeat_ngram_size=4
        ),
        "CTranslate2, int8, on the CPU": lambda: int8.translate_batch(
            pieces, beam_size=1, max_decoding_length=most, no_repeat_ngram_size=4
        ),
    }
    for name, search in peers.items():
        start = time.perf_counter()
        search()
        print(f"{name}: {len(sources) / (time.perf_counter() - start):.2f} articles/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--train", type=int, default=400)
    parser.add_argument("--test", type=int, default=80)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    pairs = spanish_pairs(args.file, args.work)
    train, test = pairs[: args.train], pairs[-args.test :]
    scorer, scores = SummaryScorer("en"), {}

    def report(name: str, summaries: list[str], against: str) -> None:
        rows = scorer.score(summaries, [each.summary for each in test])
        scores[name] = 100 * np.array([row["rougeL"] for row in rows])
        gains = scores[name] - scores[against]
        margins = [1.96 * each.std(ddof=1) / len(test) ** 0.5 for each in (scores[name], gains)]
        line = f"{name}: ROUGE-L {scores[name].mean():.1f} ± {margins[0]:.1f}"
        print(f"{line}, {gains.mean():+.1f} ± {margins[1]:.1f} on {against}", flush=True)

    for name in ("agc", "agc-lead", "cgs"):
        report(f"summarize {name}", by_command(test, args.work, name), "summarize agc")
    manifest = replace(starting_point().manifest, source_language="es")
    network = load_joined(CheckpointRef("", manifest), manifest.backbone, args.device)
    with tempfile.TemporaryDirectory() as folder:
        graphs = list(pair_graphs([*train, *test], manifest, folder, bool))
    written = Generator(network, manifest).write_from(graphs[len(train) :])
    report("backbone", written, "backbone")
    studied = study_pairs(train, graphs[: len(train)], network, bool)
    schedule = replace(AROUND_A_BACKBONE[1], steps=args.steps, warmup=args.steps // 6)
    for variant in ("cgs", "cgs-c", "cgs-g"):
        torch.manual_seed(0)
        own = replace(manifest, architecture=replace(manifest.architecture, variant=variant))
        network = JoinedNetwork(own, network.backbone)
        losses = list(Trainer(network, schedule).train(studied))
        print(f"{variant}: training loss {np.mean(losses[:10]):.2f} to {np.mean(losses[-10:]):.2f}")
        written = Generator(network.eval(), own).write_from(graphs[len(train) :])
        report(variant, written, "backbone")
    untrained = JoinedNetwork(manifest, network.backbone).eval()
    compare_speed(untrained, manifest, list(map(untrained.read, graphs[-32:])))


if __name__ == "__main__":
    main()
