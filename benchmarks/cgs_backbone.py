"""What the clue and graph layers add to a backbone, and which backbone serves best.

    python benchmarks/cgs_backbone.py DATA WORK [--only NAME...] [--set ntrex] [--device cuda]

WORK is what cgs_pairs.py wrote, with the low-rank updates in WORK/updated. Each system that has
layers is saved as WORK/NAME, and none that has written its summaries is run again. The summaries
are scored as the models write them. cgs_command.py scores them after the check.
"""

import argparse
import functools
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from cgs_pairs import SHAPE, TEST_SETS, VALIDATED, cnn_rows, highlighted, test_pairs, translated
from cgs_scores import report

from chronoglot.model.cgs.checkpoint import join, save_checkpoint
from chronoglot.model.cgs.checkpoint_files import (
    ENGLISH_BACKBONE,
    MULTILINGUAL_BACKBONE,
    resolve_checkpoint,
)
from chronoglot.model.cgs.clue_layers import ClueLayers
from chronoglot.model.cgs.generation import Generator, load_generator
from chronoglot.model.cgs.joined import JoinedNetwork, Studied
from chronoglot.model.cgs.lexicon import learn_lexicon
from chronoglot.model.cgs.start import study_pairs
from chronoglot.model.cgs.trainer import Trainer
from chronoglot.model.cgs.vocabulary import END
from chronoglot.model.clues.articles import article_text, extract_clues
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.summarizers.articles import best_part
from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.words import runs
from chronoglot.schemas.articles import Article
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, PLAIN_CLUES, Manifest
from chronoglot.schemas.summaries import ArticleGraph, ArticleText, Pair

FLAN_T5, UPDATED = MULTILINGUAL_BACKBONE, "updated"
LAYERS = replace(AROUND_A_BACKBONE[1], steps=150, batch_tokens=3000, learning_rate=2e-3, warmup=15)
UPDATES = replace(AROUND_A_BACKBONE[1], steps=120, warmup=12, learning_rate=1e-3)


@dataclass(frozen=True)
class System:
    backbone: str
    variant: str = ""
    """Empty for one that is not trained here."""
    clues: str = "translation"
    rank: int = 0


SYSTEMS = {
    "cgs": System(UPDATED, "cgs"),
    "no-clues": System(UPDATED, "backbone"),
    "cgs-c": System(UPDATED, "cgs-c"),
    "cgs-g": System(UPDATED, "cgs-g"),
    "random-clues": System(UPDATED, "cgs", "random"),
    "bart": System(ENGLISH_BACKBONE),
    "flan-t5": System(FLAN_T5),
    "flan-t5-lexicon": System(FLAN_T5, "cgs", "lexicon"),
    "flan-t5-updated": System(FLAN_T5, "backbone", rank=SHAPE.rank),
}


@dataclass(frozen=True)
class Read:
    """An article's best sentences in Spanish, and the English that the backbone gets."""

    spanish: ArticleText
    english: ArticleText
    summary: str


def read(pairs: Sequence[Pair]) -> list[Read]:
    documents = (clean_article(Article(text=each.text, language="es")) for each in pairs)
    spanish = [best_part(article_text(each), SHAPE.max_sentences) for each in documents]
    english = translated([each.sentences for each in spanish], "es", "en")
    return [
        Read(own, replace(own, language="en", sentences=tuple(back)), pair.summary)
        for pair, own, back in zip(pairs, spanish, english, strict=True)
    ]


def lexicon_of(parallel: Sequence[tuple[str, str]]) -> Callable[[str], str]:
    """Each Spanish word's likeliest English one, by the paper's word alignment."""
    words = [""] * (END + 1) + sorted({w for pair in parallel for text in pair for w in runs(text)})
    ids = {word: place for place, word in enumerate(words)}
    encoded = (([ids[w] for w in runs(a)], [ids[w] for w in runs(b)]) for a, b in parallel)
    best = learn_lexicon(encoded, len(words), 1)[0][:, 0]
    return lambda clue: " ".join(words[best[ids[w]]] if w in ids else w for w in runs(clue))


class Study:
    def __init__(self, data: Path, work: Path, test: Sequence[Pair], device: str) -> None:
        self.work, self.device = work, device
        pairs = [pair for pair in map(highlighted, cnn_rows(data)[0][VALIDATED:]) if pair.summary]
        clean = [pair.text.splitlines() for pair in pairs]
        spanish = translated(clean, "en", "es")
        self.training = read(
            [replace(p, text="\n".join(s)) for p, s in zip(pairs, spanish, strict=True)]
        )
        self.test = read(test)
        aligned = ((a, b) for a, b in zip(spanish, clean, strict=True) if len(a) == len(b))
        self._parallel = [pair for both in aligned for pair in zip(*both, strict=True)]
        self._frozen: tuple[str, JoinedNetwork, list[Studied]] | None = None

    def graphs(self, articles: Sequence[Read], clues: str) -> Iterator[ArticleGraph]:
        dice = random.Random(0)
        words = [w for each in self.training for s in each.english.sentences for w in runs(s)]
        lexicon = functools.cache(lambda: lexicon_of(self._parallel))
        for each in articles:
            found = extract_clues(each.spanish if clues == "lexicon" else each.english, PLAIN_CLUES)
            if clues == "random":
                found = replace(found, clues=tuple(dice.sample(words, len(found.clues))))
            graph = build_article_graph(found)
            if clues == "lexicon":
                english = tuple(map(lexicon(), graph.clues))
                graph = replace(graph, sentences=each.english.sentences, clues=english)
            yield graph

    def write(self, name: str) -> list[str]:
        system, test = SYSTEMS[name], list(self.graphs(self.test, SYSTEMS[name].clues))
        if (saved := self.work / name).exists():
            return load_generator(resolve_checkpoint(saved), self.device).write_from(test)
        start = resolve_checkpoint(self.work / UPDATED) if system.backbone == UPDATED else None
        manifest = start.manifest if start else _untrained(system)
        shape = replace(manifest.architecture, variant=system.variant or "backbone")
        manifest = replace(manifest, architecture=shape)
        torch.manual_seed(0)
        if not self._frozen or self._frozen[0] != system.backbone or system.rank:
            self._frozen = None
            network = join(manifest, start, self.device, "bf16" if system.rank else "fp32")
            if not system.rank:
                network.freeze()
            self._frozen = (system.backbone + "+" * system.rank, network, [])
        _, network, studied = self._frozen
        # The systems of one backbone share its pass over the pairs, and differ in their layers.
        network.shape, network.layers = (
            shape,
            ClueLayers(shape, network.backbone.width).to(self.device),
        )
        if system.variant:
            graphs = list(self.graphs(self.training, system.clues))
            pairs = [Pair(text="", summary=each.summary) for each in self.training]
            studied += [] if studied else study_pairs(pairs, graphs, network, bool)
            examples = [
                replace(e, source=network.read(g)) for e, g in zip(studied, graphs, strict=True)
            ]
            trainer = Trainer(network, UPDATES if system.rank else LAYERS, "bf16")
            for _ in trainer.train(examples):
                pass
            manifest = replace(manifest, steps=manifest.steps + trainer.step)
            save_checkpoint(str(saved), manifest, network.state_dict(), None)
        return Generator(network.eval(), manifest).write_from(test)


def _untrained(system: System) -> Manifest:
    return Manifest(
        source_language="en",
        target_language="en",
        architecture=replace(SHAPE, rank=system.rank, fills=True),
        backbone=resolve_model(system.backbone),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--set", choices=TEST_SETS, default=TEST_SETS[0])
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    test = test_pairs(args.set, args.data, args.work)
    study = functools.cache(lambda: Study(args.data, args.work, test, args.device))
    files = {name: args.work / f"{args.set}-{name}.json" for name in SYSTEMS}
    for name in args.only:
        if not files[name].exists():
            files[name].write_text(json.dumps(study().write(name)))
    written = {name: json.loads(file.read_bytes()) for name, file in files.items() if file.exists()}
    report(written, test, ["bart", "no-clues", "flan-t5"])


if __name__ == "__main__":
    main()
